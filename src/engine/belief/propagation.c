/* Loopy belief propagation (Pearl, 1988), damped. A message is a log of odds, and a variable's
 * belief the sum of those it receives. Factors take turns in a fixed order, and one whose inputs
 * have not moved is skipped. A sweep is linear in the size of the graph, ORs included. */
#include "engine/belief/propagation.h"

#include <math.h>

enum { MAX_SWEEPS = 100 };
static const double DAMPING = 0.3;    /* the share of the old message that is kept */
static const double TOLERANCE = 1e-4; /* of a message, relative to 1 + its size */
/* Stands for an infinite log of odds, which could not be taken out of a sum again. A state that is
 * merely unlikely is held well short of it. */
static const double CERTAIN = 1e9;
static const double ALMOST_CERTAIN = 1e5;

typedef struct {
    NodeId variable;
    double sent;     /* by the factor to the variable */
    double received; /* when the factor last took its turn */
    double wanted;   /* what it would send, undamped */
} Edge;

typedef struct {
    const FactorGraph *graph;
    double *belief;
    Edge *edges;     /* the tables' in the order of graph->variables, then the ORs' */
    double *scratch; /* two per cause */
    bool first_sweep;
} Propagation;

static double log_add(double a, double b) {
    double larger = MAX(a, b);
    double gap = MIN(a, b) - larger;
    return gap > -40 ? larger + log(1 + exp(gap)) : larger;
}

static double log_odds(double if_false, double if_true) {
    if (if_false == if_true) {
        return 0;
    }
    double odds = if_true - if_false;
    return copysign(fabs(odds) > CERTAIN / 2 ? CERTAIN : MIN(fabs(odds), ALMOST_CERTAIN), odds);
}

/* The log of a state's weight, scaled so that the likelier state has weight 1. */
static double log_weight(const Edge *edge, bool state) {
    double odds = state ? edge->received : -edge->received;
    return MIN(odds, 0);
}

static bool differ(double a, double b) {
    return fabs(a - b) > TOLERANCE * (1 + MIN(fabs(a), fabs(b)));
}

/* Returns whether the factor has anything new to work from. */
static bool receive(const Propagation *run, Edge *edges, size_t count) {
    bool moved = run->first_sweep;
    for (size_t i = 0; i < count && !moved; i++) {
        moved = differ(edges[i].received, run->belief[edges[i].variable] - edges[i].sent);
    }
    for (size_t i = 0; i < count && moved; i++) {
        edges[i].received = run->belief[edges[i].variable] - edges[i].sent;
    }
    return moved;
}

/* Returns whether any message changed. */
static bool send(const Propagation *run, Edge *edges, size_t count) {
    bool changed = false;
    for (Edge *edge = edges; edge < edges + count; edge++) {
        bool far = differ(edge->sent, edge->wanted);
        bool damped = far && !run->first_sweep && fabs(edge->wanted - edge->sent) < CERTAIN / 2;
        double message = edge->wanted + (damped ? DAMPING * (edge->sent - edge->wanted) : 0);
        run->belief[edge->variable] += message - edge->sent;
        edge->sent = message;
        changed |= far;
    }
    return changed;
}

static void table_messages(const double *values, Edge *edges, size_t count) {
    for (size_t target = 0; target < count; target++) {
        double total[2] = {-INFINITY, -INFINITY};
        for (size_t state = 0; state < (size_t)1 << count; state++) {
            double term = isinf(values[state]) ? -INFINITY : MAX(values[state], -ALMOST_CERTAIN);
            for (size_t i = 0; i < count; i++) {
                term += i == target ? 0 : log_weight(&edges[i], state >> i & 1);
            }
            total[state >> target & 1] = log_add(total[state >> target & 1], term);
        }
        edges[target].wanted = log_odds(total[0], total[1]);
    }
}

/* The log of the chance that a cause does not take effect. */
static double log_failure(const Edge *edge, double strength) {
    if (strength < 1 || edge->received < 0) {
        return log1p(-strength / (1 + exp(-edge->received)));
    }
    return -log_add(0, edge->received);
}

/* The log of the weight of the child's states, if it is false with chance exp(log_quiet). */
static double child_weight(const Edge *child, double log_quiet) {
    return log_add(log_weight(child, false) + log_quiet,
                   log_weight(child, true) + log(-expm1(log_quiet)));
}

/* The child's edge comes after the causes'. */
static void or_messages(const Propagation *run, const OrFactor *factor, Edge *edges) {
    const Cause *causes = factor_causes(run->graph, factor);
    size_t count = factor->cause_count;
    double *failure = run->scratch;
    double *before = run->scratch + count;
    double all = factor->log_quiet;
    for (size_t i = 0; i < count; i++) {
        failure[i] = log_failure(&edges[i], causes[i].strength);
        before[i] = all;
        all += failure[i];
    }
    edges[count].wanted = log_odds(all, log(-expm1(all)));
    double after = 0;
    for (size_t i = count; i-- > 0;) {
        double others = before[i] + after;
        edges[i].wanted =
            log_odds(child_weight(&edges[count], others),
                     child_weight(&edges[count], others + log1p(-causes[i].strength)));
        after += failure[i];
    }
}

static Edge *or_edges(const Propagation *run, size_t index) {
    const OrFactor *factor = &g_array_index(run->graph->ors, OrFactor, index);
    return run->edges + run->graph->variables->len + factor->first_cause + index;
}

/* The ORs go from causes to effects and back on alternate sweeps, as evidence has to. */
static bool sweep(const Propagation *run, bool backward) {
    const FactorGraph *graph = run->graph;
    bool changed = false;
    for (size_t i = 0; i < graph->tables->len; i++) {
        const TableFactor *table = &g_array_index(graph->tables, TableFactor, i);
        Edge *edges = run->edges + table->first_variable;
        if (receive(run, edges, table->variable_count)) {
            table_messages(factor_values(graph, table), edges, table->variable_count);
        }
        changed |= send(run, edges, table->variable_count);
    }
    for (size_t turn = 0; turn < graph->ors->len; turn++) {
        size_t i = backward ? graph->ors->len - 1 - turn : turn;
        const OrFactor *factor = &g_array_index(graph->ors, OrFactor, i);
        if (receive(run, or_edges(run, i), factor->cause_count + 1)) {
            or_messages(run, factor, or_edges(run, i));
        }
        changed |= send(run, or_edges(run, i), factor->cause_count + 1);
    }
    return changed;
}

static bool contradictory(const Propagation *run, size_t edge_count) {
    const FactorGraph *graph = run->graph;
    for (size_t i = 0; i < graph->tables->len; i++) {
        const TableFactor *table = &g_array_index(graph->tables, TableFactor, i);
        size_t ruled_out = 0;
        for (size_t state = 0; state < (size_t)1 << table->variable_count; state++) {
            ruled_out += isinf(factor_values(graph, table)[state]) != 0;
        }
        if (ruled_out == (size_t)1 << table->variable_count) {
            return true;
        }
    }
    g_autofree uint8_t *demanded = g_new0(uint8_t, graph->variable_count);
    for (const Edge *edge = run->edges; edge < run->edges + edge_count; edge++) {
        if (fabs(edge->sent) == CERTAIN &&
            (demanded[edge->variable] |= edge->sent > 0 ? 2 : 1) == 3) {
            return true;
        }
    }
    return false;
}

bool propagation_run(const FactorGraph *graph, double *probability) {
    size_t edge_count = graph->variables->len + graph->causes->len + graph->ors->len;
    g_autofree double *belief = g_new0(double, graph->variable_count);
    g_autofree Edge *edges = g_new0(Edge, edge_count + 1);
    g_autofree double *scratch = g_new(double, 2 * graph->causes->len);
    Propagation run = {graph, belief, edges, scratch, true};
    for (size_t i = 0; i < graph->variables->len; i++) {
        edges[i].variable = g_array_index(graph->variables, NodeId, i);
    }
    for (size_t i = 0; i < graph->ors->len; i++) {
        const OrFactor *factor = &g_array_index(graph->ors, OrFactor, i);
        for (size_t j = 0; j < factor->cause_count; j++) {
            or_edges(&run, i)[j].variable = factor_causes(graph, factor)[j].parent;
        }
        or_edges(&run, i)[factor->cause_count].variable = factor->child;
    }
    for (size_t done = 0; done < MAX_SWEEPS && sweep(&run, done % 2); done++) {
        run.first_sweep = false;
    }
    for (size_t variable = 0; variable < graph->variable_count; variable++) {
        probability[variable] = 1 / (1 + exp(-belief[variable]));
    }
    return !contradictory(&run, edge_count);
}
