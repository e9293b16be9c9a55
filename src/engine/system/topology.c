#include "engine/system/topology.h"

#include <stdbool.h>

struct Topology {
    GPtrArray *names;  /* owns the text; NULL-terminated */
    GHashTable *named; /* the same strings, as a set */
    GPtrArray *calls;  /* Call, whose names are those strings */
    GHashTable *called;
};

static guint call_hash(const void *data) {
    const Call *call = data;
    return g_str_hash(call->caller) * 31 + g_str_hash(call->callee);
}

static gboolean call_equal(const void *a, const void *b) {
    const Call *x = a;
    const Call *y = b;
    return x->caller == y->caller && x->callee == y->callee;
}

Topology *topology_new(void) {
    Topology *topology = g_new0(Topology, 1);
    topology->names = g_ptr_array_new_null_terminated(1, g_free, true);
    topology->named = g_hash_table_new(g_str_hash, g_str_equal);
    topology->calls = g_ptr_array_new_with_free_func(g_free);
    topology->called = g_hash_table_new(call_hash, call_equal);
    return topology;
}

void topology_free(Topology *topology) {
    if (topology) {
        g_hash_table_unref(topology->called);
        g_ptr_array_unref(topology->calls);
        g_hash_table_unref(topology->named);
        g_ptr_array_unref(topology->names);
        g_free(topology);
    }
}

static const char *name_add(Topology *topology, const char *name) {
    char *own = g_hash_table_lookup(topology->named, name);
    if (!own) {
        own = g_strdup(name);
        g_ptr_array_add(topology->names, own);
        g_hash_table_add(topology->named, own);
    }
    return own;
}

void topology_add_call(Topology *topology, const char *caller, const char *callee) {
    Call call = {.caller = name_add(topology, caller)};
    call.callee = name_add(topology, callee);
    if (call.caller != call.callee && !g_hash_table_contains(topology->called, &call)) {
        Call *own = g_memdup2(&call, sizeof call);
        g_ptr_array_add(topology->calls, own);
        g_hash_table_add(topology->called, own);
    }
}

void topology_add_all(Topology *topology, const Topology *more) {
    for (guint i = 0; more && i < more->names->len; i++) {
        name_add(topology, more->names->pdata[i]);
    }
    for (guint i = 0; more && i < more->calls->len; i++) {
        topology_add_call(topology, topology_call(more, i).caller, topology_call(more, i).callee);
    }
}

size_t topology_call_count(const Topology *topology) {
    return topology->calls->len;
}

Call topology_call(const Topology *topology, size_t index) {
    return *(const Call *)g_ptr_array_index(topology->calls, index);
}

const char *const *topology_components(const Topology *topology) {
    return (const char *const *)topology->names->pdata;
}
