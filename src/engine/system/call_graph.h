/* engine/system/call_graph.h: the components, numbered, with their series and the calls between
 * them. */
#pragma once

#include "engine/system/observations.h"

typedef struct {
    const size_t *items;
    size_t count;
} IndexList;

typedef struct {
    const char *name; /* interned */
    IndexList series;
    IndexList callers;
    IndexList callees;
    IndexList hosts;   /* the machines that it runs on, and shares */
    IndexList tenants; /* of a machine */
    /* Components that call each other in a circle share this number, and are numbered in a row. */
    size_t cycle;
} Component;

/* Whether the topology mentions it. */
static inline bool component_is_placed(const Component *component) {
    return component->callers.count > 0 || component->callees.count > 0;
}

/* Every component that has a series or is named in a call or a placement. Callees come before their
 * callers, except within a cycle. The order of the inputs' columns and rows does not matter. */
typedef struct {
    Component *components;
    size_t count;
    size_t *component_of; /* per series */
    size_t call_count;
    size_t *storage; /* of the lists */
} CallGraph;

/* With the calls of both. `topology` may be NULL. */
CallGraph *call_graph_new(const Observations *observations, const Topology *topology);
void call_graph_free(CallGraph *graph);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CallGraph, call_graph_free)

/* Whether nothing outside its own cycle calls the component. */
bool call_graph_is_entry(const CallGraph *graph, size_t component);

/* By its name or, failing that, the same in another letter case. */
bool call_graph_find(const CallGraph *graph, const char *name, size_t *component);
