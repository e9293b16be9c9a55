#include "ingest/files/header_names.h"

#include "support/loading.h"

/* The last row of `text` is data, and the one before it the header. */
static void assert_names(const char *text, const char *expected) {
    g_autoptr(GPtrArray) rows = rows_of(text);
    g_autofree CsvRow *names = header_names_repair((const CsvRow *const *)rows->pdata,
                                                   rows->len - 2, rows->pdata[rows->len - 1]);
    g_auto(GStrv) wanted = g_strsplit(expected, "|", -1);
    assert_int_equal(names->count, g_strv_length(wanted));
    for (size_t i = 0; i < names->count; i++) {
        assert_string_equal(names->cells[i], wanted[i]);
    }
}

TEST(labels_split_at_a_comma_are_joined) {
    assert_names("t,a{x=\"1\",y=\"2\",z=3},b\n0,1,2", "t|a{x=\"1\",y=\"2\",z=3}|b");
    assert_names("\"t\",\"a{x=\"1\", y=\"2\"}\",\"b\"\n0,1,2", "t|a{x=\"1\",y=\"2\"}|b");
    assert_names("t,a{,b\n0,1,2", "t|a{|b");
}

TEST(rows_above_complete_names_that_repeat_or_are_missing) {
    assert_names(",web,,db\nt,cpu,mem,cpu\n0,1,2,3", "t|web cpu|web mem|db cpu");
    assert_names(",web,db\n,cpu,cpu\nt,,\n0,1,2", "t|web cpu|db cpu");
}

TEST(distinct_names_and_titles_are_left_alone) {
    assert_names("id,m1,m2\nt,a,b\n0,1,2", "t|a|b");
    assert_names("Dashboard,Checkout,\nt,a,a\n0,1,2", "t|a|a");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(labels_split_at_a_comma_are_joined),
        cmocka_unit_test(rows_above_complete_names_that_repeat_or_are_missing),
        cmocka_unit_test(distinct_names_and_titles_are_left_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
