#include "engine/belief/reasons.h"

#include "base/array.h"
#include "base/quantity.h"
#include "engine/system/series_phrase.h"

static const double LEAST_WEIGHT = 0.05;

typedef struct {
    const EvidenceRow *row;
    double weight;
    WeightId heaviest; /* of its terms, on the side of their sum */
    double heaviest_weight;
} ReasonGroup;

static void reason_clear(void *data) {
    Reason *reason = data;
    g_free(reason->text);
    g_free(reason->series);
}

GArray *reasons_new(void) {
    return array_new(sizeof(Reason), reason_clear);
}

const char *signal_subject(Signal signal, bool rose) {
    static const char *const words[SIGNAL_COUNT] = {
        [SIGNAL_CPU] = "CPU",
        [SIGNAL_MEMORY] = "memory",
        [SIGNAL_DISK] = "disk",
        [SIGNAL_NETWORK] = "network",
        [SIGNAL_HOST] = "host",
        [SIGNAL_LATENCY] = "latency",
        [SIGNAL_ERRORS] = "success",
        [SIGNAL_OUTBOUND_LATENCY] = "outbound latency",
        [SIGNAL_OUTBOUND_ERRORS] = "outbound success",
        [SIGNAL_SURGE] = "traffic",
        [SIGNAL_TRAFFIC_DROP] = "traffic",
    };
    bool fails = signal == SIGNAL_ERRORS || signal == SIGNAL_OUTBOUND_ERRORS;
    return fails && rose ? "errors" : words[signal];
}

/* A scraped series' metric in words, and a column's name as a person chose it. */
static char *words_of(const EvidenceRow *row) {
    g_autofree char *metric = g_strndup(row->series, strcspn(row->series, "{"));
    return row->series[strlen(metric)] && !strchr(metric, '(')
               ? metric_phrase(metric, row->component)
               : g_steal_pointer(&metric);
}

/* NULL if only the metric's own name says what it measures. */
static const char *row_subject(const EvidenceRow *row) {
    if (row->caller && row->signal == SIGNAL_OUTBOUND_LATENCY) {
        return "latency";
    }
    if (row->of_slice) {
        return "latency of some requests";
    }
    if (row->caller || !row->exclusive) {
        return signal_subject(row->signal, row->incident > row->baseline);
    }
    if (g_str_has_prefix(row->series, "span_")) {
        return row->signal == SIGNAL_LATENCY ? "own time" : "own errors";
    }
    /* A server's own trouble is seldom plain latency: the age of a transaction, say. */
    return NULL;
}

char *evidence_row_format(const EvidenceRow *row) {
    if (!row->series) {
        return NULL;
    }
    if (row->signal == SIGNAL_SILENCE) {
        return row->of_slice && row->replica
                   ? g_strdup_printf("%s is down on %s", row->component, row->replica)
                   : g_strconcat(row->component, " stopped reporting", NULL);
    }
    if (row->signal == SIGNAL_CHANGE || isnan(row->incident)) {
        return g_strdup(row->series);
    }
    if (!row->metric) {
        return g_strdup_printf("%s logs \"%s\" %s", row->component, row->series,
                               row->baseline == 0              ? "unlike in the baseline"
                               : row->incident > row->baseline ? "more often"
                                                               : "less often");
    }
    if (row->exclusive && row->incident == 0 && g_str_has_suffix(row->metric, "_up")) {
        return g_strdup_printf("%s is down, by %s", row->component, row->metric);
    }
    g_autofree char *from = quantity_format(row->baseline, row->unit);
    g_autofree char *to = quantity_format(row->incident, row->unit);
    const char *subject = row_subject(row);
    g_autofree char *words = subject ? NULL : words_of(row);
    const char *what = subject ? subject : words;
    if (row->caller) {
        return g_strdup_printf("%s from %s to %s, %s -> %s", what, row->caller, row->callee, from,
                               to);
    }
    return g_strdup_printf("%s %s %s, %s -> %s", what, row->of_slice ? "to" : "of", row->component,
                           from, to);
}

/* Its reach is then only itself. */
static bool lacks_dependents(const ComponentView *component, const Hypothesis *origin) {
    return !component->calls_in && !component->tenants && origin->terms[WEIGHT_TENANTS].value == 0;
}

/* A silence also feeds the terms of failure, whose phrases would only obscure it. */
static char *reason_format(const ReasonGroup *group, bool stands_alone) {
    if (stands_alone && (group->heaviest == WEIGHT_REACH || group->heaviest == WEIGHT_REACH_WELL)) {
        return g_strdup("it has a share of the slowness or the failures");
    }
    g_autofree char *fact = group->row ? evidence_row_format(group->row) : NULL;
    bool is_own = group->heaviest == WEIGHT_OWN || group->heaviest == WEIGHT_SILENCE;
    return fact && is_own && group->row->signal == SIGNAL_SILENCE
               ? g_steal_pointer(&fact)
               : g_strjoin(": ", weight_phrase(group->heaviest), fact, NULL);
}

static int heavier_first(const void *a, const void *b) {
    double x = fabs(((const ReasonGroup *)a)->weight);
    double y = fabs(((const ReasonGroup *)b)->weight);
    return (x < y) - (x > y);
}

static GArray *groups_find(const Hypothesis *hypothesis, const Weights *weights) {
    GArray *groups = g_array_new(false, false, sizeof(ReasonGroup));
    for (WeightId id = 0; id < WEIGHT_COUNT; id++) {
        Feature term = hypothesis->terms[id];
        double weight = term.value * weights->of[id];
        guint at = 0;
        /* What a row says for a fault is kept apart from what it says against. */
        while (at < groups->len &&
               !(term.row && g_array_index(groups, ReasonGroup, at).row == term.row &&
                 g_array_index(groups, ReasonGroup, at).weight * weight > 0)) {
            at++;
        }
        g_array_append_vals(groups, &(ReasonGroup){.row = term.row}, at == groups->len);
        ReasonGroup *group = &g_array_index(groups, ReasonGroup, at);
        group->weight += weight;
        if (fabs(weight) > group->heaviest_weight) {
            group->heaviest = id;
            group->heaviest_weight = fabs(weight);
        }
    }
    g_array_sort(groups, heavier_first);
    return groups;
}

GArray *reasons_find(const Ranking *ranking, size_t component, size_t most) {
    const Hypothesis *origin = hypothesis_of_origin(ranking->hypotheses, component);
    bool stands_alone = lacks_dependents(&ranking->view->components[component], origin);
    g_autoptr(GArray) groups = groups_find(origin, &ranking->weights);
    GArray *reasons = reasons_new();
    for (guint i = 0; i < MIN(groups->len, most); i++) {
        ReasonGroup group = g_array_index(groups, ReasonGroup, i);
        if (fabs(group.weight) >= LEAST_WEIGHT) {
            Reason reason = {reason_format(&group, stands_alone), group.weight,
                             group.row && group.row->metric ? g_strdup(group.row->series) : NULL};
            g_array_append_val(reasons, reason);
        }
    }
    return reasons;
}
