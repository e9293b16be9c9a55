#include "engine/recall/problem_list.h"

#include "base/names.h"
#include "support/check.h"
#include "support/past.h"

static const Problem *problem_at(const GArray *problems, size_t index) {
    return &g_array_index(problems, Problem, index);
}

TEST(incidents_join_the_problem_they_resemble_costliest_first) {
    g_autoptr(PastIncidents) past = past_incidents_new();
    past_add(past, 0, "disk=40 latency=9", NULL)->suspect = "web";
    PastIncident *explained = past_add(past, 100, "disk=30 latency=7", "backup");
    explained->annotation.component = g_strdup("db");
    explained->annotation.note = g_strdup("moved to 04:00");
    past_add(past, 200, "quite=20 unlike=20", "backup")->suspect = "web";
    past_add(past, 300, "cpu=40 latency=9", NULL)->suspect = "api";
    past_add(past, 400, "cpu=60 latency=9", NULL);
    past_add(past, 500, "", NULL);
    past_add(past, 600, "cpu=40 latency=9", NULL)->healthy = true;
    g_auto(ProblemList) problem_list = past_incidents_list_problems(past, &(IncidentFilter){0});
    const GArray *problems = problem_list.problems;
    assert_int_equal(problems->len, 3);
    assert_string_equal(problem_at(problems, 0)->label, "backup");
    assert_int_equal(problem_at(problems, 0)->occurrences, 3);
    assert_int_equal(problem_at(problems, 0)->cost_ms, 90 * MINUTE_MS);
    assert_string_equal(problem_at(problems, 0)->component, "db");
    assert_string_equal(problem_at(problems, 0)->note, "moved to 04:00");
    assert_null(problem_at(problems, 1)->label);
    assert_int_equal(problem_at(problems, 1)->occurrences, 2);
    assert_string_equal(problem_at(problems, 1)->component, "api");
}

TEST(a_window_that_seemed_healthy_can_be_a_known_problem) {
    g_autoptr(PastIncidents) past = past_incidents_new();
    past_add(past, 0, "disk=4", NULL)->healthy = true;
    past_add(past, 100, "disk=5", "backup");
    g_auto(ProblemList) problem_list = past_incidents_list_problems(past, &(IncidentFilter){0});
    assert_int_equal(problem_at(problem_list.problems, 0)->occurrences, 2);
}

TEST(different_suspects_part_incidents_that_are_only_fairly_alike) {
    g_autoptr(PastIncidents) past = past_incidents_new();
    past_add(past, 0, "latency=99 errors=99 a=20", NULL)->suspect = "api";
    past_add(past, 100, "latency=99 errors=99 b=20", NULL)->suspect = "db";
    past_add(past, 200, "latency=99 errors=99 a=30", NULL)->suspect = "web";
    g_auto(ProblemList) problem_list = past_incidents_list_problems(past, &(IncidentFilter){0});
    assert_int_equal(problem_list.problems->len, 2);
    assert_int_equal(problem_at(problem_list.problems, 0)->occurrences, 2);
}

TEST(different_labels_stay_apart_however_alike) {
    g_autoptr(PastIncidents) past = past_incidents_new();
    past_add(past, 0, "disk=40", "backup");
    past_add(past, 100, "disk=40", "vacuum");
    g_auto(ProblemList) problem_list = past_incidents_list_problems(past, &(IncidentFilter){0});
    const GArray *problems = problem_list.problems;
    assert_int_equal(problems->len, 2);
}

TEST(one_outage_under_two_slos_counts_once_but_on_two_instances_twice) {
    g_autoptr(PastIncidents) past = past_incidents_new();
    past_add(past, 0, "disk=40", NULL);
    past_add(past, 10, "disk=40", NULL)->objective = "errors < 1";
    past_add(past, 0, "disk=40", NULL)->instance = name_intern("eu");
    g_auto(ProblemList) problem_list = past_incidents_list_problems(past, &(IncidentFilter){0});
    const GArray *problems = problem_list.problems;
    assert_int_equal(problem_at(problems, 0)->incidents->len, 3);
    assert_int_equal(problem_at(problems, 0)->occurrences, 2);
    assert_int_equal(problem_at(problems, 0)->cost_ms, 70 * MINUTE_MS);
}

TEST(a_filter_narrows_the_list_but_not_what_is_known) {
    g_autoptr(PastIncidents) past = past_incidents_new();
    past_add(past, 0, "disk=40", "Sauvegarde d'ÉTÉ");
    past_add(past, 100, "disk=40", NULL)->instance = name_intern("eu");
    past_add(past, 200, "cpu=40", NULL)->suspect = "api";
    const struct {
        IncidentFilter filter;
        size_t count;
        uint64_t latest;
    } cases[] = {{{.text = "été"}, 2, 2},
                 {{.text = "API"}, 1, 3},
                 {{.instance = "eu"}, 1, 2},
                 {{.time = {PAST_START_MS + 110 * MINUTE_MS, INT64_MAX}}, 2, 3}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(ProblemList) problem_list = past_incidents_list_problems(past, &cases[i].filter);
        const ListedIncident *latest = &g_array_index(problem_list.incidents, ListedIncident, 0);
        assert_int_equal(problem_list.incidents->len, cases[i].count);
        assert_int_equal(latest->incident->id, cases[i].latest);
        assert_int_equal(latest->problem != NULL, cases[i].latest == 2);
    }
}

TEST(a_search_takes_words_in_any_order_ids_and_dates) {
    g_autoptr(PastIncidents) past = past_incidents_new();
    PastIncident *first = past_add(past, 0, "disk=40", "nightly backup");
    first->id = 0x7f3a000000000001;
    first->suspect = "db";
    first->keywords = "db disk";
    past_add(past, 47 * 60, "cpu=40", NULL)->suspect = "api";
    g_autoptr(GTimeZone) tokyo = g_time_zone_new_offset(9 * 3600);
    const struct {
        const char *text;
        size_t count;
    } cases[] = {{"disk", 1},        {"db, disk", 1},   {"DB/disk", 1},    {"backup  nightly ", 1},
                 {"7F3A00", 1},      {"2026-03-02", 1}, {"2026-03-04", 1}, {"2026-03-03", 0},
                 {"2026-03", 2},     {"db api", 0},     {"7f", 0},         {"2026-03-02 09:00", 1},
                 {"db\u00a0disk", 1}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(ProblemList) problem_list = past_incidents_list_problems(
            past, &(IncidentFilter){.text = cases[i].text, .zone = tokyo});
        if (problem_list.incidents->len != cases[i].count ||
            problem_list.problems->len != cases[i].count) {
            fail_msg("\"%s\" finds %u", cases[i].text, problem_list.incidents->len);
        }
    }
}

TEST(a_search_by_one_incidents_note_finds_its_whole_problem) {
    g_autoptr(PastIncidents) past = past_incidents_new();
    past_add(past, 0, "disk=40", "backup")->annotation.note = g_strdup("killed it");
    past_add(past, 100, "disk=40", "backup")->annotation.note = g_strdup("moved it");
    past_add(past, 200, "disk=40", "backup");
    g_auto(ProblemList) problem_list =
        past_incidents_list_problems(past, &(IncidentFilter){.text = "killed"});
    assert_int_equal(problem_list.incidents->len, 1);
    assert_int_equal(problem_at(problem_list.problems, 0)->occurrences, 3);
    assert_string_equal(problem_at(problem_list.problems, 0)->note, "moved it");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(incidents_join_the_problem_they_resemble_costliest_first),
        cmocka_unit_test(a_window_that_seemed_healthy_can_be_a_known_problem),
        cmocka_unit_test(different_suspects_part_incidents_that_are_only_fairly_alike),
        cmocka_unit_test(different_labels_stay_apart_however_alike),
        cmocka_unit_test(one_outage_under_two_slos_counts_once_but_on_two_instances_twice),
        cmocka_unit_test(a_filter_narrows_the_list_but_not_what_is_known),
        cmocka_unit_test(a_search_takes_words_in_any_order_ids_and_dates),
        cmocka_unit_test(a_search_by_one_incidents_note_finds_its_whole_problem),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
