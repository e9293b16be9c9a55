#include "engine/belief/draft.h"

/* A prior counts as this many labelled incidents. */
static const double PRIOR_WEIGHT = 10;

Draft draft_new(void) {
    return (Draft){network_new(), g_array_new(false, false, sizeof(Finding)),
                   g_array_new(false, false, sizeof(Cause))};
}

void draft_clear(Draft *draft) {
    g_clear_pointer(&draft->network, network_free);
    g_clear_pointer(&draft->findings, g_array_unref);
    g_clear_pointer(&draft->causes, g_array_unref);
}

NodeId draft_prior(Draft *draft, const char *owner, const char *what, double probability) {
    g_autofree char *name = g_strconcat(owner, "/", what, NULL);
    Beta prior = {PRIOR_WEIGHT * probability, PRIOR_WEIGHT * (1 - probability)};
    return network_add_table(draft->network, name, NULL, 0, &prior);
}

void draft_cause(Draft *draft, NodeId parent, double strength) {
    if (parent != NO_NODE && strength > 0) {
        g_array_append_vals(draft->causes, &(Cause){parent, strength}, 1);
    }
}

NodeId draft_effect(Draft *draft, const char *owner, const char *what, double leak) {
    const Cause *causes = (const Cause *)(void *)draft->causes->data;
    size_t count = draft->causes->len;
    NodeId node = NO_NODE;
    if (count == 1 && causes[0].strength == 1 && leak == 0) {
        node = causes[0].parent;
    } else if (count > 0 || leak > 0) {
        g_autofree char *name = g_strconcat(owner, "/", what, NULL);
        node = network_add_noisy_or(draft->network, name, causes, count, leak);
    }
    g_array_set_size(draft->causes, 0);
    return node;
}

void draft_find(Draft *draft, NodeId node, double value) {
    g_array_append_vals(draft->findings, &(Finding){node, value}, 1);
}

void draft_rule_out(Draft *draft, NodeId cause, double strength) {
    g_autofree char *name = g_strconcat(network_node(draft->network, cause)->name, "/felt", NULL);
    draft_find(draft, network_add_noisy_or(draft->network, name, &(Cause){cause, strength}, 1, 0),
               0);
}

void draft_observe(Draft *draft, const char *owner, const char *what, Leaf leaf, double value) {
    if (leaf.parent == NO_NODE) {
        return;
    }
    const NodeId parents[] = {leaf.parent, leaf.modifier};
    Gaussian rows[4];
    for (size_t row = 0; row < G_N_ELEMENTS(rows); row++) {
        rows[row] = (Gaussian){leaf.means[row % 2] + (row < 2 ? 0 : leaf.offset), leaf.deviation};
    }
    size_t parent_count = leaf.modifier == NO_NODE || leaf.offset == 0 ? 1 : 2;
    g_autofree char *name = g_strconcat(owner, "/", what, "/sensor", NULL);
    draft_find(draft, network_add_gaussian(draft->network, name, parents, parent_count, rows),
               value);
}
