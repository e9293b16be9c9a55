/* Greedy min-fill: next goes the variable whose neighbours lack the fewest edges among them.
 *
 * Only a variable with few enough neighbours to be eliminated is ever scored, and only when one of
 * those neighbours goes, so a hub costs nothing until it has stopped being one. For V variables
 * and cliques of w: O(V w^3). */
#include "engine/belief/ordering.h"

enum {
    MAX_DEGREE = MAX_TABLE_ENTRIES_LOG2 - 1,
    SCORE_COUNT = MAX_DEGREE * (MAX_DEGREE - 1) / 2 + 1,
    SHORT_LIST = 32, /* neighbours; more than this are looked up in a hash table */
};
static const uint32_t NONE = UINT32_MAX;

typedef struct {
    uint32_t *neighbours; /* may still hold some that are gone */
    uint32_t listed;
    uint32_t capacity;
    uint32_t degree;
    GHashTable *index; /* of `neighbours`, once that is long */
    bool gone;
    uint32_t score; /* NONE while it is in no queue */
    uint32_t previous;
    uint32_t next;
} Vertex;

/* With a first-in, first-out queue of vertices per score. */
typedef struct {
    Vertex *vertices;
    uint32_t first[SCORE_COUNT];
    uint32_t last[SCORE_COUNT];
} Graph;

static bool adjacent(const Graph *graph, uint32_t a, uint32_t b) {
    bool a_shorter = graph->vertices[a].listed < graph->vertices[b].listed;
    const Vertex *vertex = &graph->vertices[a_shorter ? a : b];
    uint32_t other = a_shorter ? b : a;
    if (vertex->index) {
        return g_hash_table_contains(vertex->index, GUINT_TO_POINTER(other));
    }
    for (uint32_t i = 0; i < vertex->listed; i++) {
        if (vertex->neighbours[i] == other) {
            return true;
        }
    }
    return false;
}

static void add_neighbour(Vertex *vertex, uint32_t neighbour) {
    if (vertex->listed == vertex->capacity) {
        vertex->capacity = MAX(8, 2 * vertex->capacity);
        vertex->neighbours = g_renew(uint32_t, vertex->neighbours, vertex->capacity);
    }
    vertex->neighbours[vertex->listed++] = neighbour;
    vertex->degree++;
    if (vertex->index) {
        g_hash_table_add(vertex->index, GUINT_TO_POINTER(neighbour));
    } else if (vertex->listed > SHORT_LIST) {
        vertex->index = g_hash_table_new(NULL, NULL);
        for (uint32_t i = 0; i < vertex->listed; i++) {
            g_hash_table_add(vertex->index, GUINT_TO_POINTER(vertex->neighbours[i]));
        }
    }
}

static void connect_all(Graph *graph, const uint32_t *variables, size_t count) {
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j < i; j++) {
            if (!adjacent(graph, variables[i], variables[j])) {
                add_neighbour(&graph->vertices[variables[i]], variables[j]);
                add_neighbour(&graph->vertices[variables[j]], variables[i]);
            }
        }
    }
}

static void dequeue(Graph *graph, Vertex *vertex) {
    if (vertex->score == NONE) {
        return;
    }
    *(vertex->previous == NONE ? &graph->first[vertex->score]
                               : &graph->vertices[vertex->previous].next) = vertex->next;
    *(vertex->next == NONE ? &graph->last[vertex->score]
                           : &graph->vertices[vertex->next].previous) = vertex->previous;
    vertex->score = NONE;
}

/* Leaves a queued vertex with only its present neighbours listed. */
static void requeue(Graph *graph, uint32_t id) {
    Vertex *vertex = &graph->vertices[id];
    dequeue(graph, vertex);
    if (vertex->degree > MAX_DEGREE) {
        return;
    }
    uint32_t kept = 0;
    for (uint32_t i = 0; i < vertex->listed; i++) {
        if (!graph->vertices[vertex->neighbours[i]].gone) {
            vertex->neighbours[kept++] = vertex->neighbours[i];
        }
    }
    vertex->listed = kept;
    g_clear_pointer(&vertex->index, g_hash_table_unref);
    uint32_t fill = 0;
    for (uint32_t i = 0; i < kept; i++) {
        for (uint32_t j = 0; j < i; j++) {
            fill += !adjacent(graph, vertex->neighbours[i], vertex->neighbours[j]);
        }
    }
    vertex->score = fill;
    vertex->previous = graph->last[fill];
    vertex->next = NONE;
    *(vertex->previous == NONE ? &graph->first[fill] : &graph->vertices[vertex->previous].next) =
        id;
    graph->last[fill] = id;
}

static void graph_init(Graph *graph, const FactorGraph *factors) {
    graph->vertices = g_new0(Vertex, factors->variable_count + 1);
    for (size_t score = 0; score < SCORE_COUNT; score++) {
        graph->first[score] = graph->last[score] = NONE;
    }
    for (size_t i = 0; i < factors->tables->len; i++) {
        const TableFactor *table = &g_array_index(factors->tables, TableFactor, i);
        connect_all(graph, factor_variables(factors, table), table->variable_count);
    }
    for (size_t i = 0; i < factors->ors->len; i++) {
        const OrFactor *factor = &g_array_index(factors->ors, OrFactor, i);
        const OrParent *causes = factor_causes(factors, factor);
        for (size_t j = 0; j < factor->cause_count; j++) {
            connect_all(graph, (uint32_t[]){factor->child, causes[j].parent}, 2);
        }
    }
    for (uint32_t id = 0; id < factors->variable_count; id++) {
        graph->vertices[id].score = NONE;
        requeue(graph, id);
    }
}

static uint32_t best_vertex(const Graph *graph) {
    for (size_t score = 0; score < SCORE_COUNT; score++) {
        if (graph->first[score] != NONE) {
            return graph->first[score];
        }
    }
    return NONE;
}

static void eliminate(Graph *graph, Vertex *vertex) {
    dequeue(graph, vertex);
    vertex->gone = true;
    connect_all(graph, vertex->neighbours, vertex->listed);
    for (uint32_t i = 0; i < vertex->listed; i++) {
        graph->vertices[vertex->neighbours[i]].degree--;
        requeue(graph, vertex->neighbours[i]);
    }
}

/* From variables to ascending steps. */
static void renumber_cliques(Ordering *ordering) {
    for (size_t step = 0; step < ordering->step_count; step++) {
        uint32_t *clique = ordering->cliques + ordering->clique_start[step];
        for (size_t i = 0; i < ordering_clique_size(ordering, step); i++) {
            uint32_t member = ordering->step_of[clique[i]];
            size_t place = i;
            for (; place > 0 && clique[place - 1] > member; place--) {
                clique[place] = clique[place - 1];
            }
            clique[place] = member;
        }
    }
}

Ordering *ordering_new(const FactorGraph *factors) {
    size_t count = factors->variable_count;
    Graph graph;
    graph_init(&graph, factors);
    g_autoptr(Ordering) ordering = g_new0(Ordering, 1);
    ordering->step_of = g_new(uint32_t, count);
    ordering->clique_start = g_new0(size_t, count + 1);
    GArray *cliques = g_array_new(false, false, sizeof(uint32_t));
    size_t entries = 0;
    for (uint32_t id = best_vertex(&graph); id != NONE; id = best_vertex(&graph)) {
        Vertex *vertex = &graph.vertices[id];
        entries += (size_t)2 << vertex->degree;
        if (entries > MAX_TABLE_ENTRIES) {
            break;
        }
        g_array_append_val(cliques, id);
        g_array_append_vals(cliques, vertex->neighbours, vertex->listed);
        ordering->step_of[id] = (uint32_t)ordering->step_count++;
        ordering->clique_start[ordering->step_count] = cliques->len;
        eliminate(&graph, vertex);
    }
    ordering->cliques = (void *)g_array_free(cliques, false);
    for (size_t id = 0; id < count; id++) {
        g_free(graph.vertices[id].neighbours);
        g_clear_pointer(&graph.vertices[id].index, g_hash_table_unref);
    }
    g_free(graph.vertices);
    if (ordering->step_count < count) {
        return NULL;
    }
    renumber_cliques(ordering);
    return g_steal_pointer(&ordering);
}

void ordering_free(Ordering *ordering) {
    if (ordering) {
        g_free(ordering->step_of);
        g_free(ordering->clique_start);
        g_free(ordering->cliques);
        g_free(ordering);
    }
}

/* A root hangs on a step past the last. */
static size_t parent_step(const Ordering *ordering, size_t step) {
    return ordering_clique_size(ordering, step) > 1 ? ordering_clique(ordering, step)[1]
                                                    : ordering->step_count;
}

uint32_t *ordering_tree_ranks(const Ordering *ordering) {
    size_t count = ordering->step_count;
    g_autofree uint32_t *descendants = g_new0(uint32_t, count + 1);
    for (size_t step = 0; step < count; step++) {
        descendants[parent_step(ordering, step)] += descendants[step] + 1;
    }
    /* Each step deals its range out to its children, and is left with the last number. */
    g_autofree uint32_t *next = g_new0(uint32_t, count + 1);
    for (size_t step = count; step-- > 0;) {
        size_t parent = parent_step(ordering, step);
        next[step] = next[parent];
        next[parent] += descendants[step] + 1;
    }
    uint32_t *ranks = g_new(uint32_t, count);
    for (size_t variable = 0; variable < count; variable++) {
        ranks[variable] = next[ordering->step_of[variable]];
    }
    return ranks;
}
