/* serve/notify/notification.h: news of an incident, in the form that each receiver takes. */
#pragma once

#include "config/config.h"
#include "store/tracked_incidents.h"

/* On every alert that culprit sends; it holds the incident's id. */
#define OWN_ALERT_LABEL "culprit_incident"

typedef enum {
    EVENT_OPENED,
    EVENT_CHANGED, /* its cause */
    EVENT_MERGED,  /* into another incident, whose messages go on */
    EVENT_RESOLVED,
    EVENT_REMINDER, /* that it goes on: for Alertmanager alone */
} Event;

typedef struct {
    Event event;
    const TrackedIncident *subject;
    const GArray *merged; /* uint64_t: the other incidents that it speaks for */
    TimeMs now;
} Notification;

/* Adds it to the outbox of each of the config's receivers, in the caller's transaction. */
void notification_post(const Config *config, const Notification *message, Store *store);
