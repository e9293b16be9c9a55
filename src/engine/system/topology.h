/* engine/system/topology.h: which component calls which. */
#pragma once

#include <glib.h>

typedef struct {
    const char *caller;
    const char *callee;
} Call;

typedef struct Topology Topology;

Topology *topology_new(void);
void topology_free(Topology *topology);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Topology, topology_free)

/* Copies the names. A repeated call, and a component's call to itself, add no call. */
void topology_add_call(Topology *topology, const char *caller, const char *callee);

/* Its names and its calls. `more` may be NULL. */
void topology_add_all(Topology *topology, const Topology *more);

size_t topology_call_count(const Topology *topology);
Call topology_call(const Topology *topology, size_t index);

/* Every name, in order of first mention; NULL-terminated. Valid until the next call is added. */
const char *const *topology_components(const Topology *topology);
