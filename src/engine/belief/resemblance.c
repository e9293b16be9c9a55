/*     resemblance = overlap of all signals x the share of the fault's own marks that show again
 *
 * The overlap is the sum of the lesser confidence of each signal over the sum of the greater. Most
 * faults slow the same services, so that alone would let one labelled example capture them all. Its
 * marks are the signals of the component that it blames: without them, it is some other fault. */
#include "engine/belief/resemblance.h"

#include "base/names.h"
#include "engine/sensors/confidence.h"

enum { MOST_NOTED_SIGNALS = 100 };

/* These words are part of the store's format. */
const char *signal_labelled_example_name(Signal signal) {
    static const char *const names[SIGNAL_COUNT] = {
        [SIGNAL_CPU] = "cpu use",
        [SIGNAL_MEMORY] = "memory use",
        [SIGNAL_DISK] = "disk use",
        [SIGNAL_NETWORK] = "network use",
        [SIGNAL_CODE] = "other series",
        [SIGNAL_OTHER] = "other series",
        [SIGNAL_HOST] = "host",
        [SIGNAL_LATENCY] = "latency",
        [SIGNAL_ERRORS] = "errors",
        [SIGNAL_OUTBOUND_LATENCY] = "outbound",
        [SIGNAL_OUTBOUND_ERRORS] = "outbound",
        [SIGNAL_SURGE] = "surge",
        [SIGNAL_TRAFFIC_DROP] = "lull",
        [SIGNAL_SILENCE] = "silence",
        [SIGNAL_MESSAGES] = "messages",
        [SIGNAL_ERROR_MESSAGES] = "error messages",
    };
    return names[signal];
}

void signals_note(const EvidenceTable *table, GArray *signals) {
    g_autoptr(GHashTable) places = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < table->rows->len; i++) {
        const EvidenceRow *row = evidence_row(table, i);
        if (row->surprise < SCORE_NOTABLE || !row->component ||
            !signal_labelled_example_name(row->signal)) {
            continue;
        }
        g_autofree char *text =
            g_strconcat(row->component, "/", signal_labelled_example_name(row->signal), NULL);
        char *name = (char *)name_intern(text);
        if (!g_hash_table_contains(places, name)) {
            g_hash_table_insert(places, name, GUINT_TO_POINTER(signals->len));
            probabilities_add(signals, name, 0);
        }
        guint place = GPOINTER_TO_UINT(g_hash_table_lookup(places, name));
        NamedProbability *signal = &g_array_index(signals, NamedProbability, place);
        signal->value = fmax(signal->value, confidence_of_score(row->surprise));
    }
    probabilities_sort(signals);
    g_array_set_size(signals, MIN(signals->len, MOST_NOTED_SIGNALS));
}

static bool is_signal_of(const char *signal, const char *component) {
    size_t length = strlen(component);
    return g_ascii_strncasecmp(signal, component, length) == 0 && signal[length] == '/' &&
           !strchr(signal + length + 1, '/');
}

/* `component` may be NULL. */
static double resemblance(const GArray *now, const GArray *then, const char *component) {
    double shared = 0;
    double all = 0;
    double marks = 0;
    double marks_shown = 0;
    for (guint i = 0; i < now->len; i++) {
        all += pow(g_array_index(now, NamedProbability, i).value, 2);
    }
    for (guint i = 0; i < then->len; i++) {
        NamedProbability signal = g_array_index(then, NamedProbability, i);
        double both = pow(fmin(signal.value, fmax(probabilities_find(now, signal.name), 0)), 2);
        double weight = pow(signal.value, 2);
        bool is_mark = component && is_signal_of(signal.name, component);
        shared += both;
        all += weight - both;
        marks += is_mark ? weight : 0;
        marks_shown += is_mark ? both : 0;
    }
    return all > 0 ? sqrt(shared / all) * (marks > 0 ? marks_shown / marks : shared / all) : 0;
}

static void term_raise(Hypothesis *hypothesis, double value) {
    Feature *term = &hypothesis->terms[WEIGHT_EXAMPLE];
    term->value = fmax(term->value, value);
}

void resemblance_weigh(const SystemView *view, const GArray *labelled_examples, size_t except,
                       GArray *hypotheses) {
    g_autoptr(GArray) now = probabilities_new();
    signals_note(view->table, now);
    for (guint i = 0; i < labelled_examples->len; i++) {
        const LabelledExample *labelled_example =
            &g_array_index(labelled_examples, LabelledExample, i);
        const Truth *truth = &labelled_example->window.truth;
        const GArray *then = labelled_example->confidences.signals;
        if (i == except || !labelled_example->located) {
            continue;
        }
        if (truth->count == 0) {
            term_raise(
                hypothesis_at(hypotheses, truth->workload ? HYPOTHESIS_LOAD : HYPOTHESIS_NOTHING),
                resemblance(now, then, NULL));
        }
        for (const Origin *origin = truth->origins; origin < truth->origins + truth->count;
             origin++) {
            size_t c = system_view_find_any_case(view, origin->component);
            if (c != NO_COMPONENT) {
                term_raise(hypothesis_of_origin(hypotheses, c),
                           resemblance(now, then, origin->component));
            }
        }
    }
    pairs_update(hypotheses);
}
