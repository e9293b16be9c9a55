#include "serve/api/client_error.h"

#include "support/check.h"

TEST(only_what_a_client_can_use_is_left) {
    static const char *const cases[][2] = {
        {"/srv/a.db: there is no incident 12; `culprit incidents` lists them",
         "there is no incident 12"},
        {"too few epochs; narrow --incident, or add data", "too few epochs; add data"},
        {"too long; narrow it, or wait", "too long; narrow it, or wait"},
        {"start: \"a; --b\" is no time; write \"x, or --y\"",
         "start: \"a; --b\" is no time; write \"x, or --y\""},
        {"", ""},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *shown = client_error(cases[i][0], "/srv/a.db");
        assert_string_equal(shown, cases[i][1]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(only_what_a_client_can_use_is_left)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
