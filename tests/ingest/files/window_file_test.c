#include "ingest/files/window_file.h"

#include "support/loading.h"
#include "support/scratch.h"

/* "0-10 db/disk; ", in minutes from 09:00; or the error. */
static void assert_read_as(const char *text, const char *expected) {
    g_autoptr(Scratch) scratch = scratch_new();
    g_autoptr(GError) error = NULL;
    g_autoptr(GArray) windows = window_file_read(scratch_write(scratch, "w.csv", text),
                                                 &(ReadOptions){0}, NULL, NULL, &error);
    if (!windows) {
        assert_error_says(error, expected);
        return;
    }
    g_autoptr(GString) found = g_string_new(NULL);
    for (guint i = 0; i < windows->len; i++) {
        const LabelledWindow *window = &g_array_index(windows, LabelledWindow, i);
        g_autofree char *truth = truth_format(&window->truth);
        g_string_append_printf(found, "%g-%g %s; ",
                               (double)(window->time.start - MORNING_MS) / MINUTE_MS,
                               (double)(window->time.end - MORNING_MS) / MINUTE_MS, truth);
    }
    assert_string_equal(found->str, expected);
}

TEST(each_spelling_gives_the_same_window) {
    const char *const spellings[] = {
        "start,end,component,part\n2026-03-02T09:00:00Z,2026-03-02T09:10:00Z,db,disk\n",
        ("Game day\r\n\r\nExperiment;Started At;Finished At;Target;Resource\r\n"
         "hog;2026-03-02 09:00;2026-03-02 09:10;db;disk\r\n;;;;\r\n"),
        "start,duration,component\n1772442000,600,db/disk\n",
        "start,duration,component\n1772442000,10m,db/disk\n",
        "start,duration,component\n1772442000,0:10:00,db/disk\n",
        "start,duration,component\n1772442000,PT10M,db/disk\n",
        "start,duration_min,component\n1772442000,10,db/disk\n",
        "start,duration (m),component\n1772442000,10,db/disk\n",
        "start,Duration (min),component\n1772442000,10,db/disk\n",
        "start,duration_minutes,component\n1772442000,10,db/disk\n",
        "start,Duration [ms],component\n1772442000,600000,db/disk\n",
        "{\"startTime\": 1772442000000, \"durationMs\": 600000, \"service\": \"db/disk\"}\n",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(spellings); i++) {
        assert_read_as(spellings[i], "0-10 db/disk; ");
    }
}

#define HEADER "start,duration,component\n"

TEST(rows_that_overlap_are_simultaneous_in_any_order) {
    assert_read_as(HEADER "1772442600,20m,web\n1772442000,20m,db/disk\n1772442000,20m,DB/Disk\n"
                          "1772445600,5m,workload\n1772445600,10m,none\n",
                   "0-10 db/disk; 10-20 db/disk + web; 20-30 web; 60-65 workload; 65-70 none; ");
}

TEST(faults_that_start_seconds_apart_leave_no_window_between) {
    assert_read_as(HEADER "1772442000,10m,web\n1772442030,10m,db\n", "0.5-10 web + db; ");
}

TEST(a_row_that_is_unclear_is_refused_with_its_line) {
    assert_read_as(HEADER "1772442000,10m,\n", "w.csv:2: this window has no component");
    assert_read_as(HEADER "1772442000,,db\n", "w.csv:2: a window needs a start, an end or");
    assert_read_as("start,end,component\n1772442060,1772442000,db\n",
                   "w.csv:2: this window must end after it starts");
    assert_read_as(HEADER, "there is no window");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_spelling_gives_the_same_window),
        cmocka_unit_test(rows_that_overlap_are_simultaneous_in_any_order),
        cmocka_unit_test(faults_that_start_seconds_apart_leave_no_window_between),
        cmocka_unit_test(a_row_that_is_unclear_is_refused_with_its_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
