#include "engine/logs/template.h"

#include "base/names.h"
#include "support/logs.h"

static LogTemplate *logged_at(uint64_t id, const char *line, int count, TimeMs time) {
    LogTemplate *template = template_new(id, 0, line, LEVEL_INFO);
    Occurrences *occurrences = template_occurrences(template, name_intern("db"));
    while (count-- > 0) {
        occurrences_add(occurrences, &(LogRecord){.text = slice_of(line), .time = time},
                        (uint32_t)(time / SECOND_MS));
    }
    return template;
}

TEST(absorbing_keeps_counts_times_examples_and_ids) {
    LogTemplate *early = logged_at(1, "early", 5, HOUR_MS);
    LogTemplate *late = logged_at(2, "late", 9, DAY_MS);
    template_add_aliases(early, late);
    template_absorb(early, late);
    const Occurrences *both = early->occurrences->pdata[0];
    assert_int_equal(template_count(early), 14);
    assert_int_equal(both->span.end, DAY_MS + 1);
    assert_string_equal(occurrences_example(both, (TimeRange){0, 2 * HOUR_MS}), "early");
    assert_string_equal(occurrences_example(both, (TimeRange){DAY_MS, 2 * DAY_MS}), "late");
    assert_int_equal(g_array_index(early->aliases, uint64_t, 0), 2);
    assert_ptr_equal(template_final(late), early);
    template_free(early);
    template_free(late);
}

TEST(an_example_is_bounded) {
    g_autoptr(GString) log = g_string_new("ERROR first\n");
    for (int i = 0; i < 1000; i++) {
        g_string_append(log, "\tat amqp://a:tiger-tiger-tiger@b\n");
    }
    g_autoptr(LogDigest) digest = digest_of(NULL, log->str);
    const LogTemplate *template = digest->templates->pdata[0];
    const GString *example = ((Occurrences *)template->occurrences->pdata[0])->examples[0].text;
    assert_true(g_str_has_prefix(example->str, "ERROR first\n\tat amqp://a:***@b\n"));
    assert_true(example->len <= 1024);
    assert_null(strstr(example->str, ":ti"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(absorbing_keeps_counts_times_examples_and_ids),
        cmocka_unit_test(an_example_is_bounded),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
