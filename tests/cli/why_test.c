/* Asking why, and taking back an annotation that other incidents have leaned on. */
#include "base/time_text.h"
#include "support/check.h"
#include "support/daemon.h"
#include "support/program.h"
#include "support/scratch.h"
#include "support/story.h"

#define TOPOLOGY "topology: {web: [left, right, idle]}\n"

/* web is slow from minute 60 of the day. Its callees left and right are strained alike, the second
 * from `right_minute` on. */
static void day_write(Scratch *scratch, const char *name, int day, int right_minute) {
    g_autoptr(GString) text =
        g_string_new("time,web_requests_per_second,web_latency_seconds,left_cpu_percent,"
                     "right_cpu_percent,idle_cpu_percent\n");
    for (int minute = 0; minute < 80; minute++) {
        g_autofree char *time = instant_format(STORY_TIME(day * 24 * 60 + minute));
        int noise = minute * 7 % 3;
        g_string_append_printf(text, "%s,%d,%d.%d,%d,%d,%d\n", time, 100 + noise,
                               minute >= 60 ? 9 : 1, noise, noise + (minute >= 60 ? 90 : 20),
                               noise + (minute >= right_minute ? 90 : 20), noise + 20);
    }
    scratch_write(scratch, name, text->str);
}

static Scratch *days_write(void) {
    Scratch *scratch = scratch_new();
    scratch_write(scratch, "culprit.yaml", "slo: web_latency_seconds < 5\nstore: s.db\n" TOPOLOGY);
    day_write(scratch, "monday.csv", 0, 60);
    day_write(scratch, "tuesday.csv", 1, 60);
    return scratch;
}

static JsonTree ask(const Scratch *scratch, const char *command, const char *id) {
    g_auto(Run) run = run_shell(scratch_folder(scratch), 0, "culprit %s %s --json", command, id);
    JsonTree tree = {0};
    assert_true(json_tree_parse(&tree, command, run.out, NULL));
    return tree;
}

static const char *stored(const Scratch *scratch, const char *file) {
    g_auto(JsonTree) found = ask(scratch, "diagnose", file);
    return json_at(&found, "incidents/0/id");
}

/* "left 0.48". Interned. */
static const char *cause_of(const Scratch *scratch, const char *id) {
    g_auto(JsonTree) shown = ask(scratch, "incidents", id);
    g_autofree char *text =
        g_strdup_printf("%s %.4s", json_at(&shown, "incidents/0/causes/0/component"),
                        json_at(&shown, "incidents/0/causes/0/probability"));
    return g_intern_string(text);
}

static void annotate(const Scratch *scratch, const char *id, const char *flags, const char *told) {
    g_auto(Run) run = run_shell(scratch_folder(scratch), 0, "culprit annotate %s %s", id, flags);
    assert_contains(run.err, told);
}

TEST(what_leaned_on_an_annotation_follows_its_withdrawal_and_its_return) {
    g_autoptr(Scratch) scratch = days_write();
    const char *monday = stored(scratch, "monday.csv");
    const char *cold = cause_of(scratch, monday);
    bool is_left = g_str_has_prefix(cold, "left");
    const char *other = is_left ? "--component right" : "--component left";
    const char *back = is_left ? "from right to left" : "from left to right";
    annotate(scratch, monday, other, "");
    const char *tuesday = stored(scratch, "tuesday.csv");
    const char *leaning = cause_of(scratch, tuesday);
    assert_contains(leaning, is_left ? "right" : "left");
    g_auto(Run) gone = run_shell(scratch_folder(scratch), 0, "rm *.csv");

    annotate(scratch, monday, "--remove", back);
    assert_string_equal(cause_of(scratch, tuesday), cold);
    annotate(scratch, monday, other, "is ranked again");
    assert_string_equal(cause_of(scratch, tuesday), leaning);
    annotate(scratch, monday, is_left ? "--component left" : "--component right", back);
    assert_string_not_equal(cause_of(scratch, tuesday), cold);
}

TEST(the_timeline_has_what_moved_first_and_the_changes) {
    g_autoptr(Scratch) scratch = days_write();
    day_write(scratch, "early.csv", 0, 65);
    scratch_write(scratch, "changes.csv",
                  "time,component,kind,text\n2026-03-02T00:58:00Z,left,deploy,v2\n");
    g_auto(Run) run =
        run_shell(scratch_folder(scratch), 0, "culprit diagnose early.csv changes.csv");
    assert_contains(run.out, "\n  Because  ");
    const char *expected[] = {"Timeline       00:58  deploy of left: v2", "01:00  CPU of left",
                              "01:00  the SLO broke", "01:05  CPU of right"};
    const char *rest = run.out;
    for (size_t i = 0; i < G_N_ELEMENTS(expected); i++) {
        assert_contains(rest, expected[i]);
        rest = strstr(rest, expected[i]);
    }
}

TEST(a_cleared_component_has_its_reasons_from_the_store_alone) {
    g_autoptr(Scratch) scratch = days_write();
    g_autofree char *question = g_strconcat(stored(scratch, "monday.csv"), " IDLE", NULL);
    g_auto(Run) gone = run_shell(scratch_folder(scratch), 0, "rm *.csv");
    g_auto(Run) run = run_shell(scratch_folder(scratch), 0, "culprit why %s", question);
    assert_contains(run.out, "no trouble shows in its CPU");
    assert_contains(run.out, "Not measured   its memory, disk, network, latency");
    assert_contains(run.out, " is likelier, since ");
    g_auto(JsonTree) why = ask(scratch, "why", question);
    assert_json(why, "component", "idle");
    assert_json(why, "weighed", "true");
    assert_true(g_ascii_strtod(json_at(&why, "probability"), NULL) < 0.05);
}

TEST(an_incident_of_the_first_release_gives_what_it_kept) {
    g_autoptr(Scratch) scratch = scratch_new();
    g_auto(Run) copy =
        run_shell(scratch_folder(scratch), 0, "cp " SOURCE_DIR "/tests/promises/store-1.db s.db");
    g_auto(JsonTree) why = ask(scratch, "why --store s.db", "acace688 db");
    assert_json(why, "weighed", "false");
    assert_json(why, "reasons/0/weight", "null");
    assert_true(g_ascii_strtod(json_at(&why, "probability"), NULL) > 0.9);
    g_auto(Run) slip =
        run_shell(scratch_folder(scratch), 2, "culprit why --store s.db acace688 cahce");
    assert_contains(slip.err, "did you mean \"cache\"");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_leaned_on_an_annotation_follows_its_withdrawal_and_its_return),
        cmocka_unit_test(the_timeline_has_what_moved_first_and_the_changes),
        cmocka_unit_test(a_cleared_component_has_its_reasons_from_the_store_alone),
        cmocka_unit_test(an_incident_of_the_first_release_gives_what_it_kept),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
