/* Elements become table nodes and sensors Gaussian leaves, without their pruned arcs. Beside them
 * stand the hidden nodes of engine/belief/fit_disturbance.c, and per tier a finding that its fault
 * lies in one of its components. The paper's network lacks that, so its tiers keep a probability of
 * 0.25 when every sensor is quiet. */
#include "engine/belief/expert_network.h"

#include <math.h>

#include "base/names.h"
#include "engine/belief/fit.h"

/* How much less likely a tier's fault is if it is in none of its components. */
static const double FAULT_ELSEWHERE = 0.05;

static void fit_clear(Fit *fit) {
    for (size_t i = 0; i < fit->network_spec->elements->len; i++) {
        g_free(fit->elements[i].rows);
        g_free(fit->elements[i].gaussians);
    }
    g_free(fit->elements);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Fit, fit_clear)

static Fit fit_all(const NetworkSpec *network_spec, const ElementStates *examples) {
    size_t count = network_spec->elements->len;
    Fit fit = {network_spec, examples, g_new0(ElementFit, count)};
    for (size_t i = 0; i < count; i++) {
        const Element *element = network_spec_element(network_spec, i);
        for (size_t k = 0; k < element->arc_count; k++) {
            fit.elements[i].arcs[k].learned = element->arcs[k].dependency;
            fit.elements[i].kept |= (unsigned)(element->arcs[k].dependency > 0) << k;
        }
        if (element->kind == ELEMENT_SENSOR) {
            fit_sensor(&fit, element);
        }
    }
    fit_disturbances(&fit);
    for (size_t i = 0; i < count; i++) {
        if (network_spec_element(network_spec, i)->kind != ELEMENT_SENSOR) {
            fit_table(&fit, network_spec_element(network_spec, i));
        }
    }
    return fit;
}

/* Fills `parents` with the starts of the kept arcs, and returns how many there are. */
static size_t parents_list(const ExpertNetwork *network, const Element *element, unsigned kept,
                           NodeId *parents) {
    size_t count = 0;
    for (size_t k = 0; k < element->arc_count; k++) {
        if (kept >> k & 1) {
            parents[count++] = network->nodes[element->arcs[k].from->index];
        }
    }
    return count;
}

/* The next state of the kept arcs, in ascending order: that of the engine's rows. */
static unsigned state_after(unsigned state, unsigned kept) {
    return (state - kept) & kept;
}

static NodeId table_add(ExpertNetwork *network, const Element *element, const ElementFit *fit) {
    NodeId parents[MOST_PARENTS];
    size_t count = parents_list(network, element, fit->kept, parents);
    Beta rows[1 << MOST_PARENTS];
    for (unsigned row = 0, state = 0; row < 1U << count; row++) {
        rows[row] = fit->rows[state];
        state = state_after(state, fit->kept);
    }
    return network_add_table(network->chart->builder.network, element->name, parents, count, rows);
}

/* Together with any causes that the builder has already. */
static NodeId disturbed_add(ExpertNetwork *network, const Fit *fit, const Element *element) {
    const ElementFit *own = &fit->elements[element->index];
    NetworkBuilder *builder = &network->chart->builder;
    for (const Disturber *each = own->disturbers; each < own->disturbers + own->disturber_count;
         each++) {
        if (fit->elements[each->to->index].kept >> each->arc & 1) {
            network_builder_cause(builder, network->nodes[disturber_source(each)->index],
                                  each->strength);
        }
    }
    return network_builder_effect(builder, element->name, "disturbed", 0);
}

static NodeId sensor_add(ExpertNetwork *network, const Fit *all, const Element *sensor) {
    const ElementFit *fit = &all->elements[sensor->index];
    NetworkBuilder *builder = &network->chart->builder;
    NodeId parents[MOST_PARENTS + 1];
    size_t count = parents_list(network, sensor, fit->kept, parents);
    for (size_t k = 0; k < sensor->arc_count; k++) {
        network_builder_cause(builder, network->disturbed[sensor->arcs[k].from->index],
                              fit->kept >> k & 1);
    }
    parents[count] = disturbed_add(network, all, sensor);
    Gaussian rows[2 << MOST_PARENTS];
    for (unsigned row = 0, state = 0; row < 1U << count; row++) {
        rows[row] = fit->gaussians[state];
        rows[row | 1U << count] = row == 0 ? fit->disturbed : rows[row];
        state = state_after(state, fit->kept);
    }
    return network_add_gaussian(builder->network, sensor->name, parents,
                                count + (parents[count] != NO_NODE), rows);
}

static bool is_ready(const ExpertNetwork *network, const Element *element) {
    bool ready = network->nodes[element->index] == NO_NODE;
    for (size_t k = 0; k < element->arc_count; k++) {
        ready &= network->nodes[element->arcs[k].from->index] != NO_NODE;
    }
    return ready;
}

/* In passes, since a node's parents must come before it. */
static void elements_add(ExpertNetwork *network, const Fit *fit) {
    size_t count = network->network_spec->elements->len;
    for (size_t added = 1; added > 0;) {
        added = 0;
        for (size_t i = 0; i < count; i++) {
            const Element *element = network_spec_element(network->network_spec, i);
            if (element->kind != ELEMENT_SENSOR && is_ready(network, element)) {
                network->nodes[i] = table_add(network, element, &fit->elements[i]);
                added++;
            }
        }
    }
    for (size_t i = 0; i < count; i++) {
        const Element *element = network_spec_element(network->network_spec, i);
        network->disturbed[i] =
            element->kind == ELEMENT_SENSOR ? NO_NODE : disturbed_add(network, fit, element);
    }
    for (size_t i = 0; i < count; i++) {
        const Element *element = network_spec_element(network->network_spec, i);
        if (element->kind == ELEMENT_SENSOR) {
            network->nodes[i] = sensor_add(network, fit, element);
        }
    }
}

static void tier_locate(ExpertNetwork *network, const Element *tier) {
    NetworkBuilder *builder = &network->chart->builder;
    for (size_t i = 0; i < network->network_spec->elements->len; i++) {
        const Element *element = network_spec_element(network->network_spec, i);
        network_builder_cause(builder, network->nodes[i],
                              element->kind == ELEMENT_COMPONENT && element->tier == tier);
    }
    const NodeId parents[] = {network->nodes[tier->index],
                              network_builder_effect(builder, tier->name, "any/component", 0)};
    const Beta rows[] = {{1, 0}, {FAULT_ELSEWHERE, 1 - FAULT_ELSEWHERE}, {1, 0}, {1, 0}};
    g_autofree char *name = g_strconcat(tier->name, "/fault/located", NULL);
    network_builder_observe(builder, network_add_table(builder->network, name, parents, 2, rows),
                            1);
}

static void chart_describe(ExpertNetwork *network, const Fit *fit) {
    Chart *chart = network->chart;
    for (NodeId node = 0; node < network_node_count(chart->builder.network); node++) {
        ChartNode hidden = {.name = name_intern(network_node(chart->builder.network, node)->name),
                            .kind = ELEMENT_HIDDEN};
        g_array_append_val(chart->nodes, hidden);
    }
    for (size_t i = 0; i < network->network_spec->elements->len; i++) {
        const Element *element = network_spec_element(network->network_spec, i);
        g_array_index(chart->nodes, ChartNode, network->nodes[i]) =
            (ChartNode){.name = element->name,
                        .kind = element->kind,
                        .component = element->tier ? element->tier->name : NULL};
        for (size_t k = 0; k < element->arc_count; k++) {
            const Arc *arc = &element->arcs[k];
            const ArcFit *found = &fit->elements[i].arcs[k];
            bool pruned = !(fit->elements[i].kept >> k & 1);
            ChartArc shown = {.from = network->nodes[arc->from->index],
                              .to = network->nodes[i],
                              .kind = arc->kind,
                              .inverse = arc->inverse,
                              .prior = arc->dependency,
                              .learned = pruned ? 0 : found->learned,
                              .labelled_examples = found->labelled_examples,
                              .pruned = pruned};
            g_array_append_val(chart->arcs, shown);
        }
    }
}

ExpertNetwork expert_network_train(const NetworkSpec *network_spec,
                                   const GArray *labelled_examples) {
    size_t count = network_spec->elements->len;
    ExpertNetwork network = {network_spec, chart_new(), g_new(NodeId, count), g_new(NodeId, count)};
    for (size_t i = 0; i < count; i++) {
        network.nodes[i] = NO_NODE;
    }
    g_auto(ElementStates) examples = examples_from(network_spec, labelled_examples);
    g_auto(Fit) fit = fit_all(network_spec, &examples);
    network.chart->by_expert = true;
    network.chart->labelled_example_count = examples.count;
    elements_add(&network, &fit);
    for (size_t i = 0; i < count; i++) {
        if (network_spec_element(network_spec, i)->kind == ELEMENT_TIER) {
            tier_locate(&network, network_spec_element(network_spec, i));
        }
    }
    chart_describe(&network, &fit);
    return network;
}

void expert_network_clear(ExpertNetwork *network) {
    g_clear_pointer(&network->chart, chart_free);
    g_clear_pointer(&network->nodes, g_free);
    g_clear_pointer(&network->disturbed, g_free);
}

void expert_network_observe(ExpertNetwork *network, const GArray *sensors) {
    size_t count = network->network_spec->elements->len;
    Chart *chart = network->chart;
    g_autofree bool *watched = g_new0(bool, chart->nodes->len);
    for (size_t i = 0; i < count; i++) {
        const Element *sensor = network_spec_element(network->network_spec, i);
        double confidence =
            element_is_live_sensor(sensor) ? probabilities_find(sensors, sensor->name) : NAN;
        if (!isnan(confidence)) {
            chart_observe(chart, network->nodes[i], confidence);
            const Node *leaf = network_node(chart->builder.network, network->nodes[i]);
            for (size_t k = 0; k < leaf->parent_count; k++) {
                watched[leaf->parents[k]] = true;
            }
        }
    }
    for (size_t i = 0; i < count; i++) {
        const Element *element = network_spec_element(network->network_spec, i);
        if (element_is_input(element) && (element->off || !watched[network->nodes[i]])) {
            chart_observe(chart, network->nodes[i], 0);
        }
    }
}

double expert_network_belief(const ExpertNetwork *network, const Element *element) {
    return network->chart->posterior.probability[network->nodes[element->index]];
}

static bool reaches(const Element *input, const Element *element) {
    Disturber disturbers[2 * MOST_PARENTS];
    bool found = false;
    for (size_t d = element_disturbers(element, disturbers); d-- > 0;) {
        found |= disturber_source(&disturbers[d]) == input;
    }
    return found;
}

double expert_network_accounts_for(const ExpertNetwork *network, const Element *input) {
    double most = 0;
    for (size_t i = 0; i < network->network_spec->elements->len; i++) {
        const Element *sensor = network_spec_element(network->network_spec, i);
        if (sensor->kind != ELEMENT_SENSOR ||
            isnan(chart_finding(network->chart, network->nodes[i]))) {
            continue;
        }
        for (size_t k = 0; k < sensor->arc_count; k++) {
            const Element *watched = sensor->arcs[k].from;
            NodeId disturbed = network->disturbed[watched->index];
            if (disturbed != NO_NODE && reaches(input, watched)) {
                const Element *tier = watched->tier ? watched->tier : watched;
                most = fmax(most, fmin(network->chart->posterior.probability[disturbed],
                                       1 - expert_network_belief(network, tier)));
            }
        }
    }
    return most;
}
