#include "engine/belief/draft.h"

Draft draft_new(void) {
    return (Draft){network_new(), g_array_new(false, false, sizeof(Finding)),
                   g_array_new(false, false, sizeof(Cause))};
}

void draft_clear(Draft *draft) {
    g_clear_pointer(&draft->network, network_free);
    g_clear_pointer(&draft->findings, g_array_unref);
    g_clear_pointer(&draft->causes, g_array_unref);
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
