#include "support/loading.h"

TEST(accesses_in_any_order_become_a_trace_and_a_footprint_per_component) {
    g_autoptr(Loaded) loaded = load_text(NULL, "Time;Component;Key;Note\n"
                                               "1772442060,5;db;a\n1772442000;db;a\n"
                                               "1772442001;cache;a\n1772442002;db;b\n"
                                               "1772442003;db;a\n17724");
    assert_series(loaded, "cache_footprint_keys{component=\"db\"}", 2, 1);
    assert_series(loaded, "cache_footprint_keys{component=\"cache\"}", 1, NAN);
    const Accesses *db = loaded->observations->access_traces->pdata[0];
    assert_int_equal(db->accesses->len, 4);
    assert_int_equal(g_array_index(db->accesses, Access, 3).time, MORNING_MS + 60500);
}

TEST(without_a_component_the_files_name_tells_it) {
    g_autoptr(Loaded) loaded =
        load_files(NULL, (const char *const[]){"db.1.csv", "time,page\n1772442000,7\n", "db.2.json",
                                               "{\"ts\": 1772442001, \"key\": 8}\n", NULL});
    assert_series(loaded, "cache_footprint_keys{component=\"db\"}", 2);
}

TEST(a_long_table_of_metrics_is_no_trace) {
    g_autoptr(Loaded) loaded =
        load_text(NULL, "time,key,value\n1772442000,cpu,1\n1772442060,cpu,2\n");
    assert_int_equal(loaded->observations->access_traces->len, 0);
}

TEST(a_bad_time_is_named) {
    assert_refused("time,key\n1772442000,a\nnoon,b\n", "metrics.csv:3: \"noon\" is not a date");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(accesses_in_any_order_become_a_trace_and_a_footprint_per_component),
        cmocka_unit_test(without_a_component_the_files_name_tells_it),
        cmocka_unit_test(a_long_table_of_metrics_is_no_trace),
        cmocka_unit_test(a_bad_time_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
