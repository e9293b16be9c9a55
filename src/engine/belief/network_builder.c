#include "engine/belief/network_builder.h"

NetworkBuilder network_builder_new(void) {
    return (NetworkBuilder){network_new(), g_array_new(false, false, sizeof(Finding)),
                            g_array_new(false, false, sizeof(OrParent))};
}

void network_builder_clear(NetworkBuilder *builder) {
    g_clear_pointer(&builder->network, network_free);
    g_clear_pointer(&builder->findings, g_array_unref);
    g_clear_pointer(&builder->causes, g_array_unref);
}

void network_builder_cause(NetworkBuilder *builder, NodeId parent, double strength) {
    if (parent != NO_NODE && strength > 0) {
        g_array_append_vals(builder->causes, &(OrParent){parent, strength}, 1);
    }
}

NodeId network_builder_effect(NetworkBuilder *builder, const char *owner, const char *what,
                              double leak) {
    const OrParent *causes = (const OrParent *)(void *)builder->causes->data;
    size_t count = builder->causes->len;
    NodeId node = NO_NODE;
    if (count == 1 && causes[0].strength == 1 && leak == 0) {
        node = causes[0].parent;
    } else if (count > 0 || leak > 0) {
        g_autofree char *name = g_strconcat(owner, "/", what, NULL);
        node = network_add_noisy_or(builder->network, name, causes, count, leak);
    }
    g_array_set_size(builder->causes, 0);
    return node;
}

void network_builder_observe(NetworkBuilder *builder, NodeId node, double value) {
    g_array_append_vals(builder->findings, &(Finding){node, value}, 1);
}
