#include "engine/recall/search.h"

#include "base/names.h"
#include "support/check.h"
#include "support/past.h"

static RecallResult search_at(const PastIncidents *past, int minute, const char *scores) {
    g_autoptr(PastIncidents) now = past_incidents_new();
    return past_incidents_search(past, past_add(now, minute, scores, NULL));
}

static const Match *match_at(const RecallResult *recall_result, size_t index) {
    assert_true(index < recall_result->similar->len);
    return &g_array_index(recall_result->similar, Match, index);
}

TEST(the_nearest_comes_first_with_its_history) {
    g_autoptr(PastIncidents) past = past_incidents_new();
    past_add(past, 0, "disk=40 latency=9", "backup")->instance = name_intern("eu");
    past_add(past, 100, "cpu=40 latency=9", "spin");
    past_add(past, 200, "disk=40 latency=9 free=-20", "backup");
    past_add(past, 300, "other=9", "unrelated");
    g_auto(RecallResult) found = search_at(past, 1000, "disk=30 latency=9");
    assert_int_equal(found.similar->len, 3);
    assert_string_equal(found.known_as, "backup");
    assert_string_equal(match_at(&found, 0)->instance, "eu");
    assert_int_equal(match_at(&found, 0)->occurrences, 2);
    assert_int_equal(match_at(&found, 0)->last_seen, PAST_START_MS + 200 * MINUTE_MS);
    assert_string_equal(match_at(&found, 1)->differences[0].series, "free");
    assert_string_equal(match_at(&found, 2)->annotation.label, "spin");
}

TEST(the_same_symptoms_surely_from_elsewhere_are_not_the_same_problem) {
    g_autoptr(PastIncidents) past = past_incidents_new();
    PastIncident *lock = past_add(past, 0, "errors=40 latency=9", "lock");
    lock->annotation.component = g_strdup("db");
    g_autoptr(PastIncidents) now = past_incidents_new();
    PastIncident *leak = past_add(now, 1000, "errors=40 latency=9", NULL);
    leak->suspect = name_intern("api");
    lock->suspect = name_intern("db");
    g_auto(RecallResult) apart = past_incidents_search(past, leak);
    assert_null(apart.known_as);
    lock->suspect = leak->suspect; /* culprit made this mistake then, too */
    g_auto(RecallResult) again = past_incidents_search(past, leak);
    assert_string_equal(again.known_as, "lock");
}

TEST(a_fix_noted_on_another_occurrence_is_not_lost) {
    g_autoptr(PastIncidents) past = past_incidents_new();
    past_add(past, 0, "disk=40 free=-2", "backup")->annotation.note = g_strdup("moved to 04:00");
    for (int n = 1; n <= 10; n++) {
        past_add(past, n * 60, "disk=40", "backup");
    }
    g_auto(RecallResult) found = search_at(past, 1000, "disk=40");
    assert_true(match_at(&found, 0)->leads && !match_at(&found, 1)->leads);
    assert_string_equal(match_at(&found, 0)->annotation.note, "moved to 04:00");
    assert_string_equal(found.fix, "moved to 04:00");
}

TEST(a_new_problem_has_weak_matches_and_no_name) {
    g_autoptr(PastIncidents) past = past_incidents_new();
    past_add(past, 0, "disk=40 latency=9", "backup");
    g_auto(RecallResult) found = search_at(past, 1000, "locks=40 latency=9");
    assert_true(match_at(&found, 0)->similarity < 0.4);
    assert_null(found.known_as);
}

TEST(two_problems_that_fit_alike_leave_it_unnamed) {
    g_autoptr(PastIncidents) past = past_incidents_new();
    past_add(past, 0, "disk=40 latency=9 dump=3", "backup");
    past_add(past, 100, "disk=40 latency=9 dead_rows=-3", "vacuum");
    g_auto(RecallResult) torn = search_at(past, 1000, "disk=40 latency=9");
    assert_null(torn.known_as);
    g_auto(RecallResult) plain = search_at(past, 1000, "disk=40 latency=9 dump=2");
    assert_string_equal(plain.known_as, "backup");
}

TEST(an_incident_never_finds_itself) {
    g_autoptr(PastIncidents) past = past_incidents_new();
    past_add(past, 0, "disk=40", "itself");
    past_add(past, 0, "disk=40", NULL)->objective = name_intern("errors < 1");
    g_auto(RecallResult) nothing = search_at(past, 10, "disk=40");
    assert_int_equal(nothing.similar->len, 0);
    past_add(past, 0, "disk=40", "explained")->objective = name_intern("latency < 1");
    g_auto(RecallResult) found = search_at(past, 10, "disk=40");
    assert_string_equal(found.known_as, "explained");
}

TEST(unannotated_repeats_do_not_crowd_out_the_one_with_the_fix) {
    g_autoptr(PastIncidents) past = past_incidents_new();
    past_add(past, 0, "disk=40 latency=9 free=-2", "backup");
    for (int n = 1; n <= 300; n++) {
        past_add(past, n * 60, "disk=40 latency=9", NULL);
    }
    g_auto(RecallResult) found = search_at(past, 100000, "disk=40 latency=9");
    assert_int_equal(match_at(&found, 0)->id, 301);
    assert_int_equal(match_at(&found, found.similar->len - 1)->id, 1);
    assert_string_equal(found.known_as, "backup");
}

TEST(a_problem_that_shares_only_its_symptoms_is_listed_but_not_known) {
    g_autoptr(PastIncidents) past = past_incidents_new();
    past_add(past, 0, "web=99 api=99 db=99 Disk=40", "backup");
    g_auto(RecallResult) found =
        past_incidents_search(past, past_add(past, 60, "web=99 api=99 db=99 Cpu=40", NULL));
    assert_true(g_array_index(found.similar, Match, 0).similarity > 0.8);
    assert_false(g_array_index(found.similar, Match, 0).same);
    assert_null(found.known_as);
}

TEST(a_stored_incident_has_no_precedent_in_what_came_after_it) {
    g_autoptr(PastIncidents) past = past_incidents_new();
    past_add(past, 100, "disk=40", "backup");
    past_add(past, 200, "disk=40", NULL);
    past_add(past, 300, "disk=40", "backup")->annotation.note = g_strdup("found later");
    past_add(past, 0, "disk=40", "backup"); /* diagnosed after the fact */
    g_auto(RecallResult) found = past_incidents_search(past, past_incident_at(past, 1));
    assert_int_equal(found.similar->len, 2);
    assert_int_equal(match_at(&found, 0)->id, 1);
    assert_int_equal(match_at(&found, 0)->occurrences, 2);
    assert_int_equal(match_at(&found, 0)->last_seen, PAST_START_MS + 100 * MINUTE_MS);
    assert_string_equal(found.fix, "found later");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_nearest_comes_first_with_its_history),
        cmocka_unit_test(the_same_symptoms_surely_from_elsewhere_are_not_the_same_problem),
        cmocka_unit_test(a_fix_noted_on_another_occurrence_is_not_lost),
        cmocka_unit_test(a_new_problem_has_weak_matches_and_no_name),
        cmocka_unit_test(two_problems_that_fit_alike_leave_it_unnamed),
        cmocka_unit_test(an_incident_never_finds_itself),
        cmocka_unit_test(unannotated_repeats_do_not_crowd_out_the_one_with_the_fix),
        cmocka_unit_test(a_problem_that_shares_only_its_symptoms_is_listed_but_not_known),
        cmocka_unit_test(a_stored_incident_has_no_precedent_in_what_came_after_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
