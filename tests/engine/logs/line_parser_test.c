#include "engine/logs/line_parser.h"

#include "support/logs.h"

#define T "2026-03-02T09:00:00Z"
#define DOCKER(text) "{\"log\":\"" text "\",\"stream\":\"stdout\",\"time\":\"" T "\"}\n"

TEST(layers_are_unwrapped) {
    assert_records(T " level=warn msg=hot\n", "W::hot|");
    assert_records(DOCKER("{\\\"level\\\":50,\\\"app\\\":\\\"db\\\",\\\"msg\\\":\\\"x\\\"}\\n"),
                   "E:db:x|");
    assert_records(DOCKER("2026-03-02 17:00:00 \\u001b[33mWARN\\u001b[0m hot\\n"), "W::hot|");
    assert_records(T " stderr F level=warn msg=hot\n", "W::hot|");
    assert_records("2026-03-02T09:00:00.000000001Z level=warn msg=hot\n", "W::hot|");
    assert_records("db-1  | " T " ERROR lost\n", "E:db:lost|");
    assert_records("{\"__REALTIME_TIMESTAMP\":\"1772442000000001\",\"PRIORITY\":\"3\","
                   "\"SYSLOG_IDENTIFIER\":\"sshd\",\"MESSAGE\":\"no key\"}\n",
                   "E:sshd:no key|");
    assert_records(
        "Mar  2 09:00:00 h nginx: ::1 - - [02/Mar/2026:09:00:00 +0000] \"GET /\" 502 1\n",
        "E:nginx:|");
}

TEST(stack_traces_belong_to_their_record) {
    assert_records("\n" T " ERROR failed\njava.io.IOException: no\n\tat A.b(A.java:1)\n"
                   "Caused by: x\n\n" T " INFO next\n",
                   "E::failed|I::next|");
    assert_records(T
                   " ERROR failed\nTraceback (most recent call last):\n  File \"a\"\nKeyError: 1\n",
                   "E::failed|");
    assert_records(DOCKER("ERROR failed\\n") DOCKER("\\tat A.b\\n") DOCKER("INFO next\\n"),
                   "E::failed|I::next|");
    assert_records("{\"ts\":\"" T "\",\"msg\":\"failed\\n\\tat A.b\"}\n", "-::failed|");
}

TEST(an_empty_message_is_a_record) {
    assert_records("ts=" T " msg=\"\"\nts=" T " msg=\"\"\n", "-::|-::|");
}

TEST(a_containers_bare_lines_are_records) {
    assert_records(DOCKER("one\\n") DOCKER("two\\n"), "-::one|-::two|");
    assert_records(DOCKER("INFO one\\n") DOCKER("two\\n"), "I::one|-::two|");
    assert_records(T " stdout F one\n" T " stdout F two\n", "-::one|-::two|");
}

TEST(a_line_that_the_runtime_split_is_one_record) {
    assert_records(T " stdout P a \n" T " stdout P long\n" T " stdout F er line\n" T
                     " stdout F next\n",
                   "-::a longer line|-::next|");
    assert_records(T " stdout P cut sh\n", "-::cut sh|");
    g_autofree char *log = g_strdup_printf(
        DOCKER("{\\\"a\\\":\\\"%16384s") DOCKER("%16384s")
            DOCKER("\\\",\\\"level\\\":50,\\\"msg\\\":\\\"lost\\\"}\\n") DOCKER("next\\n"),
        "", "");
    assert_records(log, "E::lost|-::next|");
}

TEST(a_crash_is_not_lost_in_the_line_before) {
    assert_records(T " INFO fine\npanic: nil map\n\ngoroutine 1 [running]:\nmain.main()\n",
                   "I::fine|E::panic: nil map|");
}

TEST(colours_carriage_returns_and_invalid_bytes) {
    assert_records("\033[2m" T "\033[0m \033[1;31mERROR\033[m caf\xe9\r\n", "E::caf\xe9|");
}

TEST(any_damage_to_a_line_is_survived) {
    static const char *const lines[] = {
        "<12>1 " T " h db 3 ID [a k=\"]\"] m", "[pod/a/b] I0302 09:00:00.1 7 a.go:1] m",
        "web_1 | a - - [02/Mar/2026:09:00:00 +0000] \"GET /a\" 200 1 \"-\" rt=1",
        "Mar  2 09:00:00 h /a/b[1]: ts=1772442000 msg=\"a {b} c(d=e)\"",
        DOCKER("09:00:00 [E] \\u001b[m")};
    g_autoptr(GRand) random = g_rand_new_with_seed(5);
    g_autoptr(GString) log = g_string_new(NULL);
    enum { LINES = 20000 };
    for (size_t i = 0; i < LINES; i++) {
        g_autofree char *line = g_strchomp(g_strdup(lines[i % G_N_ELEMENTS(lines)]));
        gint32 length = (gint32)strlen(line);
        line[g_rand_int_range(random, 0, length)] = line[g_rand_int_range(random, 0, length)];
        line[g_rand_int_range(random, 0, length + 1)] = '\0';
        g_string_append_printf(log, "%s\n", line);
    }
    g_autoptr(LogDigest) digest = digest_of(&(LogOptions){.single_lines = true}, log->str);
    assert_int_equal(digest->records, LINES);
}

TEST(codes_beyond_plain_colours_are_dropped_too) {
    assert_records("\033[?25l" T " \033[38:5:1mWARN\033(B\033[m hot\n", "W::hot|");
}

TEST(an_error_does_not_swallow_a_containers_later_output) {
    assert_grouping(NULL,
                    T " stderr F ERROR failed\n" T " stderr F java.io.IOException: no\n"
                      "2026-03-02T09:00:05Z stdout F cache warmed\n"
                      "2026-03-02T09:00:06Z stdout F cache warmed\n",
                    "abb");
}

TEST(a_report_of_postgresql_is_one_record) {
    assert_records(T " [7] a@b ERROR:  deadlock\n" T " [7] a@b DETAIL:  Process 7 waits\n" T
                     " [7] a@b STATEMENT:  select 1\n" T " [7] LOG:  next\n",
                   "E::deadlock|I::next|");
}

TEST(a_message_below_its_time_has_that_time) {
    assert_records("Mar 02, 2026 9:00:00 AM a.B run\nSEVERE: lost\n", "E::lost|");
}

TEST(a_structured_line_borrows_no_time) {
    g_autoptr(LogDigest) digest =
        digest_of(NULL, T " up\n{\"level\":\"error\",\"msg\":\"it is lost\"}\n");
    assert_int_equal(digest->untimed, 1);
}

TEST(journald_writes_a_coloured_message_as_bytes) {
    assert_records("{\"__REALTIME_TIMESTAMP\":\"1772442000000001\",\"MESSAGE\":[27,91,109,104,105],"
                   "\"_COMM\":\"db\",\"x\":[33]}\n",
                   "-:db:hi|");
}

TEST(the_fields_of_serilog_log4j_and_rusts_tracing) {
    assert_records("{\"Timestamp\":\"" T "\",\"Level\":\"Warning\",\"MessageTemplate\":\"a {B}\"}\n"
                   "{\"instant\":{\"epochSecond\":1772442000},\"message\":\"b\"}\n"
                   "{\"timestamp\":\"" T "\",\"fields\":{\"message\":\"c\"}}\n",
                   "W::a {B}|-::b|-::c|");
}

TEST(a_request_in_a_message_needs_a_method) {
    g_autoptr(LogDigest) digest = digest_of(
        NULL, T " INFO finished method=PUT path=/a status=503 duration=250ms\n" T
                " INFO job status=500\n{\"ts\":\"" T "\",\"msg\":\"a\",\"status\":500}\n");
    const Requests *requests = log_digest_component(digest, "app")->requests;
    assert_int_equal(log_tally_cell(requests->all, 0).count, 1);
    assert_int_equal(log_tally_cell(requests->failed, 0).count, 1);
}

TEST(text_that_is_only_like_a_format_stays_whole) {
    assert_records(T " INFO moved 1 2 3 4 500 files to \"/a\"\n",
                   "I::moved 1 2 3 4 500 files to \"/a\"|");
    assert_records(T " renamed \"a\" 200 times\n", "-::renamed \"a\" 200 times|");
    assert_records(T " lookup failed: no host\n", "-::lookup failed: no host|");
    assert_records(T " INFO worker[3]: up\n", "I::worker[3]: up|");
    assert_records("Mar  2 09:00:00 main ERROR: lost\n", "E::lost|");
    assert_records(T " INFO rows\nid | name\n", "I::rows|");
    assert_records("INFO | " T " | up\n", "I::up|");
}

TEST(a_programs_own_level_beats_its_collectors) {
    assert_records("{\"severity\":\"ERROR\",\"ts\":\"" T "\",\"textPayload\":\"" T " INFO up\"}\n"
                   "{\"severity\":\"ERROR\",\"ts\":\"" T "\",\"msg\":\"Log file lost\"}\n",
                   "I::up|E::file lost|");
}

TEST(a_no_break_space_is_a_space) {
    assert_records(T "\u00a0WARN\u00a0too\u202fhot\n{\"ts\":\"" T "\",\"msg\":\"a\\u00a0b\"}\n",
                   "W::too hot|-::a b|");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(layers_are_unwrapped),
        cmocka_unit_test(stack_traces_belong_to_their_record),
        cmocka_unit_test(an_empty_message_is_a_record),
        cmocka_unit_test(a_containers_bare_lines_are_records),
        cmocka_unit_test(a_line_that_the_runtime_split_is_one_record),
        cmocka_unit_test(a_crash_is_not_lost_in_the_line_before),
        cmocka_unit_test(colours_carriage_returns_and_invalid_bytes),
        cmocka_unit_test(any_damage_to_a_line_is_survived),
        cmocka_unit_test(codes_beyond_plain_colours_are_dropped_too),
        cmocka_unit_test(an_error_does_not_swallow_a_containers_later_output),
        cmocka_unit_test(a_report_of_postgresql_is_one_record),
        cmocka_unit_test(a_message_below_its_time_has_that_time),
        cmocka_unit_test(a_structured_line_borrows_no_time),
        cmocka_unit_test(journald_writes_a_coloured_message_as_bytes),
        cmocka_unit_test(the_fields_of_serilog_log4j_and_rusts_tracing),
        cmocka_unit_test(a_request_in_a_message_needs_a_method),
        cmocka_unit_test(text_that_is_only_like_a_format_stays_whole),
        cmocka_unit_test(a_programs_own_level_beats_its_collectors),
        cmocka_unit_test(a_no_break_space_is_a_space),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
