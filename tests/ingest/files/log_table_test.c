#include "ingest/files/log_table.h"

#include "ingest/files/log_file.h"
#include "support/logs.h"

TEST(rows_are_records_even_over_several_lines) {
    g_autoptr(LogDigest) digest = digest_of(NULL, "\"@timestamp\";Service;Message\n"
                                                  "2026-03-02 09:00:00;db;\"lost; 1\n\tat A.b\"\n"
                                                  "\n"
                                                  "2026-03-02 09:00:05;db;\"lost; 2\"\n");
    const Occurrences *lost = digest->occurrences->pdata[0];
    assert_int_equal(digest->records, 2);
    assert_int_equal(lost->count, 2);
    assert_string_equal(lost->component, "db");
    assert_string_equal(lost->template->text, "lost; <*>");
}

TEST(a_title_may_stand_above_the_header) {
    g_autoptr(LogDigest) digest = digest_of(NULL, "Export\n\nmessage,time\nlost,1772442000\n");
    assert_string_equal(((Occurrences *)digest->occurrences->pdata[0])->template->text, "lost");
}

TEST(a_header_needs_a_time_and_a_message) {
    g_autoptr(GPtrArray) formats = log_formats_in_order(&(LogOptions){0});
    g_autoptr(LineParser) parser = line_parser_new(&(ParserOptions){.formats = formats});
    assert_null(log_table_new(slice_of("time,cpu"), parser));
    assert_null(log_table_new(slice_of("2026-03-02 09:00:00,123 INFO time, message"), parser));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rows_are_records_even_over_several_lines),
        cmocka_unit_test(a_title_may_stand_above_the_header),
        cmocka_unit_test(a_header_needs_a_time_and_a_message),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
