#include "engine/belief/graph_search.h"

GraphSearch graph_search_make(const SystemView *view) {
    return (GraphSearch){view, g_array_new(false, false, sizeof(size_t)),
                         g_new0(bool, view->count + 1)};
}

void graph_search_clear(GraphSearch *search) {
    g_array_unref(search->reached);
    g_free(search->is_reached);
}

static void component_reach(GraphSearch *search, size_t component) {
    if (!search->is_reached[component]) {
        search->is_reached[component] = true;
        g_array_append_val(search->reached, component);
    }
}

void graph_search_run(GraphSearch *search, size_t start, GraphDirection direction) {
    const SystemView *view = search->view;
    for (guint i = 0; i < search->reached->len; i++) {
        search->is_reached[indexes_at(search->reached, i)] = false;
    }
    g_array_set_size(search->reached, 0);
    component_reach(search, start);
    for (guint at = 0; at < search->reached->len; at++) {
        const ComponentView *component = &view->components[indexes_at(search->reached, at)];
        bool upstream = direction == FOLLOW_CALLERS;
        const GArray *calls = upstream ? component->calls_in : component->calls_out;
        const GArray *hosts = direction == FOLLOW_DEPENDENCIES ? component->hosts : NULL;
        for (size_t i = 0; i < indexes_count(calls); i++) {
            const CallView *call = &view->calls[indexes_at(calls, i)];
            component_reach(search, upstream ? call->caller : call->callee);
        }
        for (size_t i = 0; i < indexes_count(hosts); i++) {
            component_reach(search, indexes_at(hosts, i));
        }
    }
}
