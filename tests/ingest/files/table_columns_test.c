#include "ingest/files/table_columns.h"

#include "support/loading.h"

/* A letter per column, in the order of ColumnUse. */
static TableColumns assert_uses(const char *text, const char *expected) {
    g_autoptr(GPtrArray) rows = rows_of(text);
    TableHeader header;
    assert_true(table_header_find(NULL, (const CsvRow *const *)rows->pdata, rows->len, false,
                                  &(size_t){0}, &header));
    TableColumns columns = table_columns_judge(&header, true);
    g_autofree char *letters = g_malloc0(header.names->count + 1);
    for (size_t i = 0; i < header.names->count; i++) {
        letters[i] = ".-VMmLSU"[columns.uses[i]];
    }
    assert_string_equal(letters, expected);
    g_clear_pointer(&columns.uses, g_free);
    return columns;
}

TEST(text_beside_distinct_times_only_comments) {
    assert_false(
        assert_uses(",time,a,state,status,\n0,10,1,ok,200,\n1,20,2,bad,500,", "..V-V.").is_long);
}

TEST(overlapping_exports_are_not_recurring_times) {
    assert_uses("time,a,state,id\n10,1,ok,7\n20,2,bad,8\n10,1,ok,7\n20,2,bad,8\n30,3,ok,9", ".V-V");
}

TEST(text_beside_recurring_times_names_series) {
    assert_true(assert_uses("time,thing,cpu\n10,a,1\n10,b,2", ".LV").is_long);
    assert_uses("time,box,cpu\n10,a,1\n11,b,2\n20,a,3\n21,b,4\n30,a,5\n31,b,6", ".LV");
    assert_uses("time,thing,value\n10,a,1\n20,a,2", ".MV");
    assert_uses("time,host,value\n10,a,1\n20,a,2", ".LV");
    assert_uses("time,name,metric,value,unit\n10,a,b,1,ms", ".LMVU");
    assert_uses("_time,_value,_field,_measurement,tags\n10,1,a,b,x=1", ".VMmS");
}

TEST(a_column_of_numbers_may_have_a_word_but_not_many) {
    assert_uses("time,a,version\n10,1,1.2\n20,oops,1.2.1\n30,3,1.2.2\n40,4,1.3", ".V-");
}

TEST(numbers_name_series_under_a_known_name) {
    assert_uses("time,status,cpu\n10,200,1\n10,500,2", ".LV");
    assert_uses("time,cpu,value\n10,0,1\n10,1,2", ".LV");
}

TEST(cells_show_the_mark_units_and_messages) {
    TableColumns columns = assert_uses("time,a,message\n10,\"1,5 ms\",hello", ".V-");
    assert_int_equal(columns.mark, DECIMAL_COMMA);
    assert_true(columns.has_units && columns.has_messages);
}

TEST(numbers_that_tell_the_rows_of_a_time_apart_name_series) {
    assert_uses("time,slot,limit,lag\n10,1,4,5\n10,2,8,6\n20,1,4,7\n20,2,8,8\n30,1,4,9\n30,2,8,3",
                ".LVV");
    assert_uses("time,a,b,lag\n10,1,1,.5\n10,1,2,.5\n10,2,1,.5\n20,1,1,.5\n20,1,2,.5\n20,2,1,.5\n"
                "30,1,1,.5\n30,1,2,.5\n30,2,1,.5",
                ".LLV");
    assert_uses("time,worker,lag\n10,0,5\n11,1,6\n20,0,7\n21,1,8\n30,0,9\n31,1,3", ".LV");
}

TEST(counts_stay_values_although_times_recur) {
    assert_uses("time,errors,lag\n10,0,.1\n10,0,.2\n20,1,.3\n20,0,.4\n30,0,.5\n30,0,.6", ".VV");
    assert_uses("time,pod,errors,lag\n10,a,0,1\n10,b,1,2\n20,a,0,3\n20,b,1,4\n30,a,0,5\n30,b,1,6",
                ".LVV");
    assert_uses("time,worker,web\n10,3,5\n20,3,6\n30,4,7\n40,4,8\n50,3,9\n60,3,3", ".VV");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(text_beside_distinct_times_only_comments),
        cmocka_unit_test(overlapping_exports_are_not_recurring_times),
        cmocka_unit_test(text_beside_recurring_times_names_series),
        cmocka_unit_test(a_column_of_numbers_may_have_a_word_but_not_many),
        cmocka_unit_test(numbers_name_series_under_a_known_name),
        cmocka_unit_test(cells_show_the_mark_units_and_messages),
        cmocka_unit_test(numbers_that_tell_the_rows_of_a_time_apart_name_series),
        cmocka_unit_test(counts_stay_values_although_times_recur),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
