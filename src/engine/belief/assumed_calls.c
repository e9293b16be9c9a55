#include "engine/belief/assumed_calls.h"

#include "engine/belief/graph_search.h"

static const double AS_MUCH = 0.8; /* two measures of one delay differ by up to a fifth */
enum { MOST_ASSUMED_CALLS = 10000 };

static bool is_plain(const SignalView *signal) {
    return signal->strength.value > score_strength(SCORE_PLAIN);
}

static bool suffers(const ComponentView *component) {
    return is_plain(&component->of[SIGNAL_LATENCY]) || is_plain(&component->of[SIGNAL_ERRORS]);
}

static bool serves(const ComponentView *component) {
    return component->of[SIGNAL_LATENCY].measured || component->of[SIGNAL_ERRORS].measured;
}

static bool is_troubled_store(const ComponentView *component) {
    return (is_plain(&component->exclusive[SYMPTOM_LATENCY]) ||
            is_plain(&component->exclusive[SYMPTOM_ERRORS])) &&
           !component->of[SIGNAL_LATENCY].measured;
}

/* A call graph often lacks the data stores. One that is in no call, and is plainly down or stalled
 * by its own account, is taken to be called by those that suffer. */
static void store_calls_assume(const SystemView *view, GArray *calls) {
    const ComponentView *end = view->components + view->count;
    for (const ComponentView *store = view->components;
         store < end && calls->len < MOST_ASSUMED_CALLS; store++) {
        if (store->calls_in || store->calls_out || !is_troubled_store(store)) {
            continue;
        }
        for (const ComponentView *caller = view->components; caller < end; caller++) {
            g_array_append_vals(calls, &(Call){caller->name, store->name}, suffers(caller));
        }
    }
}

static bool is_down(const ComponentView *component) {
    return is_plain(&component->of[SIGNAL_SILENCE]);
}

/* A component that suffers, though none of the services that it is known to call does. */
typedef struct {
    size_t component;
    bool calls_services;
} Unexplained;

static bool is_unexplained(const SystemView *view, Unexplained *caller) {
    const ComponentView *component = &view->components[caller->component];
    bool is = suffers(component);
    for (size_t i = 0; i < indexes_count(component->calls_out); i++) {
        const CallView *call = &view->calls[indexes_at(component->calls_out, i)];
        const ComponentView *callee = &view->components[call->callee];
        caller->calls_services |= serves(callee);
        is &= !suffers(callee) && !is_down(callee);
    }
    return is;
}

/* Its share of a symptom by its own account, or if it gives none, by its callers'. */
static double share_of(const SystemView *view, const ComponentView *component, SymptomKind kind) {
    double share = fmax(component->of[SIGNAL_LATENCY + kind].share.value,
                        component->exclusive[kind].share.value);
    for (size_t i = 0; i < indexes_count(component->calls_in) && !serves(component); i++) {
        const SignalView *client = &view->calls[indexes_at(component->calls_in, i)].client[kind];
        share = fmax(share, is_plain(client) ? client->share.value : 0);
    }
    return share;
}

/* A victim has its cause's symptom in only some of its requests, so the cause has no less of it.
 * What a store says of itself does not compare with requests. */
static bool can_account_for(const SystemView *view, const ComponentView *callee,
                            const ComponentView *caller) {
    bool can = true;
    for (SymptomKind kind = 0; kind < SYMPTOM_KIND_COUNT; kind++) {
        const SignalView *symptom = &caller->of[SIGNAL_LATENCY + kind];
        can &= !is_plain(symptom) || share_of(view, callee, kind) >= AS_MUCH * symptom->share.value;
    }
    return can || is_down(callee) || is_troubled_store(callee);
}

/* Where only some calls are measured, what suffers unexplained may be calling a service of which no
 * caller is known. It may also depend on what cannot be its victim: a service that is down, a
 * store, or an address outside. */
static void service_calls_assume(const SystemView *view, GArray *calls) {
    if (!view->table->calls_partial || view->subject == NO_COMPONENT) {
        return;
    }
    g_auto(GraphSearch) search = graph_search_make(view);
    graph_search_run(&search, view->subject, FOLLOW_CALLERS);
    g_autofree bool *is_orphan = g_new0(bool, view->count + 1);
    g_autoptr(GArray) callers = g_array_new(false, false, sizeof(Unexplained));
    for (size_t c = 0; c < view->count; c++) {
        const ComponentView *each = &view->components[c];
        Unexplained caller = {c, false};
        is_orphan[c] = !each->calls_in && !search.is_reached[c] && !each->tenants &&
                       (suffers(each) || is_down(each));
        g_array_append_vals(callers, &caller, !is_orphan[c] && is_unexplained(view, &caller));
    }
    for (size_t c = 0; c < view->count && callers->len > 0 && calls->len < MOST_ASSUMED_CALLS;
         c++) {
        const ComponentView *callee = &view->components[c];
        bool is_end =
            callee->calls_in && (is_down(callee) || is_troubled_store(callee) || !serves(callee));
        if (!is_orphan[c] && !is_end) {
            continue;
        }
        graph_search_run(&search, c, FOLLOW_CALLEES);
        for (guint k = 0; k < callers->len; k++) {
            Unexplained found = g_array_index(callers, Unexplained, k);
            const ComponentView *caller = &view->components[found.component];
            bool may_call =
                (is_orphan[c] && !found.calls_services) || can_account_for(view, callee, caller);
            g_array_append_vals(calls, &(Call){caller->name, callee->name},
                                may_call && !search.is_reached[found.component]);
        }
    }
}

GArray *assumed_calls_find(const SystemView *view) {
    GArray *calls = g_array_new(false, false, sizeof(Call));
    store_calls_assume(view, calls);
    service_calls_assume(view, calls);
    return calls;
}
