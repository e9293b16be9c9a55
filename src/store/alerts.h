/* store/alerts.h: the alerts that Alertmanager sent, once per fingerprint and start.
 *
 * Each function needs an open transaction. */
#pragma once

#include "base/time.h"
#include "store/sql.h"

typedef struct {
    char *fingerprint;
    char *name;
    TimeRange time;    /* its end is 0 while it fires */
    uint64_t incident; /* that explains it; or 0 */
    bool settled;      /* there is no more to find out about it */
    TimeMs heard;      /* when it was last received; set only by reading */
} Alert;

/* An array of Alert, which owns their text and zeroes new elements. */
GArray *alerts_new(void);

/* Of an alert that is there, only the end can change, and only once: repeats come in any order. */
void alert_receive(Store *store, const char *instance, const Alert *alert, TimeMs now);

/* The same for each of `alerts` that has a name, in a transaction of its own. */
bool store_receive_alerts(Store *store, const char *instance, const GArray *alerts, TimeMs now,
                          GError **error);

/* Writes its incident, and whether it is settled. */
void alert_explain(Store *store, const char *instance, const Alert *alert);

/* Ends those that fire but were last heard of before `before`. */
void alerts_end_unheard(Store *store, const char *instance, TimeMs before);

GArray *alerts_read_unsettled(Store *store, const char *instance); /* the earliest first */
GArray *alerts_read_all(Store *store, const char *instance);       /* likewise */
GArray *alerts_read_latest(Store *store, int most);                /* the latest first */
GArray *alerts_read_of(Store *store, uint64_t incident);           /* by name */
