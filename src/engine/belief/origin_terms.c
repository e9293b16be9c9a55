/* A term is the strongest of what feeds it, never a sum: so a request that shows in a metric, a log
 * and a span counts once. Linear in the component's calls, hosts and their tenants. */
#include "engine/belief/origin_terms.h"

static const Signal TIMED[] = {SIGNAL_CPU,     SIGNAL_MEMORY, SIGNAL_DISK,          SIGNAL_NETWORK,
                               SIGNAL_LATENCY, SIGNAL_ERRORS, SIGNAL_ERROR_MESSAGES};
static const double PLAIN_SHARE = 0.25;
static const double MOST_ATTEMPTS = 4; /* three retries, the most that clients make by default */

static void term_raise(Feature *terms, WeightId id, Feature feature) {
    terms[id] = feature_max(terms[id], feature);
}

static void terms_scale(Feature *terms, WeightId first, WeightId last, double factor) {
    for (WeightId id = first; id <= last; id++) {
        terms[id].value *= factor;
    }
}

static const ComponentView *callee_at(const SystemView *view, const ComponentView *caller,
                                      size_t i) {
    return &view->components[view->calls[indexes_at(caller->calls_out, i)].callee];
}

/* How far one of its callees is stalled, or down, by that callee's own account. */
static double callees_trouble(const SystemView *view, const ComponentView *component,
                              SymptomKind kind) {
    double trouble = 0;
    for (size_t i = 0; i < indexes_count(component->calls_out); i++) {
        const ComponentView *callee = callee_at(view, component, i);
        trouble = fmax(trouble, callee->exclusive[kind].share.value);
        if (kind == SYMPTOM_ERRORS) {
            trouble = fmax(trouble, callee->of[SIGNAL_SILENCE].share.value);
        }
    }
    return trouble;
}

/* A pool fills while its connections wait for a callee. */
static Feature beyond_waiting(Feature strain, double waiting) {
    return feature_times(strain, strain.row && strain.row->signal == SIGNAL_CODE ? 1 - waiting : 1);
}

static void resources_weigh(const ComponentView *component, double waiting, Feature *terms) {
    const SignalView *of = component->of;
    terms[WEIGHT_RESOURCE_SHARE] = beyond_waiting(component_strain(component), waiting);
    for (const SignalView *part = of; part <= of + SIGNAL_CODE; part++) {
        term_raise(terms, WEIGHT_RESOURCE,
                   beyond_waiting(feature_times(part->strength, part->severity.value), waiting));
        term_raise(terms, WEIGHT_RESOURCE_STANDING, part->standing);
    }
    terms[WEIGHT_OTHER] = feature_times(of[SIGNAL_OTHER].strength, of[SIGNAL_OTHER].share.value);
    terms[WEIGHT_SILENCE] = of[SIGNAL_SILENCE].severity;
}

/* That the SLO's own component has a symptom is no news, unless its callees are seen not to. */
static bool restates_objective(const OriginContext *context, size_t c, SymptomKind kind) {
    const SystemView *view = context->view;
    return (c == view->subject || view->count == 1) && !context->flows[kind][c].sees_callees &&
           !view->components[c].exclusive[kind].measured;
}

/* How far a slow callee accounts for its failures, as time-outs. */
static double timeouts(const OriginContext *context, size_t c) {
    Feature slow = context->flows[SYMPTOM_LATENCY][c].callee;
    return slow.row ? slow.value * score_strength(slow.row->rarity) : 0;
}

/* A congested link holds up both ends of the exchanges that cross it. */
static double callers_congestion(const SystemView *view, const ComponentView *component) {
    double congestion = 0;
    for (size_t i = 0; i < indexes_count(component->calls_in); i++) {
        size_t caller = view->calls[indexes_at(component->calls_in, i)].caller;
        Feature strain = component_strain(&view->components[caller]);
        congestion =
            fmax(congestion, strain.row && strain.row->signal == SIGNAL_NETWORK ? strain.value : 0);
    }
    return congestion;
}

/* `outage` is how far one of its callees is down. */
static void symptom_weigh(const OriginContext *context, size_t c, SymptomKind kind, double outage,
                          Feature *terms) {
    const SymptomFlow *flow = &context->flows[kind][c];
    const ComponentView *component = &context->view->components[c];
    const SignalView *exclusive = &component->exclusive[kind];
    /* The symptom that is the plainer in the whole system counts in full. */
    double weight = context->worst[kind] /
                    fmax(context->worst[SYMPTOM_LATENCY], context->worst[SYMPTOM_ERRORS]);
    double own = weight * (1 - (kind == SYMPTOM_ERRORS
                                    ? timeouts(context, c)
                                    : fmax(callers_congestion(context->view, component), outage)));
    double calm = flow->measured ? fmax(0, 1 - 2 * flow->strength.value) : 0;
    term_raise(terms, WEIGHT_OWN, feature_times(flow->strength, own * flow->own));
    /* A pool also fills while its connections wait for a callee. */
    term_raise(terms, WEIGHT_EXCLUSIVE,
               feature_times(exclusive->share, own * (1 - flow->callee.value / 2)));
    term_raise(terms, WEIGHT_UNEVEN, feature_times(flow->uneven, weight));
    term_raise(terms, WEIGHT_DEPENDENTS,
               feature_times(flow->dependents, weight * flow->share.value));
    term_raise(terms, WEIGHT_REACH, (Feature){weight * flow->reach * (1 - calm), NULL});
    term_raise(terms, WEIGHT_REACH_WELL, (Feature){weight * flow->reach * calm, NULL});
    term_raise(terms, WEIGHT_GAP_COVER, feature_times(flow->gap_cover, weight));
    term_raise(terms, WEIGHT_LINK, feature_times(flow->link, weight));
}

static void messages_weigh(const OriginContext *context, size_t c, Feature *terms) {
    const ComponentView *component = &context->view->components[c];
    const SignalView *errors = &component->of[SIGNAL_ERROR_MESSAGES];
    double callees = fmax(timeouts(context, c), context->flows[SYMPTOM_ERRORS][c].callee.value);
    terms[WEIGHT_MESSAGES] = feature_times(component->of[SIGNAL_MESSAGES].strength, 1 - callees);
    for (size_t i = 0; i < indexes_count(component->calls_out); i++) {
        const ComponentView *callee = callee_at(context->view, component, i);
        callees = fmax(callees, callee->of[SIGNAL_ERROR_MESSAGES].severity.value);
    }
    terms[WEIGHT_ERROR_MESSAGES] = feature_less(errors->severity, callees);
}

/* Halves for each epoch, and each tenth of the incident, that it came after the first. */
static void onset_weigh(const OriginContext *context, size_t c, Feature *terms) {
    const ComponentView *component = &context->view->components[c];
    const EvidenceTable *table = context->view->table;
    for (size_t i = 0; i < G_N_ELEMENTS(TIMED); i++) {
        const SignalView *signal = &component->of[TIMED[i]];
        /* The incident starts with the symptoms of the SLO's component, by definition. */
        bool is_given = c == context->view->subject && TIMED[i] > SIGNAL_NETWORK;
        if (signal->measured && !isnan(signal->onset) && !is_given) {
            double lag = fmax(0, signal->onset - context->first_onset);
            term_raise(
                terms, WEIGHT_FIRST,
                feature_times(signal->share, exp2(-lag / (table->step + table->duration / 10))));
        }
    }
}

/* Its surge in traffic, beyond what retries of failing requests come to. */
static Feature surge_of(const OriginContext *context, size_t c) {
    const SystemView *view = context->view;
    const ComponentView *component = &view->components[c];
    double failing = context->flows[SYMPTOM_ERRORS][c].seen.value;
    for (size_t i = 0; i < indexes_count(component->calls_in); i++) {
        size_t caller = view->calls[indexes_at(component->calls_in, i)].caller;
        failing = fmax(failing, context->flows[SYMPTOM_ERRORS][caller].strength.value);
    }
    double retries = failing * (1 - 1 / MOST_ATTEMPTS);
    return feature_times(feature_less(component->of[SIGNAL_SURGE].severity, retries),
                         1 / (1 - retries));
}

static void traffic_weigh(const OriginContext *context, const ComponentView *component,
                          Feature *terms) {
    const SystemView *view = context->view;
    const SignalView *of = component->of;
    terms[WEIGHT_DROP] = of[SIGNAL_TRAFFIC_DROP].severity;
    for (size_t i = 0; i < indexes_count(component->calls_out); i++) {
        const ComponentView *called = callee_at(view, component, i);
        const SignalView *callee = called->of;
        term_raise(terms, WEIGHT_FLOODS,
                   feature_less(surge_of(context, (size_t)(called - view->components)),
                                of[SIGNAL_SURGE].severity.value));
        term_raise(terms, WEIGHT_STARVES,
                   feature_less(callee[SIGNAL_TRAFFIC_DROP].severity,
                                of[SIGNAL_TRAFFIC_DROP].severity.value));
        term_raise(terms, WEIGHT_VOLUME,
                   view->calls[indexes_at(component->calls_out, i)].volume.severity);
    }
}

/* The mean strength of its tenants' symptoms. */
static double tenants_suffering(const OriginContext *context, const ComponentView *host) {
    double sum = 0;
    double count = 0;
    for (size_t i = 0; i < indexes_count(host->tenants); i++) {
        const SymptomFlow *slow = &context->flows[SYMPTOM_LATENCY][indexes_at(host->tenants, i)];
        const SymptomFlow *failing = &context->flows[SYMPTOM_ERRORS][indexes_at(host->tenants, i)];
        sum += fmax(slow->strength.value, failing->strength.value);
        count += slow->measured || failing->measured;
    }
    return count > 0 ? sum / count : 0;
}

/* A strained host slows its tenants, unless it is one of them that strains it. */
static void hosts_weigh(const OriginContext *context, size_t c, Feature *terms) {
    const SystemView *view = context->view;
    const ComponentView *component = &view->components[c];
    double hogged = 0;
    if (component->tenants && !component->calls_in) { /* all that suffer depend on some host */
        terms_scale(terms, WEIGHT_REACH, WEIGHT_REACH_WELL,
                    fmax(terms[WEIGHT_RESOURCE_SHARE].value, terms[WEIGHT_SILENCE].value));
    }
    for (size_t i = 0; i < indexes_count(component->tenants); i++) {
        hogged = fmax(
            hogged,
            host_hogging(component, &view->components[indexes_at(component->tenants, i)]).value);
    }
    terms[WEIGHT_TENANTS] =
        feature_times(feature_max(terms[WEIGHT_RESOURCE], terms[WEIGHT_SILENCE]),
                      tenants_suffering(context, component));
    terms_scale(terms, WEIGHT_RESOURCE_SHARE, WEIGHT_TENANTS, 1 - hogged);
    for (size_t i = 0; i < indexes_count(component->hosts); i++) {
        size_t h = indexes_at(component->hosts, i);
        Feature hogging =
            feature_times(host_hogging(&view->components[h], component), context->on_path[h]);
        if (hogging.value > 0) {
            term_raise(terms, WEIGHT_TENANTS,
                       feature_times(hogging, tenants_suffering(context, &view->components[h])));
            term_raise(terms, WEIGHT_REACH,
                       (Feature){hogging.value * context->flows[SYMPTOM_LATENCY][h].reach, NULL});
            terms_scale(terms, WEIGHT_OFF_PATH, WEIGHT_UNPLACED, 1 - hogging.value);
        }
    }
}

void origin_terms_fill(const OriginContext *context, size_t c, Feature terms[WEIGHT_COUNT]) {
    const SystemView *view = context->view;
    const ComponentView *component = &view->components[c];
    bool is_placed = component->calls_in || component->calls_out || component->tenants;
    terms[WEIGHT_OFF_PATH].value = component->bystander || (is_placed && !context->on_path[c]);
    terms[WEIGHT_UNPLACED].value = !component->bystander && !is_placed && !context->on_path[c];
    double outage = callees_trouble(view, component, SYMPTOM_ERRORS);
    /* A client's timer may include the wait for a connection, so it counts half. */
    double stall = fmax(callees_trouble(view, component, SYMPTOM_LATENCY),
                        context->flows[SYMPTOM_LATENCY][c].callee.value / 2);
    resources_weigh(component, fmax(outage, stall), terms);
    for (SymptomKind kind = 0; kind < SYMPTOM_KIND_COUNT; kind++) {
        if (context->worst[kind] > 0 && !restates_objective(context, c, kind)) {
            symptom_weigh(context, c, kind, outage, terms);
        }
    }
    hosts_weigh(context, c, terms);
    messages_weigh(context, c, terms);
    onset_weigh(context, c, terms);
    /* Whatever is asked for too much is strained, slows, fails, and says so. */
    if (component->calls_in) {
        terms_scale(terms, WEIGHT_RESOURCE_SHARE, WEIGHT_OTHER,
                    1 - component->of[SIGNAL_SURGE].severity.value);
        terms_scale(terms, WEIGHT_SILENCE, WEIGHT_FIRST, 1 - surge_of(context, c).value);
    }
    /* Other kinds of request use other resources. */
    terms_scale(terms, WEIGHT_RESOURCE_SHARE, WEIGHT_OTHER,
                1 - view->of[SIGNAL_LOAD_MIX].strength.value);
    traffic_weigh(context, component, terms);
    /* Without its cache, a service asks its database. */
    terms_scale(terms, WEIGHT_FLOODS, WEIGHT_FLOODS, 1 - outage);
    terms_scale(terms, WEIGHT_OWN, WEIGHT_FIRST, 1 - context->overload);
    /* A change does harm only if there is any. */
    Feature change =
        feature_max(component->of[SIGNAL_CHANGE].severity, view->of[SIGNAL_CHANGE].severity);
    bool broke = view->table->objective.outcome == SLO_BROKE;
    terms[WEIGHT_CHANGE] =
        feature_times(change, (broke ? 1 : context->strongest.value) * (1 - context->overload));
}

static void component_summarise(OriginContext *context, size_t c) {
    const SignalView *of = context->view->components[c].of;
    for (SymptomKind kind = 0; kind < SYMPTOM_KIND_COUNT; kind++) {
        const SymptomFlow *flow = &context->flows[kind][c];
        Feature strength = feature_max(
            flow->strength, feature_max(flow->seen, of[SIGNAL_OUTBOUND_LATENCY + kind].strength));
        context->worst[kind] = fmax(context->worst[kind], strength.value);
        context->strongest = feature_max(context->strongest, strength);
        if (restates_objective(context, c, kind)) {
            context->untraced = feature_max(context->untraced, flow->strength);
        }
    }
    for (Signal signal = 0; signal < SIGNAL_CHANGE; signal++) {
        context->strongest = feature_max(context->strongest, of[signal].strength);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(TIMED); i++) {
        if (of[TIMED[i]].share.value > PLAIN_SHARE) {
            context->first_onset = fmin(context->first_onset, of[TIMED[i]].onset);
        }
    }
}

OriginContext origin_context_make(const SystemView *view, double overload) {
    OriginContext context = {.view = view,
                             .flows = {symptom_flow_trace(view, SYMPTOM_LATENCY),
                                       symptom_flow_trace(view, SYMPTOM_ERRORS)},
                             .on_path = dependencies_find(view),
                             .first_onset = NAN,
                             .overload = overload};
    for (size_t c = 0; c < view->count; c++) {
        component_summarise(&context, c);
    }
    bool broke = view->table->objective.outcome == SLO_BROKE;
    context.untraced.value =
        fmax(context.untraced.value * (1 - overload), broke * (1 - context.strongest.value));
    return context;
}

void origin_context_clear(OriginContext *context) {
    g_free(context->flows[SYMPTOM_LATENCY]);
    g_free(context->flows[SYMPTOM_ERRORS]);
    g_free(context->on_path);
}
