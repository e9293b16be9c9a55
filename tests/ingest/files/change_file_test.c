#include "support/loading.h"

#define METRICS "time,web_cpu\n2026-03-02T09:00:00Z,1\n2026-03-02T09:01:00Z,2\n"

static Loaded *load_beside_metrics(const char *text) {
    return load_files(NULL, (const char *const[]){"metrics.csv", METRICS, "events", text, NULL});
}

TEST(each_spelling_gives_the_same_change) {
    const char *const spellings[] = {
        "time,component,kind,text\n2026-03-02T09:00:00Z,web,deploy,v2\n",
        "Releases\r\n\r\nStart Time (UTC+01:00);Service;Type;Description;Owner\r\n"
        "02.03.2026 10:00;web;Release;v2;ann\r\n;;;;\r\n",
        "deployed_at\tapp\tversion\tauthor\n1772442000\tweb\tv2\tann\n",
        "{\"timestamp\": 1772442000000, \"service\": \"web\", \"event\": \"deployment\", "
        "\"message\": \"v2\", \"end\": null}\n\n",
        "[\n {\"task\": \"deploy\", \"ref\": \"v2\", \"creator\": {\"name\": \"ann\"}, \"labels\": "
        "[1],\n"
        "  \"project\": \"web\", \"created_at\": \"2026-03-02T09:00:00Z\"}\n]",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(spellings); i++) {
        g_autoptr(Loaded) loaded = load_beside_metrics(spellings[i]);
        assert_no_error(loaded->error);
        assert_int_equal(loaded->observations->changes->len, 1);
        const Change *change = &g_array_index(loaded->observations->changes, Change, 0);
        assert_true(change->time.start == MORNING_MS && change->time.end == MORNING_MS);
        assert_int_equal(change->kind, CHANGE_DEPLOY);
        assert_string_equal(change->component, "web");
        assert_string_equal(change->text, "v2");
    }
}

TEST(changes_are_sorted_once_each_and_without_secrets) {
    g_autoptr(Loaded) loaded =
        load_beside_metrics("time,end,component,kind,text\n"
                            "1772442060,,,failover,\"a, b\"\n"
                            "1772442000,1772442030,db,cron,dump password=hunter2\n"
                            "1772442060,,,failover,\"a, b\"\n");
    const Change *changes = (const void *)loaded->observations->changes->data;
    assert_int_equal(loaded->observations->changes->len, 2);
    assert_int_equal(changes[0].kind, CHANGE_JOB);
    assert_int_equal(changes[0].time.end, MORNING_MS + 30 * SECOND_MS);
    assert_string_equal(changes[0].text, "dump password=***");
    assert_null(changes[1].component);
    assert_string_equal(changes[1].text, "failover: a, b");
}

TEST(a_duration_gives_the_end) {
    g_autoptr(Loaded) loaded =
        load_beside_metrics("time,Duration (min),component,kind,text\n1772442000,45,db,job,dump\n");
    assert_int_equal(g_array_index(loaded->observations->changes, Change, 0).time.end,
                     MORNING_MS + 45 * MINUTE_MS);
}

TEST(logs_and_metrics_with_like_names_stay_what_they_are) {
    const char *const others[] = {
        "{\"time\": 1772442000, \"level\": \"info\", \"type\": \"job\", \"message\": \"done\"}\n",
        "{\"time\": 1772442000, \"service\": \"web\", \"version\": \"2\", \"msg\": \"served\"}\n",
        "{\"time\": 1772442000, \"service\": \"web\", \"event\": \"request served\"}\n",
        "time,service,version,cpu\n1772442000,web,v2,5\n1772442060,web,v2,6\n",
        "time,service,type,seconds\n1772442000,web,batch,5\n1772442060,web,batch,6\n",
        "time,service,type,duration\n1772442000,web,batch,5\n1772442060,web,batch,6\n",
        "time,type,value\n1772442000,jobs,5\n1772442060,jobs,6\n",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++) {
        g_autoptr(Loaded) loaded = load_beside_metrics(others[i]);
        assert_no_error(loaded->error);
        assert_int_equal(loaded->observations->changes->len, 0);
        assert_true(frame_series_count(loaded->frame) > 1);
    }
}

TEST(a_list_with_no_change_yet_is_no_error) {
    g_autoptr(Loaded) loaded = load_beside_metrics("time,component,kind,text\n");
    assert_no_error(loaded->error);
    assert_int_equal(frame_series_count(loaded->frame), 1);
}

TEST(faults_are_named_with_their_line) {
    const char *const cases[][2] = {
        {"time,component,kind\nnoon,web,deploy\n", "events:2: \"noon\" is not a date"},
        {"time,component,kind\n,web,deploy\n", "events:2: this change has no time"},
        {"time,component,kind\n1772442000,web,deploy,v2\n", "events:2: \"v2\" is past the header"},
        {"time,component,kind\n1772442000,web,\"deploy\n", "events:2: a quote is never closed"},
        {"time,component,kind\n01/02/2026 09:00,web,deploy\n", "--date-order"},
        {"{\"time\": 1772442000, \"kind\": \"job\"}\n{\"time\": \"noon\", \"kind\": \"job\"}\n",
         "events:2: \"noon\""},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Loaded) loaded = load_beside_metrics(cases[i][0]);
        assert_error_says(loaded->error, cases[i][1]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_spelling_gives_the_same_change),
        cmocka_unit_test(changes_are_sorted_once_each_and_without_secrets),
        cmocka_unit_test(a_duration_gives_the_end),
        cmocka_unit_test(logs_and_metrics_with_like_names_stay_what_they_are),
        cmocka_unit_test(a_list_with_no_change_yet_is_no_error),
        cmocka_unit_test(faults_are_named_with_their_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
