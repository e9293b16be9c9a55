#include "engine/recall/signature.h"

#include <math.h>

#include "base/names.h"
#include "support/check.h"
#include "support/past.h"

TEST(a_deviation_is_the_signed_logarithm_in_thousandths) {
    assert_int_equal(deviation_of_score(M_E - 1), 1000);
    assert_int_equal(deviation_of_score(-9), -2303);
    assert_int_equal(deviation_of_score(NAN), 0);
    assert_int_equal(deviation_of_score(-INFINITY), -INT16_MAX);
    assert_near(score_of_deviation(deviation_of_score(-40)), -40, 0.03);
}

TEST(of_a_repeated_series_the_first_entry_stays) {
    g_autoptr(Signature) signature = past_signature("cpu=9 disk=4 cpu=1 free=2");
    signature_drop_repeats(signature);
    assert_int_equal(signature->len, 3);
    assert_int_equal(signature_entry(signature, 0)->deviation, 2303);
    assert_string_equal(name_text(signature_entry(signature, 2)->series), "free");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_deviation_is_the_signed_logarithm_in_thousandths),
        cmocka_unit_test(of_a_repeated_series_the_first_entry_stays),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
