/* A component is slow, or failing, by a noisy-OR of its origins, its callees' being so, and its
 * load. Where it is not known who calls whom, as within a cycle or among components that the
 * topology leaves out, trouble spreads through one node for the group. Linear in components and
 * calls. */
#include "engine/belief/spread.h"

#include "engine/belief/hosts.h"
#include "engine/belief/transmission.h"
#include "engine/sensors/replicas.h"

/* The chance that an origin makes its own component slow, or failing. A slow network is seen by
 * the callers more than by the component itself. */
static const double OWN_EFFECT[PART_COUNT][SYMPTOM_KIND_COUNT] = {
    [PART_CPU] = {0.7, 0.1},      [PART_MEMORY] = {0.5, 0.2}, [PART_DISK] = {0.7, 0.2},
    [PART_NETWORK] = {0.15, 0.1}, [PART_CODE] = {0.5, 0.6},
};
static const double NETWORK_EFFECT[SYMPTOM_KIND_COUNT] = {0.9, 0.2};  /* on a caller's calls */
static const double OVERLOAD_EFFECT[SYMPTOM_KIND_COUNT] = {0.7, 0.2}; /* of a very large rise */
static const double REMIX_AS_RISE = 0.5;    /* a change of mix weighs like twice the load */
static const double WAITING_EFFECT = 0.9;   /* of its calls' trouble on its own answers */
static const double SLOW_CALL_FAILS = 0.02; /* by a time-out */
static const double CALM_TRUST = 0.8;       /* that a caller which looks calm is so */
/* That a callee which shows nothing harms only one of the replicas that call it. */
static const double ONE_REPLICA_ONLY = 0.1;

/* A group's node reaches the SLO's component with this chance, and about this many others. */
static const double GROUP_EFFECT = 0.8;
static const double GROUP_REACH = 2.5;

static const char *const AFFECTED_NAMES[] = {"slow", "failing"};
static const char *const SEEMS_NAMES[] = {"seems slow", "seems failing"};
static const char *const WAITING_NAMES[] = {"calls slow", "calls failing"};

typedef struct {
    Draft *draft;
    const Situation *situation;
    const CallGraph *graph;
    const Impacts *impacts;
    CauseNodes *nodes;
    NodeId unplaced[SYMPTOM_KIND_COUNT]; /* the group that the topology leaves out */
} Builder;

static bool is_subject(const Builder *builder, size_t c) {
    return builder->situation->objective && builder->situation->subject == c;
}

/* Nothing suggests that the component has this symptom, and a measurement says that it has not. */
static bool is_calm(const Builder *builder, size_t c, SymptomKind kind) {
    const Reading *readings = builder->situation->readings->of[c];
    Signal symptom = kind == SYMPTOM_LATENCY ? SIGNAL_LATENCY : SIGNAL_ERRORS;
    Signal other = kind == SYMPTOM_LATENCY ? SIGNAL_ERRORS : SIGNAL_LATENCY;
    bool calm = readings[symptom].measured || builder->impacts[c].requests == 0;
    for (Signal signal = 0; signal < SIGNAL_COUNT; signal++) {
        calm &= signal == other || readings[signal].score < SCORE_NOTABLE;
    }
    return calm && !(is_subject(builder, c) && builder->situation->broke == 1);
}

/* The callees outside its own cycle. An SLO's component that the topology leaves out watches from
 * outside, as a client does, and calls every entry; but a host's resource waits for nobody. */
static GArray *callees_of(const Builder *builder, size_t c) {
    const CallGraph *graph = builder->graph;
    const Component *component = &graph->components[c];
    GArray *callees = g_array_new(false, false, sizeof(size_t));
    for (size_t i = 0; i < component->callees.count; i++) {
        if (graph->components[component->callees.items[i]].cycle != component->cycle) {
            g_array_append_val(callees, component->callees.items[i]);
        }
    }
    bool is_client =
        is_subject(builder, c) && !component_is_placed(component) &&
        !(component->tenants.count > 0 && builder->situation->objective->role == ROLE_RESOURCE);
    for (size_t entry = 0; is_client && entry < graph->count; entry++) {
        if (component_is_placed(&graph->components[entry]) && call_graph_is_entry(graph, entry)) {
            g_array_append_val(callees, entry);
        }
    }
    return callees;
}

/* A noisy-OR that is false factorises over its causes. So where both ends of a call are calm, it
 * becomes a finding about the callee alone, and the graph stays sparse enough for exact inference.
 */
static NodeId waiting_add(Builder *builder, size_t c, SymptomKind kind) {
    const Component *component = &builder->graph->components[c];
    g_autoptr(GArray) callees = callees_of(builder, c);
    bool alone = callees->len > 0 && builder->impacts[c].of[kind].added > 0 &&
                 replica_alone(builder->situation->input, builder->situation->readings, c);
    for (size_t i = 0; i < callees->len; i++) {
        size_t callee = g_array_index(callees, size_t, i);
        Cause call = {builder->nodes->components[callee].seems[kind],
                      transmission(&builder->impacts[callee], &builder->impacts[c], kind)};
        call.strength *=
            alone && builder->impacts[callee].of[kind].added == 0 ? ONE_REPLICA_ONLY : 1;
        if (is_calm(builder, c, kind) && is_calm(builder, callee, kind)) {
            draft_rule_out(builder->draft, call.parent, CALM_TRUST * call.strength);
        } else {
            draft_cause(builder->draft, call.parent, call.strength);
        }
    }
    if (is_subject(builder, c) && component_is_placed(component)) {
        draft_cause(builder->draft, builder->unplaced[kind], GROUP_EFFECT);
    }
    return draft_effect(builder->draft, component->name, WAITING_NAMES[kind], 0);
}

/* Leaves out what reaches the component from its own group. */
static void affected_add(Builder *builder, size_t c, SymptomKind kind) {
    Draft *draft = builder->draft;
    ComponentNodes *nodes = &builder->nodes->components[c];
    nodes->waiting[kind] = waiting_add(builder, c, kind);
    draft_cause(draft, nodes->waiting[kind], WAITING_EFFECT);
    if (kind == SYMPTOM_ERRORS) {
        draft_cause(draft, nodes->waiting[SYMPTOM_LATENCY], SLOW_CALL_FAILS);
    }
    for (Part part = 0; part < PART_COUNT; part++) {
        draft_cause(draft, nodes->origins[part], OWN_EFFECT[part][kind]);
    }
    hosts_affect(draft, builder->nodes->hosts, c, kind);
    draft_cause(draft, nodes->flooded, OVERLOAD_EFFECT[kind]);
    double rise = 1 - 1 / builder->situation->input->load.ratio;
    rise = builder->nodes->remix == NO_NODE ? rise : MAX(rise, REMIX_AS_RISE);
    draft_cause(draft, builder->nodes->overload, OVERLOAD_EFFECT[kind] * rise);
    nodes->affected[kind] =
        draft_effect(draft, builder->graph->components[c].name, AFFECTED_NAMES[kind], 0);
}

static NodeId either(Builder *builder, size_t c, const char *what, NodeId sure, NodeId other,
                     double strength) {
    draft_cause(builder->draft, sure, 1);
    draft_cause(builder->draft, other, strength);
    return draft_effect(builder->draft, builder->graph->components[c].name, what, 0);
}

/* Any member that is not calm may call any other. Returns the node through which they do. */
static NodeId group_join(Builder *builder, IndexList members, SymptomKind kind) {
    const Situation *situation = builder->situation;
    for (size_t i = 0; i < members.count; i++) {
        size_t c = members.items[i];
        double share =
            situation->objective
                ? transmission(&builder->impacts[c], &builder->impacts[situation->subject], kind)
                : 1;
        bool is_host = builder->graph->components[c].tenants.count > 0; /* nothing calls it */
        if (!is_subject(builder, c) && !is_calm(builder, c, kind) && !is_host) {
            draft_cause(builder->draft, builder->nodes->components[c].affected[kind], share);
        }
    }
    NodeId group = draft_effect(builder->draft, "group", AFFECTED_NAMES[kind], 0);
    double reach = MIN(GROUP_EFFECT / 2, GROUP_REACH / (double)members.count);
    for (size_t i = 0; i < members.count && members.count > 1; i++) {
        size_t c = members.items[i];
        ComponentNodes *nodes = &builder->nodes->components[c];
        double strength = is_subject(builder, c)      ? GROUP_EFFECT
                          : is_calm(builder, c, kind) ? 0
                                                      : reach;
        nodes->waiting[kind] =
            either(builder, c, WAITING_NAMES[kind], nodes->waiting[kind], group, strength);
        nodes->affected[kind] =
            either(builder, c, AFFECTED_NAMES[kind], nodes->affected[kind], group, strength);
    }
    return group;
}

static void group_add(Builder *builder, IndexList members, NodeId joints[SYMPTOM_KIND_COUNT]) {
    for (SymptomKind kind = 0; kind < SYMPTOM_KIND_COUNT; kind++) {
        for (size_t i = 0; i < members.count; i++) {
            affected_add(builder, members.items[i], kind);
        }
    }
    for (SymptomKind kind = 0; kind < SYMPTOM_KIND_COUNT && joints; kind++) {
        joints[kind] = group_join(builder, members, kind);
    }
}

static void seems_add(Builder *builder, size_t c) {
    ComponentNodes *nodes = &builder->nodes->components[c];
    for (SymptomKind kind = 0; kind < SYMPTOM_KIND_COUNT; kind++) {
        nodes->seems[kind] = either(builder, c, SEEMS_NAMES[kind], nodes->affected[kind],
                                    nodes->origins[PART_NETWORK], NETWORK_EFFECT[kind]);
    }
}

static void placed_add(Builder *builder) {
    const CallGraph *graph = builder->graph;
    g_autofree size_t *members = g_new(size_t, graph->count);
    size_t count = 0;
    for (size_t c = 0; c < graph->count; c++) {
        if (component_is_placed(&graph->components[c])) {
            members[count++] = c;
        }
        if (c + 1 == graph->count || graph->components[c + 1].cycle != graph->components[c].cycle) {
            NodeId joints[SYMPTOM_KIND_COUNT];
            group_add(builder, (IndexList){members, count}, count > 1 ? joints : NULL);
            while (count > 0) {
                seems_add(builder, members[--count]);
            }
        }
    }
}

static void unplaced_add(Builder *builder) {
    g_autofree size_t *members = g_new(size_t, builder->graph->count);
    size_t count = 0;
    for (size_t c = 0; c < builder->graph->count; c++) {
        if (!component_is_placed(&builder->graph->components[c])) {
            members[count++] = c;
        }
    }
    group_add(builder, (IndexList){members, count}, builder->unplaced);
}

void spread_draft(Draft *draft, const Situation *situation, CauseNodes *nodes) {
    const CallGraph *graph = situation->input->graph;
    g_autofree Impacts *measured = situation->impacts ? NULL : impacts_measure(situation->input);
    const Impacts *impacts = situation->impacts ? situation->impacts : measured;
    Builder builder = {draft, situation, graph, impacts, nodes, {NO_NODE, NO_NODE}};
    /* The SLO's component depends on the other side, whichever side it is on. */
    if (situation->objective && component_is_placed(&graph->components[situation->subject])) {
        unplaced_add(&builder);
        placed_add(&builder);
    } else {
        placed_add(&builder);
        unplaced_add(&builder);
    }
}
