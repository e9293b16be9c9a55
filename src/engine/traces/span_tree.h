/* engine/traces/span_tree.h: one trace's spans, each once, and linked to their parents. */
#pragma once

#include "engine/traces/span_catalog.h"
#include "engine/traces/trace_set.h"

#define NO_SPAN UINT32_MAX

typedef struct {
    const Span *span;
    const char *service;
    uint32_t parent; /* an earlier node; NO_SPAN for a root, or if the parent is missing */
    uint32_t child_count;
    uint32_t request_count; /* of its children */
    uint32_t answer;        /* the longest of those; or NO_SPAN */
    uint16_t depth;
    bool failed;     /* by any of its copies */
    bool is_request; /* the first span of a service's work for a caller */
} SpanNode;

/* A workspace. Start with all zeros. */
typedef struct {
    SpanNode *nodes; /* parents come before their children */
    size_t count;
    bool
        is_cut; /* spans past LIMIT_TRACE_SPANS or LIMIT_TRACE_DEPTH, or in a cycle, are left out */

    struct SpanLink *links;
    uint32_t *slots;
    size_t capacity;
} SpanTree;

void span_tree_clear(SpanTree *tree);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SpanTree, span_tree_clear)

/* O(spans). The tree borrows them. */
void span_tree_build(SpanTree *tree, TraceSpans trace, const Operation *operations);

/* Whether its parent is named, but missing. */
static inline bool span_node_is_orphan(const SpanNode *node) {
    return node->parent == NO_SPAN && node->span->parent != 0;
}
