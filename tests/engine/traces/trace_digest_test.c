/* The digest, as a diagnosis and its report read it. */
#include "engine/diagnosis/added_time.h"
#include "engine/diagnosis/affected.h"
#include "report/added_time_report.h"
#include "store/added_time_record.h"
#include "support/spans.h"

enum { MINUTES = 12, BROKEN_FROM = 8, PER_MINUTE = 20, TRACES = MINUTES * PER_MINUTE };

/* Milliseconds that a request takes longer, and where. */
typedef struct {
    double link;  /* between checkout and payments */
    double query; /* of payments' database */
    double stock; /* in a call beside that to payments, which is 20 ms shorter */
    bool fails;
    const char *tenant; /* the only one to suffer; or NULL */
} Fault;

typedef struct {
    Loaded *loaded;
    EpochSet baseline;
    EpochSet incident;
    AddedTime *added;
} Case;

static void case_clear(Case *scene) {
    added_time_free(scene->added);
    epoch_set_clear(&scene->baseline);
    epoch_set_clear(&scene->incident);
    loaded_free(scene->loaded);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Case, case_clear)

static void trace_append(GArray *spans, unsigned t, Fault fault, const char *tenant) {
    double at = t * 60000.0 / PER_MINUTE;
    double query = 10 + fault.query;
    double pay = 20 + query + fault.link;
    double stock = 10 + fault.stock;
    double whole = 10 + t % 3 + MAX(pay, stock);
    bool failed = fault.fails;
    const TestSpan trace[] = {
        {1, 0, "checkout", "buy", SPAN_SERVER, at, whole, tenant, failed, t},
        {2, 1, "checkout", "POST", SPAN_CLIENT, at + 5, pay, NULL, failed, t},
        {3, 2, "payments", "charge", SPAN_SERVER, at + 6, 18 + query, NULL, failed, t},
        {4, 3, "payments", "insert", SPAN_CLIENT, at + 7, query, "db.system=mysql", false, t},
        {5, 1, "checkout", "GET", SPAN_CLIENT, at + 5, stock, NULL, false, t},
        {6, 5, "stock", "count", SPAN_SERVER, at + 5, stock, NULL, false, t},
    };
    g_array_append_vals(spans, trace, G_N_ELEMENTS(trace));
}

static Case case_make(Fault fault) {
    static const char *const tenants[] = {"tenant=a", "tenant=b", "tenant=c", "tenant=d"};
    g_autoptr(GArray) spans = g_array_new(false, false, sizeof(TestSpan));
    g_autoptr(GString) log = g_string_new(NULL);
    for (unsigned t = 0; t < TRACES; t++) {
        const char *tenant = tenants[t % G_N_ELEMENTS(tenants)];
        bool suffers =
            t >= BROKEN_FROM * PER_MINUTE && (!fault.tenant || fault.tenant[0] == tenant[7]);
        trace_append(spans, t, suffers ? fault : (Fault){0}, tenant);
        g_string_append_printf(log, "2026-03-02T09:%02u:00Z INFO began trace=%032x\n",
                               t / PER_MINUTE, t + 1);
        g_string_append_printf(log, "2026-03-02T09:%02u:01Z %s trace=%032x password=hunter2\n",
                               t / PER_MINUTE, suffers ? "ERROR refused" : "INFO done", t + 1);
    }
    g_autofree char *text = spans_otlp((const void *)spans->data, spans->len);
    Case scene = {
        .loaded = load_files(&(ReadOptions){.step_ms = MINUTE_MS},
                             (const char *[]){"checkout.log", log->str, "spans.json", text, NULL})};
    assert_no_error(scene.loaded->error);
    TimeMs onset = MORNING_MS + BROKEN_FROM * MINUTE_MS;
    scene.baseline = epoch_set_in_range(scene.loaded->frame, (TimeRange){MORNING_MS, onset});
    scene.incident = epoch_set_in_range(scene.loaded->frame, (TimeRange){onset, onset + HOUR_MS});
    scene.added =
        added_time_find(scene.loaded->observations, &scene.baseline, &scene.incident, NULL);
    return scene;
}

static void assert_part(const AddedTime *added, size_t index, WaitKind kind, const char *callee,
                        double ms) {
    assert_true(added && index < added->parts->len);
    const TimePart *part = &g_array_index(added->parts, TimePart, index);
    assert_int_equal(part->kind, kind);
    assert_string_equal(part->callee, callee);
    assert_near(1000 * (part->incident - part->baseline), ms, 0.01);
}

static char *report_of(const AddedTime *added) {
    g_auto(Page) page = page_make((PageStyle){.width = 200});
    added_time_write_text(&page, added);
    return g_strdup(page.text->str);
}

TEST(the_parts_add_up_and_a_call_off_the_critical_path_adds_nothing) {
    g_auto(Case) scene = case_make((Fault){.link = 790, .query = 50, .stock = 500});
    assert_part(scene.added, 0, WAIT_GAP, "payments", 790);
    assert_part(scene.added, 1, WAIT_CALL, "mysql", 50);
    assert_int_equal(scene.added->parts->len, 2);
    g_autofree char *report = report_of(scene.added);
    assert_contains(
        report, "Of 840 ms more per request, 790 ms are between checkout and payments (charge)");
    assert_contains(report, "50 ms  in calls from payments to mysql (insert)");
    assert_contains(report, "870 ms    30 ms   payments charge");
}

TEST(the_slower_of_two_calls_at_once_takes_the_time) {
    g_auto(Case) scene = case_make((Fault){.stock = 500});
    assert_part(scene.added, 0, WAIT_OWN, "stock", 510);
    assert_near(scene.added->incident - scene.added->baseline, 0.480, 1e-4);
}

TEST(a_healthy_window_has_nothing_to_show) {
    g_auto(Case) scene = case_make((Fault){.query = 1});
    assert_null(scene.added);
}

TEST(a_failed_trace_comes_with_its_error_line_and_survives_the_store) {
    g_auto(Case) scene = case_make((Fault){.fails = true});
    added_time_link(scene.added, "https://t.example/{trace_id}");
    g_autofree char *report = report_of(scene.added);
    assert_contains(report, "100% of checkout buy, and usually 0%");
    assert_contains(report, "payments charge, failed");
    assert_contains(report, "ERROR refused");
    assert_contains(report, "password=***");
    assert_contains(scene.added->bad.log_line, scene.added->bad.id);
    assert_contains(report, "Failed trace   https://t.example/00000000000000");
    g_autofree char *json = codec_encode(added_time_describe, scene.added);
    g_auto(JsonTree) tree = {0};
    g_autoptr(AddedTime) decoded = added_time_new();
    assert_true(json_tree_parse(&tree, "record", json, NULL));
    assert_true(codec_decode(added_time_describe, tree.root, decoded, NULL));
    g_autofree char *again = report_of(decoded);
    assert_string_equal(again, report);
}

TEST(an_attribute_tells_who_is_affected_and_the_example_is_one_of_them) {
    g_auto(Case) scene = case_make((Fault){.link = 800, .tenant = "c"});
    assert_part(scene.added, 0, WAIT_GAP, "payments", 200);
    assert_true(g_array_index(scene.added->bad.hops, ShownHop, 0).seconds > 0.8);
    g_autoptr(CallGraph) graph = call_graph_new(scene.loaded->observations, NULL);
    g_autoptr(GArray) affected = affected_new();
    AffectedQuery query = {scene.loaded->observations, graph, &scene.baseline, &scene.incident,
                           .suspects = (const char *const[]){"checkout", NULL}};
    affected_find(&query, affected);
    assert_int_equal(affected->len, 1);
    const Affected *slice = &g_array_index(affected, Affected, 0);
    assert_string_equal(g_array_index(slice->labels, SliceLabel, 0).key, "tenant");
    assert_string_equal(g_array_index(slice->labels, SliceLabel, 0).value, "c");
    assert_near(slice->requests, 0.25, 1e-6);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_parts_add_up_and_a_call_off_the_critical_path_adds_nothing),
        cmocka_unit_test(the_slower_of_two_calls_at_once_takes_the_time),
        cmocka_unit_test(a_healthy_window_has_nothing_to_show),
        cmocka_unit_test(a_failed_trace_comes_with_its_error_line_and_survives_the_store),
        cmocka_unit_test(an_attribute_tells_who_is_affected_and_the_example_is_one_of_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
