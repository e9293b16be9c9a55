#include "serve/notify/announcing.h"

#include "serve/notify/message.h"
#include "store/cases.h"

enum { DEBOUNCE_EPOCHS = 3 };

/* Alertmanager ends an alert that it has not heard of for five minutes. */
#define REMINDER_MS MINUTE_MS
/* What ended longer ago, and was never told, is history. */
#define NEWS_MS HOUR_MS

typedef struct {
    const Config *config;
    Store *store;
    Case *cases;
    Case *end;
    TimeMs debounce_ms;
    TimeMs progress;
    TimeMs now;
} Docket;

static bool has_stood(const Docket *docket, const Case *own) {
    return docket->progress - own->candidate_since >= docket->debounce_ms;
}

static void cause_debounce(const Docket *docket, Case *own) {
    if (own->candidate != own->latest) {
        own->candidate = own->latest;
        own->candidate_since = docket->progress;
    }
    if (!own->lead || has_stood(docket, own)) {
        own->cause = own->candidate;
    }
}

/* An alert may fire for days, but its incident speaks only for the epochs that were diagnosed. */
static TimeRange extent_of(const Case *own) {
    return (TimeRange){own->time.start, own->open && own->objective ? INT64_MAX : own->time.end};
}

static bool coincide(const Case *a, const Case *b) {
    return time_range_overlaps(extent_of(a), extent_of(b));
}

static Case *lead_of(const Docket *docket, const Case *own) {
    for (Case *other = docket->cases; other < docket->end; other++) {
        if (other->id == own->lead && other->lead == other->id) {
            return other;
        }
    }
    return NULL;
}

/* Of another group with the same cause. A group only ever joins an earlier one. */
static const Case *partner_of(const Docket *docket, const Case *own) {
    for (const Case *other = docket->cases; other < (own->lead == own->id ? own : docket->end);
         other++) {
        const Case *lead = lead_of(docket, other);
        if (lead && lead != own && other != own && lead->cause == own->cause &&
            coincide(own, other)) {
            return lead;
        }
    }
    return NULL;
}

static void tell(const Docket *docket, Case *lead, Event event) {
    g_autoptr(GArray) merged = g_array_new(false, false, sizeof(uint64_t));
    for (const Case *other = docket->cases; other < docket->end; other++) {
        g_array_append_vals(merged, &other->id, other != lead && other->lead == lead->id);
    }
    message_post(docket->config, &(Message){event, lead, merged, docket->now}, docket->store);
    lead->told = event == EVENT_RESOLVED || event == EVENT_MERGED ? NULL : lead->cause;
    lead->told_at = docket->now;
}

static bool comes_on_top(const Docket *docket, const Case *own) {
    bool any = false;
    for (const Case *other = docket->cases; other < docket->end; other++) {
        any |= other->lead && other->open && coincide(own, other);
    }
    return any;
}

/* The first incident is told at once. One that comes on top of it is likely the same trouble, so it
 * has the debounce to agree; and it leaves a group only when both causes are firm. */
static void case_place(const Docket *docket, Case *own) {
    const Case *partner = partner_of(docket, own);
    const Case *lead = lead_of(docket, own);
    if (partner) {
        uint64_t former = own->lead;
        own->lead = partner->id;
        for (Case *other = docket->cases; former == own->id && other < docket->end; other++) {
            other->lead = other->lead == former ? partner->id : other->lead;
        }
        if (own->told) {
            tell(docket, own, EVENT_MERGED);
        }
    } else if (lead) {
        bool parted = own->open && own->cause != lead->cause && own->cause == own->candidate &&
                      lead->cause == lead->candidate;
        own->lead = parted ? own->id : own->lead;
    } else if (!own->open || has_stood(docket, own) || !comes_on_top(docket, own)) {
        own->lead = own->id;
    }
}

static void group_announce(const Docket *docket, Case *lead) {
    bool open = false;
    TimeMs end = 0;
    for (const Case *other = docket->cases; other < docket->end; other++) {
        open |= other->lead == lead->id && other->open;
        end = other->lead == lead->id ? MAX(end, other->time.end) : end;
    }
    if (open && lead->told != lead->cause) {
        tell(docket, lead, lead->told ? EVENT_CHANGED : EVENT_OPENED);
    } else if (open && docket->now - lead->told_at >= REMINDER_MS) {
        tell(docket, lead, EVENT_REMINDER);
    } else if (!open && (lead->told || docket->now - end < NEWS_MS)) {
        tell(docket, lead, EVENT_RESOLVED);
    }
    for (Case *other = docket->cases; other < docket->end; other++) {
        other->done |= !open && other->lead == lead->id;
    }
}

void cases_announce(const Config *config, TimeMs step_ms, TimeMs progress, TimeMs now,
                    Store *store) {
    g_autoptr(GArray) cases = cases_read(store, config_instance(config));
    if (cases->len == 0) {
        return;
    }
    g_autofree Case *before = g_memdup2(cases->data, cases->len * sizeof(Case));
    TimeMs debounce =
        config->serve.debounce_ms ? config->serve.debounce_ms : DEBOUNCE_EPOCHS * step_ms;
    Docket docket = {
        config,   store, (Case *)cases->data, (Case *)cases->data + cases->len, debounce,
        progress, now};
    for (Case *own = docket.cases; own < docket.end; own++) {
        cause_debounce(&docket, own);
    }
    for (Case *own = docket.cases; own < docket.end; own++) {
        /* That nothing moved around an alert is kept, but is not worth a message. */
        if (!own->lead && g_str_equal(own->cause, verdict_name(VERDICT_NONE))) {
            own->done = !own->open;
        } else {
            case_place(&docket, own);
        }
    }
    for (Case *own = docket.cases; own < docket.end; own++) {
        if (own->lead == own->id) {
            group_announce(&docket, own);
        }
    }
    for (const Case *own = docket.cases, *was = before; own < docket.end; own++, was++) {
        if (own->done || own->cause != was->cause || own->candidate != was->candidate ||
            own->lead != was->lead || own->told != was->told || own->told_at != was->told_at) {
            case_write(store, own);
        }
    }
}
