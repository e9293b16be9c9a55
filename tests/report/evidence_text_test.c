#include "report/evidence_text.h"

#include "engine/diagnosis/diagnosis.h"
#include "support/check.h"

#define FLAT "▁▁▁▁▁▁▁▁▁▁▁▁▁▁▁▁"

static char *text_of(const Symptom *symptoms, guint count, size_t width) {
    g_autoptr(GArray) array = g_array_new(false, false, sizeof(Symptom));
    g_array_append_vals(array, symptoms, count);
    g_auto(Page) page = page_make((PageStyle){.width = width});
    page_label(&page, "Evidence");
    evidence_write_text(&page, array);
    return g_strdup(page.text->str);
}

TEST(a_long_name_gets_a_line_of_its_own) {
    Symptom symptom = {.series = "container_cpu_usage_seconds_total{pod=\"cart-7d9f8b6c5d-b9qzt\"}",
                       .component = "cart",
                       .replica = "cart-7d9f8b6c5d-b9qzt",
                       .unit = UNIT_NONE,
                       .baseline = 1,
                       .incident = 4};
    g_autofree char *wide = text_of(&symptom, 1, 120);
    g_autofree char *narrow = text_of(&symptom, 1, 80);
    assert_contains(wide, "-b9qzt container_cpu_usage_seconds_total  1  ->  4  " FLAT "\n");
    assert_string_equal(narrow,
                        "  Evidence       cart-7d9f8b6c5d-b9qzt container_cpu_usage_seconds_total\n"
                        "                   " FLAT "  1 -> 4\n");
}

TEST(what_a_model_attributes_is_marked_and_explained) {
    const Symptom symptoms[] = {
        {.series = "plain", .component = "db", .unit = UNIT_NONE},
        {.series = "fresh", .component = "db", .unit = UNIT_NONE, .attributed = true},
        {.series = "known",
         .component = "db",
         .unit = UNIT_NONE,
         .attributed = true,
         .learned_on = "eu"},
    };
    g_autofree char *unmarked = text_of(symptoms, 1, 80);
    assert_null(strstr(unmarked, "attributed"));
    g_autofree char *text = text_of(symptoms, G_N_ELEMENTS(symptoms), 80);
    assert_contains(text, "plain  0  ->  0  " FLAT "\n");
    assert_contains(text, "fresh  0  ->  0  " FLAT " *\n");
    assert_contains(text, "known  0  ->  0  " FLAT " +\n");
    assert_contains(text, "* attributed by a model of this incident\n");
    assert_contains(text, "+ attributed by a model of earlier incidents on eu\n");
}

TEST(a_log_line_says_when_it_was_first_seen_if_that_is_known) {
    Symptom symptom = {.series = "log_messages",
                       .component = "db",
                       .unit = UNIT_NONE,
                       .message = "flush took <*> ms",
                       .example = "flush took 912 ms"};
    g_autofree char *unknown = text_of(&symptom, 1, 80);
    assert_null(strstr(unknown, "first seen"));
    symptom.first_seen = INT64_C(1772452805250);
    g_autofree char *text = text_of(&symptom, 1, 80);
    assert_contains(text, "flush took 912 ms\n"
                          "                 first seen 2026-03-02 12:00:05 UTC\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_long_name_gets_a_line_of_its_own),
        cmocka_unit_test(what_a_model_attributes_is_marked_and_explained),
        cmocka_unit_test(a_log_line_says_when_it_was_first_seen_if_that_is_known),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
