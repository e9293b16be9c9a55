#include "ingest/files/table_series.h"

#include "support/loading.h"

TEST(repeated_and_missing_names_are_told_apart) {
    g_autoptr(Loaded) loaded = load_text(NULL, "time,a,a,\n1772442000,1,2,3\n");
    assert_series(loaded, "a", 1);
    assert_series(loaded, "a{column=\"3\"}", 2);
    assert_series(loaded, "column 4", 3);
    assert_contains(loaded->warnings, "several columns are named \"a\"");
}

TEST(old_grafana_rows_name_their_series) {
    g_autoptr(Loaded) loaded = load_text(NULL, "Series;Time;Value\n"
                                               "a{x=1};2026-03-02T09:00:00Z;1,200\n"
                                               "a{x=1};2026-03-02T09:01:00Z;1,300.5\n"
                                               "b;2026-03-02T09:01:00Z;7\n");
    assert_series(loaded, "a{x=\"1\"}", 1200, 1300.5);
    assert_series(loaded, "b", NAN, 7);
}

TEST(each_value_column_of_a_long_table_is_a_metric) {
    g_autoptr(Loaded) loaded = load_text(NULL, "time,service,cpu,lag\n1772442000,web,1,\n"
                                               "1772442000,db,2,3\n1772442060,web,4,\n");
    assert_series(loaded, "cpu{service=\"web\"}", 1, 4);
    assert_series(loaded, "lag{service=\"db\"}", 3, NAN);
    assert_int_equal(frame_series_count(loaded->frame), 3);
}

TEST(measurements_fields_and_tags_make_one_name) {
    g_autoptr(Loaded) loaded =
        load_text(NULL, "time,value,field,measurement,tags\n1772442000,5,idle,cpu,\"b=2,a=1\"");
    assert_series(loaded, "cpu_idle{a=\"1\",b=\"2\"}", 5);
}

TEST(a_query_is_the_metric_and_its_group_the_labels) {
    g_autoptr(Loaded) loaded =
        load_text(NULL, "query,group,time,value\n"
                        "avg:cpu{env:prod} by {service},service:cart,1772442000,5\n"
                        "avg:lag{*},*,1772442000,7\n");
    assert_series(loaded, "avg:cpu{env:prod} by {service}{service=\"cart\"}", 5);
    assert_series(loaded, "avg:lag{*}{group=\"*\"}", 7);
    assert_string_equal(loaded->observations->meanings[0].component, "cart");
}

TEST(units_may_have_a_column_or_a_row) {
    g_autoptr(Loaded) column = load_text(
        NULL, "time,metric,value,unit\n1772442000,wait,250,ms\n1772442060,wait,2,Seconds\n");
    assert_series(column, "wait", 0.25, 2);
    g_autoptr(Loaded) row = load_text(NULL, "time,wait\n,ms\n1772442000,250\n");
    assert_series(row, "wait", 250);
    assert_near(loaded_info(row, "wait")->unit.scale, 1e-3, 0);
}

TEST(a_unit_after_many_plain_rows_is_not_mixed_in) {
    g_autoptr(GString) text = g_string_new("time,wait\n");
    for (int i = 0; i < 6000; i++) {
        g_string_append_printf(text, "%d,950\n", 1772442000 + i);
    }
    assert_refused(
        g_string_append(text, "1772449000,1.2 s\n")->str,
        "metrics.csv:6002: in column \"wait\", \"1.2 s\" is among cells with and without");
}

TEST(a_repeated_name_is_told_apart_in_a_long_table_too) {
    g_autoptr(Loaded) loaded = load_text(NULL, "time,host,a,a\n1772442000,x,1,2\n");
    assert_series(loaded, "a{host=\"x\"}", 1);
    assert_series(loaded, "a{column=\"4\",host=\"x\"}", 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(repeated_and_missing_names_are_told_apart),
        cmocka_unit_test(old_grafana_rows_name_their_series),
        cmocka_unit_test(each_value_column_of_a_long_table_is_a_metric),
        cmocka_unit_test(measurements_fields_and_tags_make_one_name),
        cmocka_unit_test(a_query_is_the_metric_and_its_group_the_labels),
        cmocka_unit_test(units_may_have_a_column_or_a_row),
        cmocka_unit_test(a_unit_after_many_plain_rows_is_not_mixed_in),
        cmocka_unit_test(a_repeated_name_is_told_apart_in_a_long_table_too),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
