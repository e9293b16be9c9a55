/* A sensor's confidence is a Gaussian leaf under a node that says whether there was anything to
 * see. Confidence is the logarithm of the score, and the leaf's two Gaussians are equally wide, so
 * the likelihood ratio is a power of the score:
 *
 *     P(score | something) / P(score | nothing) = ((1 + score) / (1 + even)) ^ power
 *
 * A leak on that node is the chance of a harmless change, and bounds what the signal can prove. */
#include "engine/belief/effects.h"

#include <math.h>

#include "engine/belief/hosts.h"

#include "engine/sensors/confidence.h"

typedef struct {
    double even; /* the score that speaks neither for nor against */
    double power;
} Response;

/* How a signal reads, and the chance that each cause shows in it. */
typedef struct {
    const char *name;
    Response response;
    double origins[PART_COUNT];          /* CPU, memory, disk, network, code */
    double affected[SYMPTOM_KIND_COUNT]; /* slow, failing */
    double waiting[SYMPTOM_KIND_COUNT];
    double flooded;
    double callers_code; /* a caller's bug changes what it asks for */
    double callees_code; /* a callee's bug changes what it answers */
    double workload;
    double leak;
} Wiring;

static const Wiring WIRINGS[SIGNAL_COUNT] = {
    [SIGNAL_CPU] = {"cpu use", {2, 3}, .origins[PART_CPU] = 1, .flooded = 0.7},
    [SIGNAL_MEMORY] = {"memory use", {2, 3}, .origins[PART_MEMORY] = 1, .flooded = 0.3},
    [SIGNAL_DISK] = {"disk use", {2, 3}, .origins[PART_DISK] = 1, .flooded = 0.5},
    [SIGNAL_NETWORK] = {"network use", {3, 2}, .origins[PART_NETWORK] = 0.25, .flooded = 0.9},
    [SIGNAL_OTHER] =
        {"other series", {3, 2.5}, {0.2, 0.2, 0.2, 0.2, 0.3}, {0.1, 0.1}, .flooded = 0.7},
    [SIGNAL_HOST] = {"host", {3, 2}, {0.4, 0.3, 0.3, 0.1, 0}, .leak = 0.02},
    [SIGNAL_LATENCY] = {"latency", {3, 2.5}, .affected[SYMPTOM_LATENCY] = 1},
    [SIGNAL_ERRORS] = {"errors", {1.5, 2}, .affected[SYMPTOM_ERRORS] = 1},
    [SIGNAL_OUTBOUND] = {"outbound",
                         {2.5, 2},
                         .origins[PART_CPU] = 0.2,
                         .origins[PART_NETWORK] = 0.15,
                         .waiting = {0.9, 0.3}},
    [SIGNAL_SURGE] = {"surge", {3, 2}, .flooded = 1},
    [SIGNAL_LULL] = {"lull", {3, 3}, .affected = {0.1, 0.1}, .callers_code = 0.3, .leak = 0.015},
    [SIGNAL_SILENCE] = {"silence", {3, 3}, {0.05, 0.3, 0.1, 0.3, 0.3}, .workload = 0.05},
    [SIGNAL_MESSAGES] = {"messages",
                         {2, 3.5},
                         {0.1, 0.1, 0.1, 0.1, 0.7},
                         {0.02, 0.1},
                         .flooded = 0.2,
                         .callers_code = 0.1,
                         .callees_code = 0.1,
                         .workload = 0.05},
    [SIGNAL_ERROR_MESSAGES] =
        {"error messages", {3, 3}, {0.05, 0.2, 0.2, 0.2, 0.4}, {0.05, 0.3}, .callees_code = 0.1},
};
static const double REMIX_STRAINS =
    0.5; /* the chance that other kinds of request use more of a part */
/* Unlike a delay, a rush of packets keeps the CPU busy and holds up the component's own calls. Its
 * callees may then look slow too, as they wait for it in the middle of an exchange. */
static const double RUSH_STRAINS = 0.7;
static const double RUSH_STALLS_CALLEE = 0.3;
enum { MOST_NOTED_SIGNALS = 100 };
static const double LEAST_LOG_SHARE = 0.05;
static const Response LOAD_RESPONSE = {3, 4};

/* The chance that the SLO breaks when its component has the symptom that it watches. */
static const double SYMPTOM_BREAKS = 0.6;
static const double BREAKS_UNEXPLAINED = 0.01;

/* The means lie at a score of 0, and as far above `even` as that is below. */
static Leaf leaf_of(NodeId parent, Response response) {
    double seen = 2 * score_confidence(response.even);
    double per_log = score_confidence(G_E - 1);
    return (Leaf){parent, {0, seen}, sqrt(seen * per_log / response.power), NO_NODE, 0};
}

/* A bug shows in its own component's log at least as plainly as in a neighbour's. */
static double log_share(const Reading *neighbour, Signal signal, double score) {
    if ((signal != SIGNAL_MESSAGES && signal != SIGNAL_ERROR_MESSAGES) ||
        !neighbour[SIGNAL_MESSAGES].measured) {
        return 1;
    }
    double own = MAX(neighbour[SIGNAL_MESSAGES].score, neighbour[SIGNAL_ERROR_MESSAGES].score);
    return CLAMP(pow(own / score, 2), LEAST_LOG_SHARE, 1);
}

static void neighbours_add(Draft *draft, const Readings *readings, const CauseNodes *nodes,
                           size_t c, Signal signal, IndexList neighbours, double strength) {
    for (size_t i = 0; i < neighbours.count; i++) {
        size_t other = neighbours.items[i];
        double share = log_share(readings->of[other], signal, readings->of[c][signal].score);
        draft_cause(draft, nodes->components[other].origins[PART_CODE], strength * share);
    }
}

/* Whether the component's traffic rose even more plainly than a notable `effect`. */
static bool has_rush(const Situation *situation, size_t c, const Reading *effect) {
    return effect->beyond_load >= SCORE_NOTABLE &&
           situation->readings->of[c][SIGNAL_NETWORK].beyond_load > effect->beyond_load;
}

static void signal_add(Draft *draft, const Situation *situation, const CauseNodes *nodes,
                       Imprints *imprints, size_t c, Signal signal) {
    const Component *component = &situation->input->graph->components[c];
    const ComponentNodes *own = &nodes->components[c];
    const Wiring *wiring = &WIRINGS[signal];
    const Reading *reading = &situation->readings->of[c][signal];
    SignalCauses taught = {.component = c,
                           .what = wiring->name,
                           .is_resource = signal <= SIGNAL_NETWORK,
                           .notable = reading->beyond_load >= SCORE_NOTABLE,
                           .leak = wiring->leak};
    memcpy(taught.origins, wiring->origins, sizeof taught.origins);
    if ((signal == SIGNAL_CPU || signal == SIGNAL_OUTBOUND) && has_rush(situation, c, reading)) {
        taught.origins[PART_NETWORK] = RUSH_STRAINS;
    }
    imprints_apply(imprints, draft, &taught);
    for (Part part = 0; part < PART_COUNT; part++) {
        draft_cause(draft, own->origins[part], taught.origins[part]);
    }
    for (SymptomKind kind = 0; kind < SYMPTOM_KIND_COUNT; kind++) {
        draft_cause(draft, own->affected[kind], wiring->affected[kind]);
        draft_cause(draft, own->waiting[kind], wiring->waiting[kind]);
    }
    draft_cause(draft, own->flooded, wiring->flooded);
    for (size_t i = 0; i < component->callers.count && signal == SIGNAL_LATENCY; i++) {
        size_t caller = component->callers.items[i];
        draft_cause(draft, nodes->components[caller].origins[PART_NETWORK],
                    has_rush(situation, caller, reading) ? RUSH_STALLS_CALLEE : 0);
    }
    if (taught.notable) { /* else too weak to be worth a denser graph */
        neighbours_add(draft, situation->readings, nodes, c, signal, component->callers,
                       wiring->callers_code);
        neighbours_add(draft, situation->readings, nodes, c, signal, component->callees,
                       wiring->callees_code);
        draft_cause(draft, nodes->workload, wiring->workload);
        draft_cause(draft, signal <= SIGNAL_HOST || signal == SIGNAL_LULL ? nodes->remix : NO_NODE,
                    REMIX_STRAINS);
    }
    hosts_show(draft, nodes->hosts, c, signal);
    double leak = MAX(taught.leak, hosts_coincidence(nodes->hosts, c));
    NodeId seen = draft_effect(draft, component->name, wiring->name, leak);
    Leaf leaf = leaf_of(seen, wiring->response);
    double confidence = score_confidence(reading->score);
    leaf.modifier = nodes->workload;
    leaf.offset = confidence - score_confidence(reading->beyond_load);
    draft_observe(draft, component->name, wiring->name, leaf, confidence);
}

static void objective_add(Draft *draft, const Situation *situation, const CauseNodes *nodes) {
    const Meaning *meaning = situation->objective;
    const ComponentNodes *subject = &nodes->components[situation->subject];
    if (meaning->role == ROLE_SYMPTOM || meaning->role == ROLE_OUTBOUND) {
        draft_cause(draft, subject->affected[meaning->symptom], SYMPTOM_BREAKS);
    } else {
        for (SymptomKind kind = 0; kind < SYMPTOM_KIND_COUNT; kind++) {
            draft_cause(draft, subject->affected[kind], SYMPTOM_BREAKS / 2);
        }
        draft_cause(draft,
                    meaning->role == ROLE_RESOURCE ? subject->origins[meaning->part] : NO_NODE,
                    SYMPTOM_BREAKS);
        draft_cause(draft, meaning->role == ROLE_LOAD ? nodes->workload : nodes->overload,
                    SYMPTOM_BREAKS / 2);
    }
    draft_find(draft, draft_effect(draft, "objective", "broke", BREAKS_UNEXPLAINED),
               situation->broke);
}

void effects_draft(Draft *draft, const Situation *situation, const CauseNodes *nodes,
                   Imprints *imprints) {
    for (size_t c = 0; c < situation->input->graph->count; c++) {
        for (Signal signal = 0; signal < SIGNAL_COUNT; signal++) {
            if (situation->readings->of[c][signal].measured && !hosts_rule_out(nodes->hosts, c)) {
                signal_add(draft, situation, nodes, imprints, c, signal);
            }
        }
    }
    draft_observe(
        draft, "workload", "load", leaf_of(nodes->workload, LOAD_RESPONSE),
        score_confidence(fmax(fabs(situation->input->load.score), situation->readings->load_mix)));
    if (situation->objective) {
        objective_add(draft, situation, nodes);
    }
}

void signals_note(const Situation *situation, GArray *signals) {
    const CallGraph *graph = situation->input->graph;
    for (size_t c = 0; c < graph->count; c++) {
        for (Signal signal = 0; signal < SIGNAL_COUNT; signal++) {
            double score = situation->readings->of[c][signal].beyond_load;
            if (score >= SCORE_NOTABLE) {
                g_autofree char *name =
                    g_strconcat(graph->components[c].name, "/", WIRINGS[signal].name, NULL);
                chances_add(signals, name, confidence_of_score(score));
            }
        }
    }
    chances_sort(signals);
    g_array_set_size(signals, MIN(signals->len, MOST_NOTED_SIGNALS));
}
