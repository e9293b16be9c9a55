#include "engine/diagnosis/runner_up.h"

#include "base/names.h"
#include "support/check.h"
#include "support/past.h"

/* api calls db, and they are the two likeliest. Nothing is measured. */
static Diagnosis *rivals_new(double db, double api) {
    Diagnosis *diagnosis = past_diagnosis(1, 0, 30);
    Suspect *suspects = (Suspect *)diagnosis->suspects->data;
    g_free(suspects[1].component);
    suspects[1].component = g_strdup("api");
    suspects[0].probability = db;
    suspects[1].probability = api;
    evidence_table_free(diagnosis->table);
    diagnosis->table = evidence_table_new();
    g_array_append_vals(diagnosis->table->calls, &(Call){name_intern("api"), name_intern("db")}, 1);
    return diagnosis;
}

static void measure(Diagnosis *diagnosis, const char *component, Signal signal) {
    bool is_call = signal == SIGNAL_OUTBOUND_LATENCY;
    evidence_table_add(diagnosis->table,
                       &(EvidenceRow){.component = name_intern(component),
                                      .caller = is_call ? name_intern("api") : NULL,
                                      .callee = is_call ? name_intern("db") : NULL,
                                      .signal = signal});
}

static void assert_advice(const Diagnosis *diagnosis, const char *expected) {
    g_autofree char *advice = runner_up_advice(diagnosis);
    assert_string_equal(advice ? advice : "none", expected);
}

TEST(it_asks_for_what_is_not_measured_and_then_for_a_trial) {
    g_autoptr(Diagnosis) diagnosis = rivals_new(0.55, 0.4);
    const Signal own[] = {SIGNAL_CPU, SIGNAL_MEMORY, SIGNAL_DISK, SIGNAL_MESSAGES};
    for (size_t i = 0; i < G_N_ELEMENTS(own); i++) {
        measure(diagnosis, "db", own[i]);
    }
    measure(diagnosis, "api", SIGNAL_CPU);
    assert_advice(diagnosis, "To tell db from api, look at what was not measured: the calls from "
                             "api to db as api sees them; the memory, disk and logs of api");
    for (size_t i = 0; i < G_N_ELEMENTS(own); i++) {
        measure(diagnosis, "api", own[i]);
    }
    measure(diagnosis, "api", SIGNAL_OUTBOUND_LATENCY);
    assert_advice(diagnosis,
                  "To tell db from api, relieve or restart db, and see whether api recovers too");
}

TEST(without_any_known_call_it_asks_for_the_call_graph) {
    g_autoptr(Diagnosis) diagnosis = rivals_new(0.52, 0.48);
    g_array_set_size(diagnosis->table->calls, 0);
    evidence_table_add(
        diagnosis->table,
        &(EvidenceRow){.component = name_intern("api"), .signal = SIGNAL_LATENCY, .rarity = 50});
    g_autofree char *advice = runner_up_advice(diagnosis);
    assert_contains(advice, "To tell db from api, say who calls whom, with --topology");
}

TEST(a_plain_lead_two_faults_and_an_annotated_incident_need_none) {
    g_autoptr(Diagnosis) plain = rivals_new(0.85, 0.12);
    g_autoptr(Diagnosis) both = rivals_new(0.95, 0.9);
    g_autoptr(Diagnosis) settled = rivals_new(0.5, 0.45);
    settled->annotation.component = g_strdup("api");
    assert_advice(plain, "none");
    assert_advice(both, "none");
    assert_advice(settled, "none");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_asks_for_what_is_not_measured_and_then_for_a_trial),
        cmocka_unit_test(without_any_known_call_it_asks_for_the_call_graph),
        cmocka_unit_test(a_plain_lead_two_faults_and_an_annotated_incident_need_none),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
