/* A watcher on a file of spans. */
#include "engine/diagnosis/added_time.h"
#include "store/incidents.h"
#include "support/spans.h"
#include "support/watched_story.h"

enum { ONSET = 40, EPOCHS = 50, TRACES_PER_EPOCH = 6 };

/* web calls db, which is slow from the onset. */
static char *spans_text(void) {
    g_autoptr(GArray) spans = g_array_new(false, false, sizeof(TestSpan));
    for (unsigned trace = 0; trace < EPOCHS * TRACES_PER_EPOCH; trace++) {
        double start = STORY_TIME(0) - MORNING_MS + (double)trace * MINUTE_MS / TRACES_PER_EPOCH;
        double work = (trace < ONSET * TRACES_PER_EPOCH ? 40 : 900) + trace % 7;
        TestSpan both[] = {{1, 0, "web", "GET /", SPAN_SERVER, start, work + 10, .trace = trace},
                           {2, 1, "db", "read", SPAN_SERVER, start + 5, work, .trace = trace}};
        g_array_append_vals(spans, both, G_N_ELEMENTS(both));
    }
    return spans_otlp((const void *)spans->data, spans->len);
}

TEST(an_incident_says_where_the_added_time_went) {
    g_autoptr(WatchedStory) watched =
        watched_story_new(NULL, "inputs: [spans.jsonl]\nstep: 1m\nslo: "
                                "span_service_latency_p50_seconds{service=\"web\"} < 0.5\n");
    g_autofree char *text = spans_text();
    scratch_write(watched->scratch, "spans.jsonl", text);
    watched_story_leap(watched, EPOCHS);
    assert_string_equal(watched_story_incidents(watched), "40..50 fault db, open");
    g_autoptr(Diagnosis) incident =
        store_load_incident(watched->store, watched_story_incident_id(watched, 0), NULL);
    assert_non_null(incident->added_time);
    const TimePart *part = &g_array_index(incident->added_time->parts, TimePart, 0);
    assert_string_equal(part->callee, "db");
    assert_near(part->incident - part->baseline, 0.86, 0.01);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_incident_says_where_the_added_time_went),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
