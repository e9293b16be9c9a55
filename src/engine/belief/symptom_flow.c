/* Everything here is a maximum or a mean over neighbours, so it depends on no order, and is linear
 * in the graph; `reach` costs a search from each of the few components that suffer most. */
#include "engine/belief/symptom_flow.h"

#include "base/statistics.h"
#include "engine/belief/graph_search.h"

enum { MOST_SUFFERERS = 64, MOST_UNMEASURED_HOPS = 4 };

typedef struct {
    const SystemView *view;
    SymptomKind kind;
    SymptomFlow *flows;
} FlowSearch;

static const SignalView *served(const FlowSearch *search, size_t c) {
    return &search->view->components[c].of[SIGNAL_LATENCY + search->kind];
}

static const SignalView *outbound(const FlowSearch *search, size_t c) {
    return &search->view->components[c].of[SIGNAL_OUTBOUND_LATENCY + search->kind];
}

static const CallView *call_at(const FlowSearch *search, const GArray *calls, size_t i) {
    return &search->view->calls[indexes_at(calls, i)];
}

static bool call_is_measured(const FlowSearch *search, const CallView *call) {
    return call->client[search->kind].measured || call->server[search->kind].measured;
}

static Feature call_share(const FlowSearch *search, const CallView *call) {
    return feature_max(call->client[search->kind].share, call->server[search->kind].share);
}

static void flow_take(SymptomFlow *flow, const SignalView *signal) {
    flow->measured |= signal->measured;
    flow->share = feature_max(flow->share, signal->share);
    flow->strength = feature_max(flow->strength, signal->strength);
}

/* By its own account; failing that by what it records of each caller, or they of it. */
static void served_find(const FlowSearch *search, size_t c) {
    const ComponentView *component = &search->view->components[c];
    SymptomFlow *flow = &search->flows[c];
    SymptomFlow clients = {0};
    SymptomFlow servers = {0};
    for (size_t i = 0; i < indexes_count(component->calls_in); i++) {
        const CallView *call = call_at(search, component->calls_in, i);
        flow_take(&clients, &call->client[search->kind]);
        flow_take(&servers, &call->server[search->kind]);
    }
    flow_take(flow, served(search, c));
    if (!flow->measured) {
        *flow = servers.measured ? servers : clients;
    }
    flow->seen = feature_max(clients.strength, servers.strength);
    flow_take(flow, &component->exclusive[search->kind]);
    if (search->kind == SYMPTOM_ERRORS) {
        flow_take(flow, &component->of[SIGNAL_SILENCE]);
    }
}

static void callers_compare(const FlowSearch *search, size_t c) {
    const GArray *calls = search->view->components[c].calls_in;
    double sum = 0;
    double count = 0;
    double worst = 0;
    Feature best = {INFINITY, NULL};
    for (size_t i = 0; i < indexes_count(calls); i++) {
        const CallView *call = call_at(search, calls, i);
        if (call_is_measured(search, call)) {
            Feature share = call_share(search, call);
            sum += share.value;
            count++;
            worst = fmax(worst, share.value);
            best = share.value < best.value ? share : best;
        }
    }
    search->flows[c].least = best.value;
    search->flows[c].uneven = count > 1 ? (Feature){worst - sum / count, best.row} : (Feature){0};
}

/* A callee whose answers nothing measures, such as a database with only its exporter, is taken to
 * have its callers' symptom as far as it is strained. */
static void unmeasured_infer(const FlowSearch *search) {
    const SystemView *view = search->view;
    for (const CallView *call = view->calls; call < view->calls + view->call_count; call++) {
        const SymptomFlow *caller = &search->flows[call->caller];
        SymptomFlow *callee = &search->flows[call->callee];
        if (caller->measured && !callee->measured) {
            Feature strain = component_strain(&view->components[call->callee]);
            callee->share = feature_max(callee->share, feature_times(strain, caller->share.value));
            callee->strength =
                feature_max(callee->strength, feature_times(strain, caller->strength.value));
        }
    }
}

/* What each component's callees have of it. It passes through those that are not measured. */
static void callees_find(const FlowSearch *search) {
    const SystemView *view = search->view;
    g_autofree Feature *next = g_new0(Feature, view->count + 1);
    for (int hop = 0; hop < MOST_UNMEASURED_HOPS; hop++) {
        for (const CallView *call = view->calls; call < view->calls + view->call_count; call++) {
            const SymptomFlow *callee = &search->flows[call->callee];
            Feature passed = call_is_measured(search, call) ? call_share(search, call)
                             : callee->measured             ? callee->share
                                                : feature_max(callee->share, callee->callee);
            search->flows[call->caller].sees_callees |=
                call_is_measured(search, call) || callee->measured || callee->sees_callees;
            /* A call's mean dilutes a slow slice, as its server's does. */
            if (callee->share.row && callee->share.row->of_slice) {
                passed = feature_max(passed, callee->share);
            }
            passed =
                feature_max(passed, view->components[call->callee].exclusive[search->kind].share);
            next[call->caller] = feature_max(next[call->caller], passed);
        }
        for (size_t c = 0; c < view->count; c++) {
            search->flows[c].callee = next[c];
        }
    }
}

/* What the client sees of a call, less what its server does, or failing that its other clients. A
 * client that does not say whom it calls is taken to see that in each call. */
static Feature gap_of(const FlowSearch *search, const CallView *call) {
    const SymptomKind kind = search->kind;
    if (call->gap[kind].measured) {
        return call->gap[kind].share;
    }
    if (!call_is_measured(search, call)) {
        return feature_less(outbound(search, call->caller)->share,
                            search->flows[call->caller].callee.value);
    }
    bool has_both = call->client[kind].measured && call->server[kind].measured;
    const SignalView *server = has_both ? &call->server[kind] : served(search, call->callee);
    Feature seen = call_share(search, call);
    double on_server = server->measured ? server->share.value : search->flows[call->callee].least;
    /* A server counts as failed neither what it is down for nor what its client gave up on. */
    const ComponentView *callee = &search->view->components[call->callee];
    if (server->measured && kind == SYMPTOM_ERRORS) {
        on_server = fmax(on_server, fmax(callee->of[SIGNAL_SILENCE].share.value,
                                         callee->of[SIGNAL_LATENCY].strength.value));
    }
    /* Each is measured against its own metric's largest, so only a wide gap is one. */
    return feature_less(seen, 2 * on_server);
}

typedef struct {
    Feature worst; /* of the gaps */
    double sum;
    double count; /* of the calls that could show one */
    double moved; /* of those, the ones that have the symptom at all */
} CallGaps;

/* What a client sees without saying where is one gap of its own, though it may be in any call. */
static CallGaps gaps_sum(const FlowSearch *search, const GArray *calls, bool of_client) {
    CallGaps gaps = {0};
    for (size_t i = 0; i < indexes_count(calls); i++) {
        const CallView *call = call_at(search, calls, i);
        const SymptomKind kind = search->kind;
        bool is_named = call_is_measured(search, call) || call->gap[kind].measured;
        Feature gap = gap_of(search, call);
        Feature seen =
            is_named
                ? feature_max(feature_max(call->client[kind].strength, call->server[kind].strength),
                              call->gap[kind].strength)
                : outbound(search, call->caller)->strength;
        double part = of_client && !is_named ? 1 / (double)calls->len : 1;
        gaps.worst = feature_max(gaps.worst, gap);
        gaps.sum += part * gap.value;
        gaps.count += is_named || outbound(search, call->caller)->measured;
        gaps.moved += (search->view->components[call->caller].calls_in ? 1 : part) *
                      fmin(1, seen.value / score_strength(SCORE_NOTABLE));
    }
    return gaps;
}

static void links_find(const FlowSearch *search) {
    const SystemView *view = search->view;
    double total = 0;
    for (size_t c = 0; c < view->count; c++) {
        total += gaps_sum(search, view->components[c].calls_out, true).sum;
    }
    for (size_t c = 0; c < view->count; c++) {
        SymptomFlow *flow = &search->flows[c];
        CallGaps in = gaps_sum(search, view->components[c].calls_in, false);
        CallGaps out = gaps_sum(search, view->components[c].calls_out, true);
        Feature worst = feature_max(in.worst, out.worst);
        if (worst.value > 0) {
            double moved = (in.moved + out.moved) / (in.count + out.count);
            /* The root, since a request may make a call many times over. */
            Feature cover = {sqrt(worst.value) * fmin(1, (in.sum + out.sum) / total), worst.row};
            flow->gap_cover = feature_times(cover, sqrt(moved));
            flow->link = feature_times(cover, moved * moved);
        }
    }
}

static Feature dependents_of(const FlowSearch *search, size_t c) {
    const ComponentView *component = &search->view->components[c];
    Feature worst = {0};
    for (size_t i = 0; i < indexes_count(component->calls_in); i++) {
        size_t caller = call_at(search, component->calls_in, i)->caller;
        worst = feature_max(
            worst, feature_max(search->flows[caller].share, outbound(search, caller)->share));
    }
    return worst;
}

/* Of equals at the cut, none is taken. */
static void reach_find(const FlowSearch *search) {
    const SystemView *view = search->view;
    g_autofree float *shares = g_new(float, view->count + 1);
    for (size_t c = 0; c < view->count; c++) {
        shares[c] = (float)search->flows[c].strength.value;
    }
    double beyond = 1 - MOST_SUFFERERS / (double)view->count;
    float least = beyond > 0 ? (float)statistics_quantile(shares, view->count, beyond) : 0;
    g_auto(GraphSearch) graph = graph_search_make(view);
    double total = 0;
    for (size_t c = 0; c < view->count; c++) {
        double share = search->flows[c].strength.value;
        if ((float)share > least) {
            graph_search_run(&graph, c, FOLLOW_DEPENDENCIES);
            for (guint i = 0; i < graph.reached->len; i++) {
                search->flows[indexes_at(graph.reached, i)].reach += share;
            }
            total += share;
        }
    }
    for (size_t c = 0; c < view->count; c++) {
        search->flows[c].reach /= (total + score_strength(SCORE_NOTABLE));
    }
}

SymptomFlow *symptom_flow_trace(const SystemView *view, SymptomKind kind) {
    FlowSearch search = {view, kind, g_new0(SymptomFlow, view->count + 1)};
    for (size_t c = 0; c < view->count; c++) {
        served_find(&search, c);
        callers_compare(&search, c);
    }
    unmeasured_infer(&search);
    callees_find(&search);
    for (size_t c = 0; c < view->count; c++) {
        SymptomFlow *flow = &search.flows[c];
        /* Calls that it does not tell apart are to its callees, if it has any. */
        double waiting = view->components[c].calls_out ? outbound(&search, c)->share.value : 0;
        flow->own = flow->share.value > 0
                        ? fmax(0, 1 - fmax(flow->callee.value, waiting) / flow->share.value)
                        : 0;
        flow->dependents = dependents_of(&search, c);
    }
    links_find(&search);
    reach_find(&search);
    return search.flows;
}

bool *dependencies_find(const SystemView *view) {
    if (view->subject != NO_COMPONENT && view->components[view->subject].calls_out) {
        g_auto(GraphSearch) graph = graph_search_make(view);
        graph_search_run(&graph, view->subject, FOLLOW_DEPENDENCIES);
        return g_steal_pointer(&graph.is_reached);
    }
    bool *found = g_new0(bool, view->count + 1);
    for (size_t c = 0; c < view->count; c++) {
        const ComponentView *component = &view->components[c];
        found[c] = view->call_count == 0 || component->calls_in || component->calls_out ||
                   component->tenants || c == view->subject;
    }
    return found;
}
