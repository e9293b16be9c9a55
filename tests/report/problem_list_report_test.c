#include "report/problem_list_report.h"

#include "support/check.h"
#include "support/past.h"

static char *text_of(const PastIncidents *past, bool all) {
    g_auto(ProblemList) problem_list = past_incidents_list_problems(past, &(IncidentFilter){0});
    g_auto(Page) page = page_make((PageStyle){.width = 80});
    problem_list_write_text(&page, &problem_list, all);
    return g_strdup(page.text->str);
}

TEST(recurring_problems_come_first_and_a_guess_is_marked) {
    g_autoptr(PastIncidents) past = past_incidents_new();
    past_add(past, 0, "disk=40", "backup")->annotation.note = g_strdup("moved");
    past_add(past, 60, "disk=40", NULL)->suspect = "db";
    past_add(past, 120, "cpu=40", "once")->verdict = "workload";
    g_autofree char *text = text_of(past, false);
    assert_contains(text, "1 recurring problem\n\n"
                          "  PROBLEM  WHERE  TIMES  COST  LAST        NOTE\n"
                          "  backup   db         2   1 h  2026-03-02  moved\n\n"
                          "3 incidents\n");
    assert_contains(text, "02:00 UTC  30 min  (workload)  once\n");
    assert_contains(text, "01:00 UTC  30 min  db          like backup\n");
}

TEST(a_long_list_is_cut_unless_all_is_asked_for) {
    g_autoptr(PastIncidents) past = past_incidents_new();
    g_autofree char *none = text_of(past, false);
    assert_string_equal(none, "No incidents.\n");
    for (int n = 0; n < 20; n++) {
        past_add(past, n * 60, "disk=40", NULL);
    }
    g_autofree char *cut = text_of(past, false);
    g_autofree char *all = text_of(past, true);
    assert_contains(cut, "20 incidents, of which these are 15; --all shows the rest");
    assert_null(strstr(cut, "00:00 UTC"));
    assert_contains(all, "00:00 UTC");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(recurring_problems_come_first_and_a_guess_is_marked),
        cmocka_unit_test(a_long_list_is_cut_unless_all_is_asked_for),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
