#include "engine/diagnosis/recall_result.h"

#include "engine/diagnosis/diagnose.h"
#include "support/check.h"
#include "support/past.h"
#include "support/trace.h"

enum { ONSET = 100, END = 120 };

/* Two components' CPUs rise together: nothing in the data says which started it. */
static Diagnosis *twins_diagnose(const PastIncidents *past, const GArray *labelled_examples) {
    const char *names[] = {"api_cpu_percent",   "db_cpu_percent",    "web_cpu_percent",
                           "cache_cpu_percent", "queue_cpu_percent", NULL};
    g_autoptr(Observations) trace =
        trace_new((TraceShape){.names = names, .epoch_count = END, .seed = 1});
    trace_shift(trace, names[0], ONSET, END, 15);
    trace_shift(trace, names[1], ONSET, END, 15);
    g_auto(EpochSet) incident = trace_epochs(trace, ONSET, END);
    DiagnoseOptions options = {.incident = epoch_set_span(&incident, trace->frame),
                               .past = past,
                               .labelled_examples = labelled_examples};
    g_autoptr(GPtrArray) diagnoses = diagnose(trace, &options, NULL, NULL);
    return g_ptr_array_steal_index(diagnoses, 0);
}

TEST(one_annotation_decides_the_next_ranking) {
    const char *components[] = {"api", "db"};
    for (size_t i = 0; i < G_N_ELEMENTS(components); i++) {
        g_autoptr(PastIncidents) past = past_incidents_new();
        past_add(past, 0, "api_cpu_percent=6 db_cpu_percent=6", "spin")->annotation.component =
            g_strdup(components[i]);
        past_add(past, 60, "api_cpu_percent=6", "other")->annotation.component =
            g_strdup("retired");
        g_autoptr(GArray) labelled_examples = labelled_examples_new();
        LabelledExample labelled_example = {.located = true, .confidences = confidences_new()};
        truth_add(&labelled_example.window.truth, components[i], NULL, NULL);
        probabilities_add(labelled_example.confidences.signals, "api/cpu use", 0.7);
        probabilities_add(labelled_example.confidences.signals, "db/cpu use", 0.7);
        g_array_append_val(labelled_examples, labelled_example);
        g_autoptr(Diagnosis) diagnosis = twins_diagnose(past, labelled_examples);
        assert_string_equal(diagnosis->recall_result.known_as, "spin");
        assert_string_equal(g_array_index(diagnosis->suspects, Suspect, 0).component,
                            components[i]);
    }
}

TEST(without_a_memory_no_signature_is_made) {
    g_autoptr(Diagnosis) diagnosis = twins_diagnose(NULL, NULL);
    assert_int_equal(diagnosis->signature->len, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_annotation_decides_the_next_ranking),
        cmocka_unit_test(without_a_memory_no_signature_is_made),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
