#include "engine/diagnosis/aspects.h"

static const struct {
    const char *name;
    Signal signals[2];
    bool is_own; /* it would not move merely because a callee is in trouble */
} ASPECTS[] = {
    {"CPU", {SIGNAL_CPU, SIGNAL_CPU}, true},
    {"memory", {SIGNAL_MEMORY, SIGNAL_MEMORY}, true},
    {"disk", {SIGNAL_DISK, SIGNAL_DISK}, true},
    {"network", {SIGNAL_NETWORK, SIGNAL_NETWORK}, false},
    {"latency", {SIGNAL_LATENCY, SIGNAL_LATENCY}, false},
    {"errors", {SIGNAL_ERRORS, SIGNAL_ERRORS}, false},
    {"traffic", {SIGNAL_SURGE, SIGNAL_TRAFFIC_DROP}, false},
    {"logs", {SIGNAL_MESSAGES, SIGNAL_ERROR_MESSAGES}, true},
};

/* What its callers measure of its latency and errors counts as its own. */
static bool is_about(const EvidenceRow *row, const char *component, Signal signal) {
    bool is_called = g_strcmp0(row->callee, component) == 0;
    return (row->signal == signal && g_strcmp0(row->component, component) == 0) ||
           (is_called && signal == SIGNAL_LATENCY && row->signal == SIGNAL_OUTBOUND_LATENCY) ||
           (is_called && signal == SIGNAL_ERRORS && row->signal == SIGNAL_OUTBOUND_ERRORS);
}

static AspectState state_of(const EvidenceTable *table, const char *component, size_t aspect) {
    AspectState state = ASPECT_UNMEASURED;
    for (guint i = 0; i < table->rows->len && state != ASPECT_MOVED; i++) {
        const EvidenceRow *row = evidence_row(table, i);
        if (is_about(row, component, ASPECTS[aspect].signals[0]) ||
            is_about(row, component, ASPECTS[aspect].signals[1])) {
            state = row->standing >= SCORE_NOTABLE ? ASPECT_MOVED : ASPECT_STILL;
        }
    }
    return state;
}

static char *list_format(const EvidenceTable *table, const char *component, AspectState state,
                         bool only_own) {
    const char *names[G_N_ELEMENTS(ASPECTS)];
    size_t count = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(ASPECTS); i++) {
        if ((ASPECTS[i].is_own || !only_own) && state_of(table, component, i) == state) {
            names[count++] = ASPECTS[i].name;
        }
    }
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < count; i++) {
        g_string_append_printf(text, "%s%s",
                               i == 0           ? ""
                               : i + 1 == count ? " and "
                                                : ", ",
                               names[i]);
    }
    return g_string_free(text, count == 0);
}

char *aspects_format(const EvidenceTable *table, const char *component, AspectState state) {
    return list_format(table, component, state, false);
}

char *aspects_format_lacking(const EvidenceTable *table, const char *component) {
    return list_format(table, component, ASPECT_UNMEASURED, true);
}
