/* What bench/scale.py asks of a million series, of ten thousand. */
#include "support/estate.h"

#include <omp.h>

#include "support/check.h"

static Estate *estate_played(Trouble trouble) {
    Estate *estate = estate_new((EstateShape){100, 2, 360, trouble, {0}});
    for (size_t epoch = 0; epoch < estate->shape.epoch_count; epoch++) {
        estate_measure(estate);
        estate_step(estate);
    }
    return estate;
}

TEST(a_planted_fault_ranks_first_on_any_number_of_threads) {
    g_autoptr(Estate) estate = estate_played(TROUBLE_FAULT);
    for (Comparison comparison = 0; comparison < COMPARISON_COUNT; comparison++) {
        omp_set_num_threads(1);
        g_autoptr(Diagnosis) alone = estate_diagnose(estate, comparison);
        omp_set_num_threads(3);
        g_autoptr(Diagnosis) together = estate_diagnose(estate, comparison);
        assert_int_equal(alone->verdict, VERDICT_FAULT);
        assert_string_equal(g_array_index(alone->suspects, Suspect, 0).component, estate->faulty);
        assert_contains(g_array_index(alone->symptoms, Symptom, 0).series, "disk_busy_percent");
        assert_int_equal(alone->suspects->len, together->suspects->len);
        for (guint i = 0; i < alone->suspects->len; i++) {
            assert_near(g_array_index(together->suspects, Suspect, i).probability,
                        g_array_index(alone->suspects, Suspect, i).probability, 0);
        }
        assert_int_equal(alone->signature->len, SIGNATURE_MOST_ENTRIES);
        assert_memory_equal(alone->signature->data, together->signature->data,
                            SIGNATURE_MOST_ENTRIES * sizeof(SignatureEntry));
    }
}

TEST(healthy_series_give_none) {
    g_autoptr(Estate) estate = estate_played(TROUBLE_NONE);
    for (Comparison comparison = 0; comparison < COMPARISON_COUNT; comparison++) {
        g_autoptr(Diagnosis) diagnosis = estate_diagnose(estate, comparison);
        assert_int_equal(diagnosis->verdict, VERDICT_NONE);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_planted_fault_ranks_first_on_any_number_of_threads),
        cmocka_unit_test(healthy_series_give_none),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
