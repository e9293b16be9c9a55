#include "engine/recall/similarity.h"

#include <math.h>

#include "support/check.h"
#include "support/past.h"

static double similarity(Probe *probe, const char *a, const char *b) {
    g_autoptr(Signature) left = past_signature(a);
    g_autoptr(Signature) right = past_signature(b);
    probe_aim(probe, left);
    return probe_similarity(probe, right);
}

/* One probe throughout: it must forget each signature before the next. */
TEST(cases_worked_by_hand) {
    g_autoptr(Probe) probe = probe_new();
    assert_near(similarity(probe, "cpu=9 disk=-3", "disk=-3 cpu=9"), 1, 0);
    assert_near(similarity(probe, "free=9", "cpu=9"), 0, 0);
    assert_near(similarity(probe, "cpu=9", "cpu=-9"), 0, 0);
    assert_near(similarity(probe, "cpu=9", "cpu=9 disk=9"), sqrt(0.5), 1e-12);
    assert_near(similarity(probe, "cpu=9 disk=99", "cpu=99 disk=9"), 0.8, 1e-3);
    assert_near(similarity(probe, "cpu=9", "cpu=99"), 1, 0);
    assert_near(similarity(probe, "cpu=9", "cpu=99999"), 0.5, 1e-3);
    assert_near(similarity(probe, "", "cpu=9"), 0, 0);
    assert_near(similarity(probe, "cpu=9", ""), 0, 0);
}

TEST(differences_are_plain_moves_that_the_other_lacks_largest_first) {
    g_autoptr(Signature) now = past_signature("both=50 new=20 flipped=30 slight=4 weaker=3");
    g_autoptr(Signature) then = past_signature("both=6 gone=-8 flipped=-30 weaker=90 new=0.5");
    Difference found[4];
    assert_int_equal(signature_differences(now, then, found, 4), 3);
    assert_string_equal(found[0].series, "flipped");
    assert_string_equal(found[1].series, "new");
    assert_string_equal(found[2].series, "gone");
    assert_near(found[2].now, 0, 0);
    assert_near(found[2].then, -8, 0.01);
    assert_int_equal(signature_differences(now, then, found, 1), 1);
    assert_int_equal(signature_differences(now, now, found, 4), 0);
}

#define SLOW "web=99 api=99 db=99 checkout=99 "

static bool is_same(const char *a, const char *b) {
    g_autoptr(Probe) probe = probe_new();
    g_autoptr(Signature) other = past_signature(b);
    return probe_confirms(probe, other, similarity(probe, a, b));
}

TEST(the_same_symptoms_from_another_cause_are_another_problem) {
    assert_true(is_same(SLOW "load=40", SLOW "errors=40"));
    assert_false(is_same(SLOW "Cpu=40", SLOW "Disk=40"));
    assert_false(is_same(SLOW "Cpu=40", SLOW "Cpu=-40"));
}

TEST(a_stray_series_or_a_missing_log_does_not_part_one_problem) {
    assert_true(is_same(SLOW "Stray=6", SLOW "Cpu=1"));
    assert_true(is_same(SLOW "Disk=40 Log=40", SLOW "Disk=40"));
    assert_true(is_same(SLOW "Disk=40", SLOW "Disk=3"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cases_worked_by_hand),
        cmocka_unit_test(differences_are_plain_moves_that_the_other_lacks_largest_first),
        cmocka_unit_test(the_same_symptoms_from_another_cause_are_another_problem),
        cmocka_unit_test(a_stray_series_or_a_missing_log_does_not_part_one_problem),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
