#include "engine/diagnosis/expert_query.h"

#include <math.h>

#include "engine/belief/expert_network.h"
#include "engine/diagnosis/expert_gaps.h"
#include "engine/diagnosis/expert_sensors.h"
#include "engine/diagnosis/verdict.h"

/* Its series need not be ones that count as load. */
static bool mix_sensor_fired(const NetworkSpec *network_spec, const GArray *confidences) {
    bool fired = false;
    for (size_t i = 0; i < probabilities_likely(confidences); i++) {
        const char *name = g_array_index(confidences, NamedProbability, i).name;
        fired |= network_spec_find(network_spec, name, NULL)->sensor.kind == SENSOR_LOAD_MIX;
    }
    return fired;
}

typedef struct {
    const ExpertNetwork *network;
    const SensorResults *sensed;
    double unaccounted; /* that the SLO broke, and neither a tier nor a change accounts for it */
    double likeliest[ELEMENT_SENSOR]; /* per kind */
} NetworkQuery;

static double unaccounted_for(const ExpertNetwork *network, const SensorResults *sensed) {
    double unaccounted = sensed_outcome(sensed) == SLO_BROKE;
    for (size_t i = 0; i < network->network_spec->elements->len; i++) {
        const Element *element = network_spec_element(network->network_spec, i);
        if (element->kind == ELEMENT_ENVIRONMENT) {
            unaccounted = fmin(unaccounted, 1 - expert_network_belief(network, element->tier) -
                                                expert_network_accounts_for(network, element));
        }
    }
    return fmax(unaccounted, 0);
}

/* Most changes do no harm. One is to blame as far as it accounts for a sensor that fired, or for a
 * broken SLO that nothing else does. These go together, so the least of them counts, not their
 * product. */
static double change_harm(const NetworkQuery *query, const Element *environment) {
    const ExpertNetwork *network = query->network;
    double blame = fmax(query->unaccounted, expert_network_accounts_for(network, environment));
    return fmin(expert_network_belief(network, environment), blame) *
           (1 - expert_network_belief(network, network_spec_element(network->network_spec, 0)));
}

static double belief_in(const NetworkQuery *query, const Element *element) {
    return element->kind == ELEMENT_ENVIRONMENT ? change_harm(query, element)
                                                : expert_network_belief(query->network, element);
}

static Suspect suspect_of(const NetworkQuery *query, const Element *tier, OriginBelief *belief) {
    const NetworkSpec *network_spec = query->network->network_spec;
    Suspect suspect = {.component = g_strdup(tier->name), .parts = probabilities_new()};
    belief->faulty = belief_in(query, tier);
    for (size_t i = 0; i < network_spec->elements->len; i++) {
        const Element *element = network_spec_element(network_spec, i);
        if (element->tier != tier || !element->part) {
            continue;
        }
        double probability = belief_in(query, element);
        Part part = part_named(element->part);
        if (element->kind == ELEMENT_ENVIRONMENT) {
            belief->environment = probability;
        } else if (part != PART_COUNT) {
            belief->parts[part] = probability;
        }
        if (element->kind == ELEMENT_COMPONENT) {
            probabilities_add(suspect.parts, element->part, probability);
        }
    }
    probabilities_sort(suspect.parts);
    suspect.probability = fmin(1, belief->faulty + belief->environment);
    if (probabilities_likely(suspect.parts) > 0) {
        suspect.part = g_array_index(suspect.parts, NamedProbability, 0).name;
    }
    return suspect;
}

static int suspect_compare(const void *a, const void *b) {
    double x = ((const Suspect *)a)->probability;
    double y = ((const Suspect *)b)->probability;
    return (x < y) - (x > y);
}

static void elements_query(NetworkQuery *query, Beliefs *beliefs, Diagnosis *diagnosis) {
    const NetworkSpec *network_spec = query->network->network_spec;
    for (size_t i = 0; i < network_spec->elements->len; i++) {
        const Element *element = network_spec_element(network_spec, i);
        if (element->kind == ELEMENT_SENSOR) {
            continue;
        }
        double probability = belief_in(query, element);
        query->likeliest[element->kind] = fmax(query->likeliest[element->kind], probability);
        if (element->kind == ELEMENT_PROBLEM) {
            probabilities_add(diagnosis->problems, element->name, probability);
        } else if (element->kind == ELEMENT_TIER) {
            OriginBelief belief = {0};
            Suspect suspect = suspect_of(query, element, &belief);
            g_array_append_val(diagnosis->suspects, suspect);
            size_t c = 0;
            if (call_graph_find(query->sensed->input->graph, element->name, &c)) {
                beliefs->origins[c] = belief;
            }
        }
    }
    probabilities_sort(diagnosis->problems);
    g_array_sort(diagnosis->suspects, suspect_compare);
}

/* If no input and no tier is likely, single sensors may fire as they please. */
static void verdicts_weigh(const NetworkQuery *query, double probabilities[VERDICT_COUNT]) {
    const double *likeliest = query->likeliest;
    double fault = fmax(likeliest[ELEMENT_TIER], likeliest[ELEMENT_PROBLEM]);
    double input = fmax(likeliest[ELEMENT_WORKLOAD], likeliest[ELEMENT_ENVIRONMENT]);
    bool broke = sensed_outcome(query->sensed) == SLO_BROKE;
    probabilities[VERDICT_FAULT] = fault;
    probabilities[VERDICT_WORKLOAD] = likeliest[ELEMENT_WORKLOAD];
    probabilities[VERDICT_ENVIRONMENT] = likeliest[ELEMENT_ENVIRONMENT];
    probabilities[broke ? VERDICT_UNEXPLAINED : VERDICT_NONE] = 1 - fmax(fault, input);
}

bool expert_query(const NetworkSpec *network_spec, const GArray *labelled_examples,
                  const SensorResults *sensed, Beliefs *beliefs, Diagnosis *diagnosis,
                  Notices *notices, GError **error) {
    GArray *confidences = diagnosis->confidences.sensors;
    expert_sensors_read(network_spec, sensed, confidences);
    g_auto(ExpertNetwork) network = expert_network_train(network_spec, labelled_examples);
    expert_network_observe(&network, confidences);
    if (!chart_infer(network.chart, error)) {
        return false;
    }
    NetworkQuery query = {&network, sensed, unaccounted_for(&network, sensed), {0}};
    *beliefs = (Beliefs){.origins = g_new0(OriginBelief, sensed->input->graph->count)};
    elements_query(&query, beliefs, diagnosis);
    beliefs->workload = query.likeliest[ELEMENT_WORKLOAD];
    double probabilities[VERDICT_COUNT] = {0};
    verdicts_weigh(&query, probabilities);
    verdict_reach(probabilities, sensed->readings->table, diagnosis);
    if (beliefs->workload >= PROBABILITY_LIKELY &&
        (diagnosis->load == LOAD_NORMAL || diagnosis->load == LOAD_UNMEASURED) &&
        mix_sensor_fired(network_spec, confidences)) {
        diagnosis->load = LOAD_MIX;
    }
    expert_gaps_warn(network_spec, sensed, diagnosis, notices);
    diagnosis->trained = network.chart->labelled_example_count > 0;
    return true;
}
