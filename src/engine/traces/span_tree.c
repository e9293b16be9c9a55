/* Zipkin, and Jaeger's older clients, give both ends of a call one id. So a span is keyed by its id
 * and by whether it is a server's; the server's half hangs from the client's, and children from the
 * half that is in their own service. */
#include "engine/traces/span_tree.h"

#include "base/limits.h"

typedef struct SpanLink {
    const Span *span;
    uint32_t first_child;
    uint32_t next_sibling;
    uint32_t source; /* of the node that has this index: its link */
    bool failed;
} SpanLink;

typedef struct {
    SpanLink *links;
    uint32_t count;
    uint32_t *slots; /* two for an id, side by side: a link's index plus one, or 0 */
    size_t mask;
    const Operation *operations;
} Linker;

void span_tree_clear(SpanTree *tree) {
    g_free(tree->nodes);
    g_free(tree->links);
    g_free(tree->slots);
    *tree = (SpanTree){0};
}

/* The other half's slot, and then the server's. */
static uint32_t *slots_of(const Linker *linker, uint64_t id) {
    for (size_t at = trace_id_hash((TraceId){0, id});; at++) {
        uint32_t *pair = &linker->slots[2 * (at & linker->mask)];
        uint32_t used = pair[0] ? pair[0] : pair[1];
        if (!used || linker->links[used - 1].span->id == id) {
            return pair;
        }
    }
}

static void link_add(Linker *linker, const Span *span) {
    uint32_t *slot = &slots_of(linker, span->id)[span->kind == SPAN_SERVER];
    if (!*slot) {
        linker->links[linker->count++] = (SpanLink){.span = span, .first_child = NO_SPAN};
        *slot = linker->count;
    }
    SpanLink *link = &linker->links[*slot - 1];
    link->failed |= span->failed;
    link->span = span->seconds > link->span->seconds ? span : link->span;
}

static const char *service_of(const Linker *linker, const Span *span) {
    return linker->operations[span->operation].service;
}

/* The link of that id, as a span of `service` means it; or NO_SPAN. */
static uint32_t link_find(const Linker *linker, uint64_t id, const char *service) {
    const uint32_t *pair = slots_of(linker, id);
    if (pair[0] && pair[1]) {
        bool of_client = service == service_of(linker, linker->links[pair[0] - 1].span) &&
                         service != service_of(linker, linker->links[pair[1] - 1].span);
        return pair[!of_client] - 1;
    }
    return (pair[0] | pair[1]) - 1;
}

static uint32_t parent_of(const Linker *linker, const Span *span) {
    uint32_t client = span->kind == SPAN_SERVER ? slots_of(linker, span->id)[0] : 0;
    if (client) {
        return client - 1;
    }
    return span->parent ? link_find(linker, span->parent, service_of(linker, span)) : NO_SPAN;
}

static bool is_request(const SpanNode *node, const SpanNode *parent) {
    SpanKind kind = node->span->kind;
    if (!parent) {
        return !node->span->parent || kind == SPAN_UNSPECIFIED || span_kind_receives(kind);
    }
    return node->service != parent->service ||
           (kind == SPAN_SERVER && span_kind_sends(parent->span->kind)) ||
           (kind == SPAN_CONSUMER && parent->span->kind != SPAN_CONSUMER);
}

static bool outlasts(const Span *a, const Span *b) {
    return a->seconds != b->seconds ? a->seconds > b->seconds : a->id > b->id;
}

static void node_add(SpanTree *tree, const Linker *linker, uint32_t source, uint32_t parent) {
    uint32_t index = (uint32_t)tree->count++;
    const SpanLink *link = &linker->links[source];
    SpanNode *above = parent == NO_SPAN ? NULL : &tree->nodes[parent];
    SpanNode *node = &tree->nodes[index];
    linker->links[index].source = source;
    *node = (SpanNode){.span = link->span,
                       .service = service_of(linker, link->span),
                       .parent = parent,
                       .answer = NO_SPAN,
                       .depth = above ? (uint16_t)(above->depth + 1) : 1,
                       .failed = link->failed};
    node->is_request = is_request(node, above);
    if (above) {
        above->child_count++;
        if (node->is_request && (above->request_count++ == 0 ||
                                 outlasts(node->span, tree->nodes[above->answer].span))) {
            above->answer = index;
        }
    }
}

static Linker links_make(SpanTree *tree, TraceSpans trace, const Operation *operations) {
    size_t pairs = (size_t)1 << g_bit_storage(2 * trace.count);
    if (pairs > tree->capacity) {
        span_tree_clear(tree);
        *tree = (SpanTree){.nodes = g_new(SpanNode, pairs / 2),
                           .links = g_new(SpanLink, pairs / 2),
                           .slots = g_new(uint32_t, 2 * pairs),
                           .capacity = pairs};
    }
    memset(tree->slots, 0, 2 * pairs * sizeof *tree->slots);
    Linker linker = {tree->links, 0, tree->slots, pairs - 1, operations};
    for (size_t i = 0; i < trace.count; i++) {
        if (trace.spans[trace.members[i]].start_ns) {
            link_add(&linker, &trace.spans[trace.members[i]]);
        }
    }
    for (size_t i = 0; linker.count < trace.count && i < trace.count; i++) {
        const Span *span = &trace.spans[trace.members[i]];
        uint32_t whole =
            span->start_ns ? NO_SPAN : link_find(&linker, span->id, service_of(&linker, span));
        if (whole != NO_SPAN) {
            linker.links[whole].failed |= span->failed;
        }
    }
    return linker;
}

void span_tree_build(SpanTree *tree, TraceSpans trace, const Operation *operations) {
    Linker linker = links_make(tree, trace, operations);
    SpanLink *links = linker.links;
    tree->count = 0;
    for (uint32_t i = 0; i < linker.count; i++) {
        uint32_t parent = parent_of(&linker, links[i].span);
        if (parent == NO_SPAN) {
            node_add(tree, &linker, i, NO_SPAN);
        } else {
            links[i].next_sibling = links[parent].first_child;
            links[parent].first_child = i;
        }
    }
    for (uint32_t i = 0; i < tree->count && tree->nodes[i].depth < LIMIT_TRACE_DEPTH; i++) {
        for (uint32_t child = links[links[i].source].first_child; child != NO_SPAN;
             child = links[child].next_sibling) {
            node_add(tree, &linker, child, i);
        }
    }
    tree->is_cut = trace.is_cut || tree->count < linker.count;
}
