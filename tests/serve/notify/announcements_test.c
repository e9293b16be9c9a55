#include "serve/notify/announcements.h"

#include "base/id.h"
#include "store/alerts.h"
#include "store/annotations.h"
#include "store/incidents.h"
#include "store/tracked_incidents.h"
#include "support/check.h"
#include "support/daemon.h"
#include "support/watched_story.h"

#define WEBHOOK "notify: {url: 'http://127.0.0.1:1'}\n"

TEST(two_slos_that_one_cause_breaks_get_one_message) {
    g_autoptr(WatchedStory) watched =
        watched_story_new("60. 10D 10.", "slo: ['" STORY_SLO "', '" STORY_OTHER_SLO "']\n" WEBHOOK);
    watched_story_leap(watched, 60);
    watched_story_run(watched, 70);
    assert_string_equal(watched_story_incidents(watched),
                        "60..70 fault db, open; 60..70 fault db, open");
    g_auto(JsonTree) message = {0};
    assert_true(watched_story_take_message(watched, "webhook", &message));
    assert_json(message, "merged/0", id_text(watched_story_incident_id(watched, 1)).digits);
    watched_story_run(watched, 80);
    assert_string_equal(watched_story_take_events(watched), "resolved db");
}

/* Takes it, stores it as open, and announces it at `minute`. */
static void diagnosis_announce(WatchedStory *watched, Diagnosis *diagnosis, int minute) {
    uint64_t id = past_record(watched->store, diagnosis);
    sql_begin(watched->store, SQL_WRITE);
    if (!tracked_incident_find(watched->store, id).id) {
        tracked_incident_write(watched->store, &(TrackedIncident){.id = id, .open = true});
    }
    tracked_incidents_announce(watched->config, MINUTE_MS, STORY_TIME(minute), STORY_TIME(minute),
                               watched->store);
    assert_true(sql_end(watched->store, NULL));
}

/* An incident under `slo` that blames `component`. */
static void verdict_announce(WatchedStory *watched, const char *slo, const char *component,
                             int minute) {
    Diagnosis *diagnosis = past_diagnosis(slo ? g_str_hash(slo) : 1, 0, minute);
    g_free(diagnosis->objective.text);
    diagnosis->objective.text = g_strdup(slo);
    Suspect *first = &g_array_index(diagnosis->suspects, Suspect, 0);
    g_free(first->component);
    first->component = g_strdup(component);
    diagnosis_announce(watched, diagnosis, minute);
}

TEST(the_summary_names_a_close_runner_up) {
    g_autoptr(WatchedStory) watched = watched_story_new("1.", WEBHOOK);
    Diagnosis *diagnosis = past_diagnosis(1, 0, 1);
    Suspect *suspects = (Suspect *)diagnosis->suspects->data;
    suspects[0].probability = 0.51;
    suspects[1].probability = 0.48;
    g_autofree char *expected = g_strdup_printf(" 51%%, or %s 48%%", suspects[1].component);
    diagnosis_announce(watched, diagnosis, 1);
    g_auto(JsonTree) message = {0};
    assert_true(watched_story_take_message(watched, "webhook", &message));
    assert_contains(json_at(&message, "summary"), expected);
}

TEST(a_cause_that_wavers_is_told_only_once_it_has_stood) {
    g_autoptr(WatchedStory) watched = watched_story_new("1.", WEBHOOK);
    const char *const causes[] = {"db", "api", "db", "api", "api", "db", "api", "api", "api"};
    for (int i = 0; i < (int)G_N_ELEMENTS(causes); i++) {
        verdict_announce(watched, "a < 1", causes[i], i + 1);
    }
    assert_string_equal(watched_story_take_events(watched), "opened db");
    verdict_announce(watched, "a < 1", "api", 10);
    assert_string_equal(watched_story_take_events(watched), "changed api");
}

TEST(another_cause_is_told_apart_until_the_two_agree) {
    g_autoptr(WatchedStory) watched = watched_story_new("1.", WEBHOOK);
    verdict_announce(watched, "a < 1", "db", 1);
    verdict_announce(watched, "b < 1", "api", 2);
    assert_string_equal(watched_story_take_events(watched), "opened db");
    verdict_announce(watched, "b < 1", "api", 5);
    assert_string_equal(watched_story_take_events(watched), "opened api");
    verdict_announce(watched, "b < 1", "db", 6);
    verdict_announce(watched, "b < 1", "db", 9);
    assert_string_equal(watched_story_take_events(watched), "merged db");
}

TEST(an_alert_that_has_fired_for_hours_does_not_silence_a_later_incident_of_its_cause) {
    g_autoptr(WatchedStory) watched =
        watched_story_new("60. 10D 200. 10D", "slo: " STORY_SLO "\n" WEBHOOK);
    verdict_announce(watched, NULL, "db", 1);
    assert_string_equal(watched_story_take_events(watched), "opened db");
    sql_begin(watched->store, SQL_WRITE);
    Alert alert = {
        "f", "DiskFilling", {STORY_TIME(0), 0}, watched_story_incident_id(watched, 0), true, 0};
    alert_receive(watched->store, "default", &alert, STORY_TIME(0));
    alert_explain(watched->store, "default", &alert);
    assert_true(sql_end(watched->store, NULL));
    watched_story_leap(watched, 275);
    assert_string_equal(watched_story_take_events(watched), "opened db");
}

TEST(an_alert_does_not_page_and_keeps_its_labels_to_the_end) {
    g_autoptr(WatchedStory) watched = watched_story_new(
        "60. 10D 10.",
        "slo: " STORY_SLO "\nserve: {url: 'https://culprit.example'}\n"
        "notify: {kind: alertmanager, url: 'http://127.0.0.1:1', labels: {team: a}}");
    watched_story_leap(watched, 63);
    g_auto(JsonTree) alert = {0};
    const char *id = g_intern_string(id_text(watched_story_incident_id(watched, 0)).digits);
    const int epochs[] = {63, 66, 80}; /* opened; reminders, of which the last is kept; resolved */
    for (size_t i = 0; i < G_N_ELEMENTS(epochs); i++) {
        watched_story_run(watched, epochs[i]);
        assert_true(watched_story_take_message(watched, "alertmanager", &alert));
        assert_json(alert, "0/labels/#", "5");
        assert_json(alert, "0/labels/severity", "info");
        assert_json(alert, "0/labels/team", "a");
        assert_json(alert, "0/labels/culprit_incident", id);
        assert_json(alert, "0/annotations/cause", "fault db");
        assert_json(alert, "0/endsAt", i == 2 ? "2026-03-02T01:10:00Z" : "null");
        assert_contains(json_at(&alert, "0/generatorURL"), "https://culprit.example/#/incidents/");
        assert_false(watched_story_take_message(watched, "alertmanager", &alert));
    }
}

TEST(a_name_stays_text_in_slack) {
    g_autoptr(WatchedStory) watched =
        watched_story_new("1.", "notify: {kind: slack, url: 'http://127.0.0.1:1'}");
    verdict_announce(watched, "a < 1", "```<!channel>", 1);
    g_auto(JsonTree) message = {0};
    assert_true(watched_story_take_message(watched, "slack", &message));
    const char *text = json_at(&message, "text");
    assert_contains(text, "'''&lt;!channel&gt;");
    assert_null(strchr(text, '<'));
}

TEST(every_form_of_message_says_what_differs_from_the_known_problem) {
    g_autoptr(WatchedStory) watched =
        watched_story_new("60. 10D 60. 10D",
                          "slo: " STORY_SLO "\nnotify: {kind: slack, url: 'http://127.0.0.1:1'}\n");
    watched_story_leap(watched, 120);
    uint64_t id = watched_story_incident_id(watched, 0);
    g_autoptr(Diagnosis) first = store_load_incident(watched->store, id, NULL);
    g_autoptr(Signature) more = past_signature("locks=9");
    g_array_append_vals(first->signature, more->data, more->len);
    past_record(watched->store, g_steal_pointer(&first));
    assert_true(
        store_annotate(watched->store, id, &(Annotation){"backup", .note = "moved"}, NULL, NULL));
    g_auto(JsonTree) message = {0};
    while (watched_story_take_message(watched, "slack", &message)) {
    }
    watched_story_leap(watched, 140);
    assert_true(watched_story_take_message(watched, "slack", &message));
    assert_contains(json_at(&message, "text"),
                    "Seen before: backup (\"moved\"). But this time locks was not seen to rise");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(two_slos_that_one_cause_breaks_get_one_message),
        cmocka_unit_test(the_summary_names_a_close_runner_up),
        cmocka_unit_test(a_cause_that_wavers_is_told_only_once_it_has_stood),
        cmocka_unit_test(another_cause_is_told_apart_until_the_two_agree),
        cmocka_unit_test(
            an_alert_that_has_fired_for_hours_does_not_silence_a_later_incident_of_its_cause),
        cmocka_unit_test(an_alert_does_not_page_and_keeps_its_labels_to_the_end),
        cmocka_unit_test(a_name_stays_text_in_slack),
        cmocka_unit_test(every_form_of_message_says_what_differs_from_the_known_problem),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
