/* In order of what it would settle: the call graph, if there is none; a measurement of the call
 * between the two, since that shows on which side the time is lost; then their own resources and
 * logs; and, with all that measured, an intervention. */
#include "engine/diagnosis/runner_up.h"

#include "engine/diagnosis/aspects.h"
#include "engine/diagnosis/review.h"

/* Close is within this factor. Two whose probabilities add up to much over 1 are both at fault. */
static const double CLOSE_ODDS = 3;
static const double MOST_OF_RIVALS = 1.25;
static const double WORTH_NAMING = 0.1;

static const Call *call_between(const EvidenceTable *table, const char *a, const char *b) {
    for (guint i = 0; i < table->calls->len; i++) {
        const Call *call = &g_array_index(table->calls, Call, i);
        if ((g_str_equal(call->caller, a) && g_str_equal(call->callee, b)) ||
            (g_str_equal(call->caller, b) && g_str_equal(call->callee, a))) {
            return call;
        }
    }
    return NULL;
}

static bool is_measured(const EvidenceTable *table, const Call *call) {
    bool is = false;
    for (guint i = 0; i < table->rows->len; i++) {
        const EvidenceRow *row = evidence_row(table, i);
        is |= row->caller == call->caller && row->callee == call->callee;
    }
    return is;
}

static void lack_append(GString *text, const EvidenceTable *table, const char *component) {
    g_autofree char *lacking = aspects_format_lacking(table, component);
    if (lacking) {
        g_string_append_printf(text, "%sthe %s of %s", text->len ? "; " : "", lacking, component);
    }
}

const Suspect *runner_up_find(const Diagnosis *diagnosis) {
    const Suspect *ranked = (const Suspect *)diagnosis->suspects->data;
    if (diagnosis->verdict != VERDICT_FAULT || diagnosis->suspects->len < 2 ||
        review_of(diagnosis) != REVIEW_NONE || ranked[1].probability < WORTH_NAMING ||
        CLOSE_ODDS * ranked[1].probability < ranked[0].probability ||
        ranked[0].probability + ranked[1].probability > MOST_OF_RIVALS) {
        return NULL;
    }
    return &ranked[1];
}

static bool has_symptom(const EvidenceTable *table, const char *component) {
    bool has = false;
    for (guint i = 0; i < table->rows->len && !has; i++) {
        const EvidenceRow *row = evidence_row(table, i);
        has = (row->signal == SIGNAL_LATENCY || row->signal == SIGNAL_ERRORS) &&
              row->rarity >= SCORE_NOTABLE && g_strcmp0(row->component, component) == 0;
    }
    return has;
}

char *runner_up_advice(const Diagnosis *diagnosis) {
    const EvidenceTable *table = diagnosis->table;
    const Suspect *rival = runner_up_find(diagnosis);
    if (!table || !rival) {
        return NULL;
    }
    const char *first = g_array_index(diagnosis->suspects, Suspect, 0).component;
    const char *second = rival->component;
    if (table->calls->len == 0 && (has_symptom(table, first) || has_symptom(table, second))) {
        return g_strdup_printf("To tell %s from %s, say who calls whom, with --topology or in the "
                               "config. No call is known, so one may only be waiting for the other",
                               first, second);
    }
    g_autoptr(GString) lacks = g_string_new(NULL);
    const Call *call = call_between(table, first, second);
    if (call && !is_measured(table, call)) {
        g_string_printf(lacks, "the calls from %s to %s as %s sees them", call->caller,
                        call->callee, call->caller);
    }
    lack_append(lacks, table, first);
    lack_append(lacks, table, second);
    return lacks->len > 0
               ? g_strdup_printf("To tell %s from %s, look at what was not measured: %s", first,
                                 second, lacks->str)
               : g_strdup_printf("To tell %s from %s, relieve or restart %s, and see whether %s "
                                 "recovers too",
                                 first, second, first, second);
}
