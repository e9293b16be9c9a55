#include "engine/recall/phases.h"

#include "support/check.h"
#include "support/past.h"

/* A letter per epoch: b for a backup, c for a cold cache, x for something new. */
static GArray *phases_of(const char *story) {
    g_autoptr(PastIncidents) past = past_incidents_new();
    past_add(past, 0, "latency=40 Disk=40", "backup");
    past_add(past, 100, "latency=40 Misses=40", "cold");
    const PastIncident *incident = past_add(past, 200, "latency=40 Cpu=40", "itself");
    g_autoptr(GArray) epochs = epoch_signatures_new();
    for (const char *letter = story; *letter; letter++) {
        EpochSignature epoch = {letter - story,
                                past_signature(*letter == 'b'   ? "latency=30 Disk=50"
                                               : *letter == 'c' ? "latency=30 Misses=50"
                                                                : "latency=30 Cpu=50")};
        g_array_append_val(epochs, epoch);
    }
    return phases_find(past, incident, epochs);
}

TEST(each_lasting_problem_is_a_phase) {
    g_autoptr(GArray) phases = phases_of("xbbbbbxbbbbxxxxxcccc");
    assert_int_equal(phases->len, 2);
    assert_string_equal(g_array_index(phases, Phase, 0).label, "backup");
    assert_int_equal(g_array_index(phases, Phase, 0).start, 1);
    assert_string_equal(g_array_index(phases, Phase, 1).label, "cold");
    assert_int_equal(g_array_index(phases, Phase, 1).start, 16);
}

TEST(one_problem_with_stray_epochs_has_no_phases) {
    g_autoptr(GArray) phases = phases_of("cbbbbcccbbbbxxxxx");
    assert_int_equal(phases->len, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_lasting_problem_is_a_phase),
        cmocka_unit_test(one_problem_with_stray_epochs_has_no_phases),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
