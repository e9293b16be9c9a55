/* Cycles are the strongly connected components, by Kosaraju's two searches, without recursion
 * since a chain of calls can be long. O(S + (C + E) log(C + E)) for S series, C components and
 * E calls. */
#include "engine/system/call_graph.h"

#include <stdlib.h>

#include "base/array.h"
#include "base/names.h"
#include "base/text.h"
#include "engine/series/loose_name.h"

typedef struct {
    size_t from;
    size_t to;
} Edge;

static int edge_compare(const void *a, const void *b) {
    const Edge *x = a;
    const Edge *y = b;
    return x->from != y->from ? (x->from > y->from) - (x->from < y->from)
                              : (x->to > y->to) - (x->to < y->to);
}

static void names_add(GHashTable *names, const Topology *topology) {
    for (const char *const *name = topology_components(topology); *name; name++) {
        g_hash_table_add(names, (char *)name_intern(*name));
    }
}

/* A component's series mostly come together, and need only one look-up. */
static bool starts_run(const Observations *observations, size_t series) {
    const Meaning *meanings = observations->meanings;
    return series == 0 || meanings[series].component != meanings[series - 1].component;
}

static GPtrArray *names_sorted(const Observations *observations, const Topology *calls,
                               const Topology *tenancies) {
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (size_t series = 0; series < frame_series_count(observations->frame); series++) {
        if (starts_run(observations, series)) {
            g_hash_table_add(seen, (char *)observations->meanings[series].component);
        }
    }
    names_add(seen, calls);
    names_add(seen, tenancies);
    return array_of_sorted_keys(seen, text_compare);
}

/* Gives each component the list at `offset` in it: the `to` of the edges from it. */
static void lists_fill(CallGraph *graph, size_t offset, const Edge *edges, size_t count,
                       size_t *storage) {
    for (size_t i = 0; i < count; i++) {
        G_STRUCT_MEMBER(IndexList, &graph->components[edges[i].from], offset).count++;
    }
    g_autofree size_t *next = g_new(size_t, graph->count + 1);
    next[0] = 0;
    for (size_t c = 0; c < graph->count; c++) {
        IndexList *list = &G_STRUCT_MEMBER(IndexList, &graph->components[c], offset);
        list->items = storage + next[c];
        next[c + 1] = next[c] + list->count;
    }
    for (size_t i = 0; i < count; i++) {
        storage[next[edges[i].from]++] = edges[i].to;
    }
}

/* Fills the lists at `forward` and at `backward`, and returns the storage that is left. */
static size_t *links_fill(CallGraph *graph, const Topology *links, GHashTable *index,
                          size_t forward, size_t backward, size_t *storage) {
    size_t count = topology_call_count(links);
    g_autofree Edge *edges = g_new(Edge, count + 1);
    for (size_t i = 0; i < count; i++) {
        Call call = topology_call(links, i);
        edges[i].from = GPOINTER_TO_SIZE(g_hash_table_lookup(index, name_intern(call.caller)));
        edges[i].to = GPOINTER_TO_SIZE(g_hash_table_lookup(index, name_intern(call.callee)));
    }
    qsort(edges, count, sizeof *edges, edge_compare);
    lists_fill(graph, forward, edges, count, storage);
    for (size_t i = 0; i < count; i++) {
        edges[i] = (Edge){edges[i].to, edges[i].from};
    }
    lists_fill(graph, backward, edges, count, storage + count);
    return storage + 2 * count;
}

/* Of the first `series_count` series. In `tenancies`, a component "calls" its hosts. */
static CallGraph *graph_build(const Observations *observations, size_t series_count,
                              const Topology *calls, const Topology *tenancies,
                              const GPtrArray *names) {
    size_t link_count = topology_call_count(calls) + topology_call_count(tenancies);
    CallGraph *graph = g_new0(CallGraph, 1);
    *graph = (CallGraph){.components = g_new0(Component, names->len),
                         .count = names->len,
                         .component_of = g_new(size_t, series_count),
                         .call_count = topology_call_count(calls),
                         .storage = g_new(size_t, series_count + 2 * link_count + 1)};
    g_autoptr(GHashTable) index = g_hash_table_new(NULL, NULL);
    for (size_t c = 0; c < graph->count; c++) {
        graph->components[c].name = names->pdata[c];
        g_hash_table_insert(index, names->pdata[c], GSIZE_TO_POINTER(c));
    }
    g_autofree Edge *edges = g_new(Edge, series_count + 1);
    void *owner = NULL;
    for (size_t series = 0; series < series_count; series++) {
        if (starts_run(observations, series)) {
            owner = g_hash_table_lookup(index, observations->meanings[series].component);
        }
        graph->component_of[series] = GPOINTER_TO_SIZE(owner);
        edges[series] = (Edge){GPOINTER_TO_SIZE(owner), series};
    }
    lists_fill(graph, offsetof(Component, series), edges, series_count, graph->storage);
    size_t *storage = links_fill(graph, calls, index, offsetof(Component, callees),
                                 offsetof(Component, callers), graph->storage + series_count);
    links_fill(graph, tenancies, index, offsetof(Component, hosts), offsetof(Component, tenants),
               storage);
    return graph;
}

/* Depth first from `start` through components not yet `seen`, along the list at `offset`.
 * Appends each to `finished` once all that it leads to is. */
static void search(const CallGraph *graph, size_t start, size_t offset, bool *seen,
                   GArray *finished) {
    if (seen[start]) {
        return;
    }
    g_autoptr(GArray) path = g_array_new(false, false, sizeof(Edge)); /* component, next item */
    g_array_append_vals(path, &(Edge){start, 0}, 1);
    seen[start] = true;
    while (path->len > 0) {
        Edge *top = &g_array_index(path, Edge, path->len - 1);
        IndexList next = G_STRUCT_MEMBER(IndexList, &graph->components[top->from], offset);
        if (top->to == next.count) {
            g_array_append_val(finished, top->from);
            g_array_set_size(path, path->len - 1);
        } else if (!seen[next.items[top->to++]]) {
            Edge step = {next.items[top->to - 1], 0};
            seen[step.from] = true;
            g_array_append_val(path, step);
        }
    }
}

/* `spellings` maps a loose key to the first interned name that had it. */
static const char *respelled(GHashTable *measured, GHashTable *spellings, const char *typed) {
    const char *name = name_intern(typed);
    char *key = loose_name_key(name, strlen(name));
    const char *first = g_hash_table_lookup(spellings, key);
    g_hash_table_insert(spellings, key, (char *)(first ? first : name));
    return first && !g_hash_table_contains(measured, name) ? first : name;
}

/* A name that was typed in another case or spacing is the component that has series, or else the
 * topology's first of that name. */
static void calls_add_respelled(Topology *calls, const Topology *topology,
                                const Observations *observations) {
    if (!topology) {
        return;
    }
    g_autoptr(GHashTable) measured = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) spellings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t series = 0; series < frame_series_count(observations->frame); series++) {
        const char *component = observations->meanings[series].component;
        if (starts_run(observations, series) && g_hash_table_add(measured, (char *)component)) {
            respelled(measured, spellings, component);
        }
    }
    for (const char *const *name = topology_components(topology); *name; name++) {
        const char *meant = respelled(measured, spellings, *name);
        topology_add_call(calls, meant, meant);
    }
    for (size_t i = 0; i < topology_call_count(topology); i++) {
        Call call = topology_call(topology, i);
        topology_add_call(calls, respelled(measured, spellings, call.caller),
                          respelled(measured, spellings, call.callee));
    }
}

CallGraph *call_graph_new(const Observations *observations, const Topology *topology) {
    g_autoptr(Topology) calls = topology_new();
    calls_add_respelled(calls, topology, observations);
    topology_add_all(calls, observations->calls);
    g_autoptr(Topology) tenancies = topology_new();
    for (guint i = 0; i < observations->placements->len; i++) {
        const Placement *placement = &g_array_index(observations->placements, Placement, i);
        topology_add_call(tenancies, placement->component, placement->host);
    }
    g_autoptr(GPtrArray) names = names_sorted(observations, calls, tenancies);
    g_autoptr(CallGraph) by_name = graph_build(observations, 0, calls, tenancies, names);
    size_t count = by_name->count;
    g_autofree bool *seen = g_new0(bool, 2 * count);
    g_autoptr(GArray) upward = g_array_new(false, false, sizeof(size_t));
    for (size_t c = 0; c < count; c++) {
        search(by_name, c, offsetof(Component, callers), seen, upward);
    }
    g_autoptr(GArray) order = g_array_new(false, false, sizeof(size_t));
    g_autofree size_t *cycles = g_new0(size_t, count);
    for (size_t i = count; i-- > 0;) {
        size_t first = order->len;
        search(by_name, g_array_index(upward, size_t, i), offsetof(Component, callees),
               seen + count, order);
        for (size_t c = first; c < order->len; c++) {
            cycles[c] = first;
            names->pdata[c] = (char *)by_name->components[g_array_index(order, size_t, c)].name;
        }
    }
    CallGraph *graph =
        graph_build(observations, frame_series_count(observations->frame), calls, tenancies, names);
    for (size_t c = 0; c < count; c++) {
        graph->components[c].cycle = cycles[c];
    }
    return graph;
}

void call_graph_free(CallGraph *graph) {
    if (graph) {
        g_free(graph->components);
        g_free(graph->component_of);
        g_free(graph->storage);
        g_free(graph);
    }
}

bool call_graph_is_entry(const CallGraph *graph, size_t component) {
    const Component *callee = &graph->components[component];
    for (size_t i = 0; i < callee->callers.count; i++) {
        if (graph->components[callee->callers.items[i]].cycle != callee->cycle) {
            return false;
        }
    }
    return true;
}

bool call_graph_find(const CallGraph *graph, const char *name, size_t *component) {
    bool found = false;
    for (size_t c = 0; c < graph->count; c++) {
        const char *other = graph->components[c].name;
        if (found ? strcmp(other, name) == 0 : g_ascii_strcasecmp(other, name) == 0) {
            *component = c;
            found = true;
        }
    }
    return found;
}
