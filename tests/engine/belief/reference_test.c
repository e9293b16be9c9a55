/* bench/belief_reference.py writes the file: exported networks, with pyAgrum's posteriors. */
#include "support/check.h"
#include "support/networks.h"

TEST(the_engine_agrees_with_pyagrum) {
    g_autofree char *text = NULL;
    assert_true(
        g_file_get_contents(SOURCE_DIR "/tests/engine/belief/pyagrum.jsonl", &text, NULL, NULL));
    g_auto(GStrv) exports = g_strsplit(g_strchomp(text), "\n", -1);
    assert_int_equal(g_strv_length(exports), 6);
    for (char **export = exports; *export; export ++) {
        assert_true(assert_export_holds(*export) > 20);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_engine_agrees_with_pyagrum),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
