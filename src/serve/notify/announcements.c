#include "serve/notify/announcements.h"

#include "serve/notify/notification.h"
#include "store/tracked_incidents.h"

enum { DEBOUNCE_EPOCHS = 3 };

/* Alertmanager ends an alert that it has not heard of for five minutes. */
#define REMINDER_MS MINUTE_MS
/* What ended longer ago, and was never told, is history. */
#define NEWS_MS HOUR_MS

typedef struct {
    const Config *config;
    Store *store;
    TrackedIncident *tracked;
    TrackedIncident *end;
    TimeMs debounce_ms;
    TimeMs progress;
    TimeMs now;
} Announcer;

static bool has_stood(const Announcer *announcer, const TrackedIncident *own) {
    return announcer->progress - own->candidate_since >= announcer->debounce_ms;
}

static void cause_debounce(const Announcer *announcer, TrackedIncident *own) {
    if (own->candidate != own->latest) {
        own->candidate = own->latest;
        own->candidate_since = announcer->progress;
    }
    if (!own->lead || has_stood(announcer, own)) {
        own->cause = own->candidate;
    }
}

/* An alert may fire for days, but its incident speaks only for the epochs that were diagnosed. */
static TimeRange extent_of(const TrackedIncident *own) {
    return (TimeRange){own->time.start, own->open && own->objective ? INT64_MAX : own->time.end};
}

static bool coincide(const TrackedIncident *a, const TrackedIncident *b) {
    return time_range_overlaps(extent_of(a), extent_of(b));
}

static TrackedIncident *lead_of(const Announcer *announcer, const TrackedIncident *own) {
    for (TrackedIncident *other = announcer->tracked; other < announcer->end; other++) {
        if (other->id == own->lead && other->lead == other->id) {
            return other;
        }
    }
    return NULL;
}

/* Of another group with the same cause. A group only ever joins an earlier one. */
static const TrackedIncident *partner_of(const Announcer *announcer, const TrackedIncident *own) {
    for (const TrackedIncident *other = announcer->tracked;
         other < (own->lead == own->id ? own : announcer->end); other++) {
        const TrackedIncident *lead = lead_of(announcer, other);
        if (lead && lead != own && other != own && lead->cause == own->cause &&
            coincide(own, other)) {
            return lead;
        }
    }
    return NULL;
}

static void tell(const Announcer *announcer, TrackedIncident *lead, Event event) {
    g_autoptr(GArray) merged = g_array_new(false, false, sizeof(uint64_t));
    for (const TrackedIncident *other = announcer->tracked; other < announcer->end; other++) {
        g_array_append_vals(merged, &other->id, other != lead && other->lead == lead->id);
    }
    notification_post(announcer->config, &(Notification){event, lead, merged, announcer->now},
                      announcer->store);
    lead->told = event == EVENT_RESOLVED || event == EVENT_MERGED ? NULL : lead->cause;
    lead->told_at = announcer->now;
}

static bool comes_on_top(const Announcer *announcer, const TrackedIncident *own) {
    bool any = false;
    for (const TrackedIncident *other = announcer->tracked; other < announcer->end; other++) {
        any |= other->lead && other->open && coincide(own, other);
    }
    return any;
}

/* The first incident is told at once. One that comes on top of it is likely the same trouble, so it
 * has the debounce to agree; and it leaves a group only when both causes are firm. */
static void tracked_incident_place(const Announcer *announcer, TrackedIncident *own) {
    const TrackedIncident *partner = partner_of(announcer, own);
    const TrackedIncident *lead = lead_of(announcer, own);
    if (partner) {
        uint64_t former = own->lead;
        own->lead = partner->id;
        for (TrackedIncident *other = announcer->tracked;
             former == own->id && other < announcer->end; other++) {
            other->lead = other->lead == former ? partner->id : other->lead;
        }
        if (own->told) {
            tell(announcer, own, EVENT_MERGED);
        }
    } else if (lead) {
        bool parted = own->open && own->cause != lead->cause && own->cause == own->candidate &&
                      lead->cause == lead->candidate;
        own->lead = parted ? own->id : own->lead;
    } else if (!own->open || has_stood(announcer, own) || !comes_on_top(announcer, own)) {
        own->lead = own->id;
    }
}

static void group_announce(const Announcer *announcer, TrackedIncident *lead) {
    bool open = false;
    TimeMs end = 0;
    for (const TrackedIncident *other = announcer->tracked; other < announcer->end; other++) {
        open |= other->lead == lead->id && other->open;
        end = other->lead == lead->id ? MAX(end, other->time.end) : end;
    }
    if (open && lead->told != lead->cause) {
        tell(announcer, lead, lead->told ? EVENT_CHANGED : EVENT_OPENED);
    } else if (open && announcer->now - lead->told_at >= REMINDER_MS) {
        tell(announcer, lead, EVENT_REMINDER);
    } else if (!open && (lead->told || announcer->now - end < NEWS_MS)) {
        tell(announcer, lead, EVENT_RESOLVED);
    }
    for (TrackedIncident *other = announcer->tracked; other < announcer->end; other++) {
        other->done |= !open && other->lead == lead->id;
    }
}

void tracked_incidents_announce(const Config *config, TimeMs step_ms, TimeMs progress, TimeMs now,
                                Store *store) {
    g_autoptr(GArray) tracked = tracked_incidents_read(store, config_instance(config));
    if (tracked->len == 0) {
        return;
    }
    g_autofree TrackedIncident *before =
        g_memdup2(tracked->data, tracked->len * sizeof(TrackedIncident));
    TimeMs debounce =
        config->serve.debounce_ms ? config->serve.debounce_ms : DEBOUNCE_EPOCHS * step_ms;
    Announcer announcer = {config,
                           store,
                           (TrackedIncident *)tracked->data,
                           (TrackedIncident *)tracked->data + tracked->len,
                           debounce,
                           progress,
                           now};
    for (TrackedIncident *own = announcer.tracked; own < announcer.end; own++) {
        cause_debounce(&announcer, own);
    }
    for (TrackedIncident *own = announcer.tracked; own < announcer.end; own++) {
        /* That nothing moved around an alert is kept, but is not worth a message. */
        if (!own->lead && g_str_equal(own->cause, verdict_name(VERDICT_NONE))) {
            own->done = !own->open;
        } else {
            tracked_incident_place(&announcer, own);
        }
    }
    for (TrackedIncident *own = announcer.tracked; own < announcer.end; own++) {
        if (own->lead == own->id) {
            group_announce(&announcer, own);
        }
    }
    for (const TrackedIncident *own = announcer.tracked, *was = before; own < announcer.end;
         own++, was++) {
        if (own->done || own->cause != was->cause || own->candidate != was->candidate ||
            own->lead != was->lead || own->told != was->told || own->told_at != was->told_at) {
            tracked_incident_write(store, own);
        }
    }
}
