#include "engine/series/series_info.h"

#include "support/check.h"

static void assert_reads_as(const char *name, const char *canonical) {
    g_autoptr(SeriesInfo) info = series_info_new(name);
    g_autofree char *formatted = series_name_format(info->metric, info->labels, info->label_count);
    assert_string_equal(info->name, name);
    assert_string_equal(formatted, canonical);
}

TEST(every_spelling_of_labels_reads_the_same) {
    const char *spellings[] = {
        "cpu{app=\"db\",pod=\"db-0\"}",
        "cpu{pod=\"db-0\", app=\"db\",}",
        "cpu {app: db, pod: db-0}",
        "cpu{app='db' , pod = db-0 }",
        "{__name__=\"cpu\", app=\"db\", pod=\"db-0\"}",
        "{\"cpu\", \"app\"=\"db\", pod=\"db-0\"}",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(spellings); i++) {
        assert_reads_as(spellings[i], spellings[0]);
    }
}

TEST(values_keep_their_punctuation) {
    const char *name = "up{path=\"a,b=\\\"c\\\"}\\\\\\n\"}";
    g_autoptr(SeriesInfo) info = series_info_new(name);
    assert_string_equal(series_info_label(info, "path"), "a,b=\"c\"}\\\n");
    assert_null(series_info_label(info, "other"));
    assert_reads_as(name, name);
}

TEST(only_the_last_braces_hold_labels) {
    const char *metrics[] = {"GET /users/{id}", "avg:cpu{env:prod} by {service}",
                             "sum:hits{*}.as_count()"};
    for (size_t i = 0; i < G_N_ELEMENTS(metrics); i++) {
        g_autofree char *name = series_name_format(metrics[i], &(Label){"path", "/}{"}, 1);
        g_autoptr(SeriesInfo) info = series_info_new(name);
        assert_string_equal(info->metric, metrics[i]);
        assert_string_equal(series_info_label(info, "path"), "/}{");
    }
}

TEST(braces_without_labels_are_part_of_the_metric) {
    const char *names[] = {"GET /users/{id}", "a{b=\"c}", "a{=1}", "}", "", "a{b=\"c\"d}"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autoptr(SeriesInfo) info = series_info_new(names[i]);
        assert_string_equal(info->metric, names[i]);
        assert_int_equal(info->label_count, 0);
    }
}

TEST(a_pattern_matches_the_name_or_the_metric) {
    g_autoptr(SeriesInfo) info = series_info_new("cpu_percent{app=\"db\"}");
    assert_true(series_info_matches(info, "*_percent"));
    assert_true(series_info_matches(info, "*app=\"d?\"*"));
    assert_false(series_info_matches(info, "cpu"));
}

TEST(a_copy_stands_alone) {
    static const char *const names[] = {
        "plain",  "", "cpu{z=\"1\",a=\"\"}", "broken{a=\"1}", "{a=\"1\",__name__=\"up\"}",
        "empty{}"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        SeriesInfo *original = series_info_new(names[i]);
        g_autoptr(SeriesInfo) copy = series_info_copy(original);
        series_info_free(original);
        g_autoptr(SeriesInfo) fresh = series_info_new(names[i]);
        g_autofree char *expected =
            series_name_format(fresh->metric, fresh->labels, fresh->label_count);
        g_autofree char *actual = series_name_format(copy->metric, copy->labels, copy->label_count);
        assert_string_equal(copy->name, names[i]);
        assert_string_equal(actual, expected);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_spelling_of_labels_reads_the_same),
        cmocka_unit_test(values_keep_their_punctuation),
        cmocka_unit_test(only_the_last_braces_hold_labels),
        cmocka_unit_test(braces_without_labels_are_part_of_the_metric),
        cmocka_unit_test(a_pattern_matches_the_name_or_the_metric),
        cmocka_unit_test(a_copy_stands_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
