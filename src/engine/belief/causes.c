/* What can set trouble off: an origin per part of each component, a known problem, a change of
 * load, and a flood of calls. The chances here and in spread.c and effects.c were set by judgement,
 * and then adjusted on the recordings of docs/benchmarks.md. Linear in components and calls. */
#include "engine/belief/causes.h"

#include <math.h>

#include "engine/belief/environment.h"
#include "engine/belief/hosts.h"

/* The number of faults expected in any window; and the chance that someone asks about a window
 * without one. So one fault is about as likely as none, but a second needs evidence of its own. */
static const double EXPECTED_FAULTS = 0.07;
static const double ASKED_IN_VAIN = 0.05;
static const double UNWATCHED_WEIGHT = 0.2; /* what nobody measures is seldom what breaks */
static const double CODE_WEIGHT = 2;        /* against 1 for each other part */

static const double WORKLOAD_PRIOR = 0.03;
/* A load with a lower score is ruled out, or it would be the cheapest way to explain many things.
 */
static const double STEADY_LOAD = 2;

/* The chance of each cause of a surge in one component's requests. */
static const double CODE_FLOODS = 0.3; /* a caller's retries, or its query in a loop */
static const double CODE_FLOODS_ITSELF = 0.1;
static const double FLOOD_SPREADS = 0.7;
static const double FLOOD_LEAK = 0.002;

/* A known problem, and how its similarity reads when it is and is not the one at hand. */
static const double PRECEDENT_WEIGHT = 2;    /* its prior, in those of a new fault there */
static const double PRECEDENT_EFFECT = 0.25; /* on each part, since a label names none */
static const double SIMILARITY_IF_OTHER = 0.3;
static const double SIMILARITY_IF_SAME = 0.6;
static const double SIMILARITY_DEVIATION = 0.11;

void cause_nodes_clear(CauseNodes *nodes) {
    g_clear_pointer(&nodes->components, g_free);
    g_clear_pointer(&nodes->hosts, hosts_free);
}

static bool is_watched(const Reading readings[SIGNAL_COUNT]) {
    bool watched = false;
    for (Signal signal = 0; signal < SIGNAL_COUNT; signal++) {
        watched |= readings[signal].measured && signal != SIGNAL_SURGE && signal != SIGNAL_LULL;
    }
    return watched;
}

static NodeId precedent_add(Draft *draft, const Situation *situation, size_t c) {
    double similarity = NAN;
    for (size_t i = 0; i < situation->precedent_count; i++) {
        const Precedent *precedent = &situation->precedents[i];
        similarity = fmax(similarity, precedent->component == c ? precedent->similarity : NAN);
    }
    if (isnan(similarity)) {
        return NO_NODE;
    }
    const char *name = situation->input->graph->components[c].name;
    NodeId known =
        draft_prior(draft, name, "known problem",
                    PRECEDENT_WEIGHT * EXPECTED_FAULTS / (double)situation->input->graph->count);
    Leaf leaf = {
        known, {SIMILARITY_IF_OTHER, SIMILARITY_IF_SAME}, SIMILARITY_DEVIATION, NO_NODE, 0};
    draft_observe(draft, name, "known problem", leaf, similarity);
    return known;
}

static void origins_add(Draft *draft, const Situation *situation, const GArray *suspicions,
                        CauseNodes *all, size_t c) {
    const char *name = situation->input->graph->components[c].name;
    ComponentNodes *nodes = &all->components[c];
    NodeId known = precedent_add(draft, situation, c);
    Environment environment = environment_draft(draft, suspicions, situation->input->graph, c);
    nodes->environment = environment.node;
    double each =
        EXPECTED_FAULTS / (double)situation->input->graph->count / (PART_COUNT - 1 + CODE_WEIGHT);
    each *= is_watched(situation->readings->of[c]) ? 1 : UNWATCHED_WEIGHT;
    for (Part part = 0; part < PART_COUNT; part++) {
        double prior = part == PART_CODE ? CODE_WEIGHT * each : each;
        draft_cause(draft, known, PRECEDENT_EFFECT);
        draft_cause(draft, environment.node, environment.effects[part]);
        nodes->origins[part] = draft->causes->len == 0
                                   ? draft_prior(draft, name, part_name(part), prior)
                                   : draft_effect(draft, name, part_name(part), prior);
    }
    draft_cause(draft, known, 1);
    for (Part part = 0; part < PART_COUNT; part++) {
        draft_cause(draft, nodes->origins[part], 1);
    }
    nodes->faulty = draft_effect(draft, name, "faulty", 0);
}

/* Only where a surge was seen. Callers come first. */
static void flooded_add(Draft *draft, const Situation *situation, CauseNodes *all, size_t c) {
    const Component *component = &situation->input->graph->components[c];
    ComponentNodes *nodes = all->components;
    nodes[c].flooded = NO_NODE;
    if (situation->readings->of[c][SIGNAL_SURGE].beyond_load < SCORE_NOTABLE) {
        return;
    }
    for (size_t i = 0; i < component->callers.count; i++) {
        size_t caller = component->callers.items[i];
        draft_cause(draft, nodes[caller].origins[PART_CODE], CODE_FLOODS);
        draft_cause(draft, caller > c ? nodes[caller].flooded : NO_NODE, FLOOD_SPREADS);
    }
    draft_cause(draft, nodes[c].origins[PART_CODE], CODE_FLOODS_ITSELF);
    draft_cause(draft, all->overload, CODE_FLOODS);
    nodes[c].flooded = draft_effect(draft, component->name, "flooded", FLOOD_LEAK);
}

static void asked_add(Draft *draft, const Situation *situation, CauseNodes *all) {
    if (situation->broke != 1 && situation->readings->evidence->len == 0) {
        return; /* a fault that shows nowhere is not why anyone asked */
    }
    for (size_t c = 0; c < situation->input->graph->count; c++) {
        draft_cause(draft, all->components[c].faulty, 1);
    }
    draft_cause(draft, all->workload, 1);
    draft_find(draft, draft_effect(draft, "window", "asked", ASKED_IN_VAIN), 1);
}

CauseNodes causes_draft(Draft *draft, const Situation *situation) {
    const SensorInput *input = situation->input;
    CauseNodes nodes = {g_new(ComponentNodes, input->graph->count), NO_NODE, NO_NODE, NO_NODE,
                        NULL};
    bool remixed = situation->readings->load_mix >= SCORE_NOTABLE;
    if (fabs(input->load.score) >= STEADY_LOAD || remixed) {
        nodes.workload = draft_prior(draft, "workload", "changed", WORKLOAD_PRIOR);
        nodes.overload = input->load.ratio > 1 || remixed ? nodes.workload : NO_NODE;
        nodes.remix = remixed ? nodes.workload : NO_NODE;
    }
    g_autoptr(GArray) suspicions = suspicions_find(input);
    for (size_t c = 0; c < input->graph->count; c++) {
        origins_add(draft, situation, suspicions, &nodes, c);
    }
    for (size_t c = input->graph->count; c-- > 0;) {
        flooded_add(draft, situation, &nodes, c);
    }
    nodes.hosts = hosts_draft(draft, situation, &nodes);
    asked_add(draft, situation, &nodes);
    return nodes;
}
