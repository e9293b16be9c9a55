/* The commands against a real Prometheus, and a real VictoriaMetrics. */
#include "base/time_text.h"
#include "ingest/fetch/fetch_job.h"
#include "ingest/http/client.h"
#include "ingest/prometheus/api.h"
#include "ingest/prometheus/starter_config.h"
#include "support/check.h"
#include "support/storefront.h"

#define IN(...) storefront_run(*state, __VA_ARGS__)
#define DIAGNOSE "culprit diagnose --prometheus $URL "
#define ALERT DIAGNOSE "--alert WebSlow "
#define ERROR_RATIO(window)                                                                        \
    "sum(rate(http_requests_total{job=\"web\",code=~\"5..\"}[" window "])) / "                     \
    "sum(rate(http_requests_total{job=\"web\"}[" window "]))"

static const JsonNode *only_incident(JsonTree *tree, const Run *run) {
    assert_true(json_tree_parse(tree, "out", run->out, NULL));
    const JsonNode *incidents = json_node_member(tree->root, "incidents");
    assert_int_equal(json_child_count(incidents), 1);
    return json_item(incidents, 0);
}

static void assert_minutes_from(const JsonNode *incident, const char *key, TimeMs time,
                                double slack) {
    g_autoptr(GDateTime) found =
        g_date_time_new_from_iso8601(json_member_text(incident, key), NULL);
    assert_near((double)(g_date_time_to_unix(found) * SECOND_MS - time) / MINUTE_MS, 0, slack);
}

static void assert_is_the_fault(const Storefront *storefront, const Run *run) {
    g_auto(JsonTree) tree = {0};
    const JsonNode *incident = only_incident(&tree, run);
    assert_minutes_from(incident, "start", storefront->fault.start, 1);
    assert_minutes_from(incident, "end", storefront->fault.end, 1);
    assert_string_equal(json_member_text(incident, "verdict"), "fault");
    const JsonNode *cause = json_item(json_node_member(incident, "causes"), 0);
    assert_string_equal(json_member_text(cause, "component"), "db");
    assert_string_equal(json_member_text(cause, "part"), "disk");
}

TEST(an_alert_gives_the_condition_and_the_times) {
    g_auto(Run) run = IN(0, ALERT "--json");
    assert_is_the_fault(*state, &run);
    assert_contains(run.out, "<= 0.5");
    assert_string_equal(run.err, "");
    g_auto(Run) labelled = IN(0, DIAGNOSE "--alert 'WebSlow{severity=\"page\"}' --json");
    assert_string_equal(labelled.out, run.out);
}

TEST(an_alert_that_has_only_just_fired_gets_the_last_whole_step) {
    const Storefront *storefront = *state;
    TimeMs now = storefront->fault.start + 3 * MINUTE_MS;
    g_autoptr(Config) config = config_new(now);
    assert_true(config_set(config, "prometheus", server_url(storefront->server), NULL) &&
                config_set(config, "alert", "WebSlow", NULL));
    do { /* until the step that is under way began before the fault */
        config->step_ms += MINUTE_MS;
    } while (now % config->step_ms < 3 * MINUTE_MS);
    g_auto(FetchTerms) terms = fetch_terms_of(config);
    g_autoptr(FetchResult) fetch_result = fetch_job_gather(config, (FetchRequest){0}, &terms, NULL);
    assert_non_null(fetch_result);
    assert_true(time_range_is_empty(config->incident) && config->objectives->len == 0);
    g_autoptr(Observations) observations =
        fetch_result_observe(fetch_result, &terms, config, NULL, NULL);
    assert_non_null(observations);
    assert_false(time_range_is_empty(terms.incident));
    assert_true(terms.incident.start <= frame_span(observations->frame).end - config->step_ms);
}

TEST(inspect_shows_how_the_series_are_understood) {
    g_auto(Run) run =
        IN(0, "culprit inspect --prometheus $URL --service db | grep -e rows -e queued");
    assert_true(g_regex_match_simple("^db .* counter .* rows_read[^\n]*\n$", run.out, 0, 0));
}

TEST(an_alert_that_never_fired_is_checked_as_an_slo) {
    g_auto(Run) run = IN(0, DIAGNOSE "--alert MailDown --json");
    assert_contains(run.out, "no record that MailDown fired");
    assert_null(strstr(run.out, "\"verdict\""));
}

TEST(an_slo_states_health_and_is_compared_here) {
    g_auto(Run) run = IN(0, DIAGNOSE "--slo \"$P95 < 500ms\" --json");
    assert_is_the_fault(*state, &run);
    g_auto(Run) mirrored = IN(0, DIAGNOSE "--slo \"0.5 > $P95\" --json");
    assert_is_the_fault(*state, &mirrored);
    g_auto(Run) lax = IN(0, DIAGNOSE "--slo \"$P95 < 60\"");
    assert_contains(lax.out, "No incident");
}

TEST(a_burn_rate_over_two_windows_is_an_slo) {
    g_auto(Run) run = IN(0, DIAGNOSE "--slo '%s / 0.001 < 14.4 or %s / 0.001 < 14.4' --json",
                         ERROR_RATIO("5m"), ERROR_RATIO("1m"));
    assert_is_the_fault(*state, &run);
}

TEST(each_piece_of_evidence_has_promql_that_shows_it) {
    const Storefront *storefront = *state;
    g_auto(Run) run = IN(0, ALERT "--json");
    g_auto(JsonTree) tree = {0};
    const JsonNode *symptoms = json_node_member(only_incident(&tree, &run), "symptoms");
    g_autoptr(HttpClient) client = http_client_new(
        &(Endpoint){.url = (char *)server_url(storefront->server)}, &(HttpOptions){0}, NULL);
    assert_true(json_child_count(symptoms) >= 3);
    for (size_t i = 0; i < json_child_count(symptoms); i++) {
        g_autoptr(GString) path = g_string_new("/api/v1/query?");
        http_form_add(path, "query", json_member_text(json_item(symptoms, i), "query"));
        api_form_add_time(path, "time", storefront->fault.start + 5 * MINUTE_MS);
        g_auto(JsonTree) answer = {0};
        const JsonNode *data = api_get(&(Api){client, .name = "server"}, path->str, &answer, NULL);
        assert_non_null(data);
        const JsonNode *result = json_node_member(data, "result");
        assert_int_equal(json_child_count(result), 1);
        const JsonNode *value = json_item(json_node_member(json_item(result, 0), "value"), 1);
        double told = g_ascii_strtod(json_member_text(json_item(symptoms, i), "incident"), NULL);
        assert_near(g_ascii_strtod(value->text, NULL), told, 0.15 * told);
    }
}

TEST(a_dry_run_lists_the_queries_and_their_size) {
    g_auto(Run) run = IN(0, ALERT "--dry-run");
    assert_contains(run.out, "rate(rows_read[");
    assert_contains(run.out, "last_over_time(disk_busy_ratio[");
    assert_contains(run.out, "histogram_quantile(0.95, ");
    assert_contains(run.out, "queries would return about");
    assert_null(strstr(run.out, "Likely cause"));
}

TEST(a_service_or_a_selector_narrows_the_search) {
    const char *const flags[] = {"--service web", "--service job=api", "--match 'job!=\"mail\"'",
                                 "--match '__name__!~\"queued.*\"'"};
    g_auto(Run) all = IN(0, ALERT "--dry-run");
    assert_contains(all.out, "queued_letters");
    for (size_t i = 0; i < G_N_ELEMENTS(flags); i++) {
        g_auto(Run) plan = IN(0, ALERT "%s --dry-run", flags[i]);
        assert_null(strstr(plan.out, "queued_letters"));
        g_auto(Run) run = IN(0, ALERT "%s", flags[i]);
        assert_blames_db(&run);
    }
}

TEST(a_match_that_selects_nothing_is_named_and_does_not_coarsen_the_slo) {
    g_auto(Run) run = IN(0, ALERT "--match job=nope");
    assert_contains(run.out, "has no series at that time that match job=\"nope\"");
    assert_contains(run.out, "SLO broken");
    g_auto(Run) plan = IN(0, ALERT "--match job=nope --dry-run");
    assert_contains(plan.out, "every 20 s");
}

TEST(components_that_were_not_fetched_are_summed_up) {
    g_auto(Run) run = IN(0, "printf 'caller,callee\\na,b\\nc,d\\n' > far.csv; " ALERT
                            "--match job=none --topology far.csv --json");
    assert_contains(run.out, "4 of the 5 components have no data");
    assert_null(strstr(run.out, "a has no data"));
}

TEST(past_max_series_replicas_are_merged_before_anything_is_dropped) {
    g_auto(Run) run = IN(0, "echo \"prometheus: {url: '$URL', max_series: 50}\" > few.yaml; "
                            "culprit diagnose --config few.yaml --alert WebSlow");
    assert_blames_db(&run);
    assert_contains(run.out, "were merged");
    assert_null(strstr(run.out, "left out"));
    g_auto(Run) fewer = IN(0, "sed -i s/50}/12}/ few.yaml; "
                              "culprit diagnose --config few.yaml --alert WebSlow --dry-run");
    assert_contains(fewer.err, "left out");
    assert_contains(fewer.out, "traces_service_graph_request_total");
}

TEST(a_bundle_repeats_the_diagnosis_offline) {
    g_auto(Run) saved = IN(0, "printf 'caller,callee\\nweb,mail\\n' > calls.csv; " DIAGNOSE
                              "--slo \"$P95 < 0.5\" --topology calls.csv --save b.tgz --json");
    assert_is_the_fault(*state, &saved);
    g_auto(Run) again = IN(0, "rm calls.csv; culprit diagnose b.tgz --json");
    assert_string_equal(again.out, saved.out);
    g_auto(Run) listed = IN(0, "culprit inspect b.tgz");
    assert_contains(listed.out, "disk_busy_ratio");
    g_auto(Run) cut = IN(2, "head -c 9000 b.tgz > cut.tgz; culprit diagnose cut.tgz");
    assert_contains(cut.err, "cut.tgz");
    g_auto(Run) changed =
        IN(2, "zcat b.tgz | LC_ALL=C sed s/disk_busy/disk_idle/ | gzip > changed.tgz; "
              "culprit diagnose changed.tgz");
    assert_contains(changed.err, "the bundle is damaged");
    g_auto(Run) refused = IN(2, "echo mine > notes; " ALERT "--save notes");
    assert_contains(refused.err, "would overwrite notes");
}

TEST(init_writes_a_config_that_finds_the_incident) {
    g_auto(Run) written = IN(0, "culprit init --prometheus $URL first.yaml >&2; cat first.yaml");
    assert_contains(written.out, "web: [api]");
    assert_contains(written.out, "# Latency of web");
    assert_contains(written.out, "_bucket{job=\"web\"}[300s]");
    assert_contains(written.out, "# Errors of web");
    assert_contains(written.out, "--alert WebSlow");
    assert_null(strstr(written.out, "from only"));
    g_auto(Run) run = IN(0, "culprit diagnose --config first.yaml");
    assert_blames_db(&run);
    g_auto(Run) again = IN(2, "culprit init --prometheus $URL first.yaml");
    assert_contains(again.err, "first.yaml exists");
}

TEST(init_says_when_its_bounds_come_from_a_short_history) {
    const Storefront *storefront = *state;
    g_autoptr(Config) config = config_new(storefront->fault.start - 50 * MINUTE_MS);
    assert_true(config_set(config, "prometheus", server_url(storefront->server), NULL));
    g_autofree char *yaml = starter_config(config, NULL, NULL);
    assert_non_null(yaml);
    assert_contains(yaml, "min of data: check that all was well");
}

TEST(train_fetches_around_its_windows) {
    const Storefront *storefront = *state;
    g_autofree char *calm = instant_format(storefront->fault.start - 30 * MINUTE_MS);
    g_autofree char *rested = instant_format(storefront->fault.start - 20 * MINUTE_MS);
    g_autofree char *start = instant_format(storefront->fault.start);
    g_autofree char *end = instant_format(storefront->fault.end);
    g_auto(Run) run = IN(0,
                         "printf 'start,end,component,part\\n%s,%s,none,\\n%s,%s,db,disk\\n"
                         "2020-01-01T00:00Z,2020-01-01T00:10Z,db,cpu\\n' > w.csv; culprit train "
                         "--prometheus $URL --slo \"$P95 < 0.5\" --windows w.csv --store s.db",
                         calm, rested, start, end);
    assert_contains(run.out, "right  db/disk");
    assert_contains(run.out, "Of 2 windows");
    assert_contains(run.err, "no data in 1 of the 3 windows");
}

TEST(a_slip_is_named) {
    static const char *const cases[][2] = {
        {"--alert WebSlo", "the nearest is \"WebSlow\""},
        {"--slo 'rate(http_request_total[1m]) > 1'", "the nearest is http_requests_total"},
        {"--slo 'up{job=\"nobody\"} > 0'", "check its labels"},
        {"--slo 'up{le=\"1\"} > 0'", "Prometheus 3 has le=\"1.0\""},
        {"--slo 'rate(up) < 1'", "expected type range vector"},
        {"--slo 'sum(up < 1'", "SLO 'sum(up < 1'"},
        {"--alert WebSlow --service wbe", "the nearest is \"web\""},
        {"--incident 2100-01-01T00:00Z..+1h", "in the future"},
        {"--incident -9000h..now --step 1s", "more than the limit"},
        {"--alert WebSlow --dry-run --save b", "nothing to --save"},
        {"", "give --alert NAME"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(Run) run = IN(2, DIAGNOSE "%s", cases[i][0]);
        assert_contains(run.err, cases[i][1]);
    }
    g_auto(Run) page = IN(2, "culprit diagnose --prometheus $URL/graph --alert WebSlow");
    assert_contains(page.err, "check the URL");
}

/* Without the parts that depend on the minute in which the history was made. */
static char *evidence_of(const Storefront *storefront) {
    g_auto(Run) run = storefront_run(storefront, 0, DIAGNOSE "--incident $FAULT");
    assert_blames_db(&run);
    assert_null(strstr(run.out, "left out"));
    const char *from = strstr(run.out, "Likely cause");
    return g_strndup(from, (size_t)(strstr(from, "  Baseline") - from));
}

TEST(what_is_too_large_for_the_server_is_fetched_in_parts) {
    g_autoptr(Storefront) strict =
        storefront_new(server_start_prometheus, "--query.max-samples=2000");
    g_autofree char *whole = evidence_of(*state);
    g_autofree char *pieced = evidence_of(strict);
    assert_string_equal(pieced, whole);
}

TEST(victoria_metrics_gives_the_same_answer_within_its_limit_of_series) {
    g_autoptr(Storefront) storefront =
        storefront_new(server_start_victoria_metrics, "-search.maxUniqueTimeseries=40");
    g_auto(Run) run =
        storefront_run(storefront, 0, DIAGNOSE "--slo \"$P95 < 0.5\" --save v.tgz --json");
    assert_is_the_fault(storefront, &run);
    assert_null(strstr(run.out, "left out"));
    g_auto(Run) queues = storefront_run(storefront, 0,
                                        "culprit inspect v.tgz --json | "
                                        "grep -o '\"name\": *\"queued_letters' | wc -l");
    assert_int_equal(g_ascii_strtoll(queues.out, NULL, 10), STOREFRONT_QUEUES);
    g_auto(Run) ruleless = storefront_run(storefront, 2, ALERT);
    assert_contains(ruleless.err, "has no alerting rules");
}

TEST(an_slo_about_a_file_is_judged_over_all_of_the_file) {
    const char *file = SHOP "/metrics.csv --slo 'web_latency_seconds < 500ms'";
    g_auto(Run) whole = IN(0, DIAGNOSE "%s", file);
    assert_contains(whole.out, "Likely cause   db, disk");
    g_auto(Run) bounded = IN(0, DIAGNOSE "%s --since 3h", file);
    assert_contains(bounded.err, "broke before the time that was searched");
    g_auto(Run) coarse = IN(0, DIAGNOSE "%s --since 30d", file);
    assert_contains(coarse.err, "which hides a short incident");
}

#define SHARE                                                                                      \
    DIAGNOSE "--slo 'sum(http_requests_total{job=\"web\",%s}) / "                                  \
             "sum(http_requests_total{job=\"web\"}) < 2%%' %s"

TEST(a_quotient_means_what_it_does_for_files) {
    g_auto(Run) rates = IN(0, SHARE, "code=~\"5..\"", "--json");
    assert_is_the_fault(*state, &rates);
    g_auto(Run) unborn = IN(0, SHARE, "code=\"503\"", "");
    assert_contains(unborn.out, "No incident");
    g_auto(Run) misspelt = IN(2, SHARE, "status=\"500\"", "");
    assert_contains(misspelt.err, "check its labels");
}

TEST(a_bare_counter_is_its_rate_as_for_files) {
    const char *slo = "--slo 'http_requests_total{job=\"web\",code=\"500\"} < 1/s'";
    g_auto(Run) rate = IN(0, DIAGNOSE "%s --json", slo);
    assert_is_the_fault(*state, &rate);
    assert_null(strstr(rate.out, "states no unit"));
    g_auto(Run) total =
        IN(0, "echo 'gauges: http_requests_total' > total.yaml; " DIAGNOSE
              "--config total.yaml --slo 'http_requests_total{job=\"web\",code=\"200\"} < 1000'");
    assert_contains(total.out, "SLO broken");
}

TEST(an_slo_that_stopped_an_hour_ago_is_not_called_healthy) {
    g_autoptr(GString) history = g_string_new(NULL);
    for (int minute = -120; minute < -60; minute++) {
        g_string_append_printf(history, "latency_seconds 0.1 %" G_GINT64_FORMAT "\n",
                               g_get_real_time() / G_USEC_PER_SEC + 60 * minute);
    }
    g_autoptr(Server) server = server_start_prometheus(
        &(ServerSetup){.history = g_string_append(history, "# EOF\n")->str});
    g_auto(Run) run =
        IN(0, "culprit diagnose --prometheus %s --slo 'latency_seconds < 1'", server_url(server));
    assert_contains(run.out, "Inconclusive");
    assert_contains(run.out, "has no data for 5");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_alert_gives_the_condition_and_the_times),
        cmocka_unit_test(an_alert_that_has_only_just_fired_gets_the_last_whole_step),
        cmocka_unit_test(inspect_shows_how_the_series_are_understood),
        cmocka_unit_test(an_alert_that_never_fired_is_checked_as_an_slo),
        cmocka_unit_test(an_slo_states_health_and_is_compared_here),
        cmocka_unit_test(a_burn_rate_over_two_windows_is_an_slo),
        cmocka_unit_test(each_piece_of_evidence_has_promql_that_shows_it),
        cmocka_unit_test(a_dry_run_lists_the_queries_and_their_size),
        cmocka_unit_test(a_service_or_a_selector_narrows_the_search),
        cmocka_unit_test(a_match_that_selects_nothing_is_named_and_does_not_coarsen_the_slo),
        cmocka_unit_test(components_that_were_not_fetched_are_summed_up),
        cmocka_unit_test(past_max_series_replicas_are_merged_before_anything_is_dropped),
        cmocka_unit_test(a_bundle_repeats_the_diagnosis_offline),
        cmocka_unit_test(init_writes_a_config_that_finds_the_incident),
        cmocka_unit_test(init_says_when_its_bounds_come_from_a_short_history),
        cmocka_unit_test(train_fetches_around_its_windows),
        cmocka_unit_test(a_slip_is_named),
        cmocka_unit_test(what_is_too_large_for_the_server_is_fetched_in_parts),
        cmocka_unit_test(victoria_metrics_gives_the_same_answer_within_its_limit_of_series),
        cmocka_unit_test(an_slo_about_a_file_is_judged_over_all_of_the_file),
        cmocka_unit_test(a_quotient_means_what_it_does_for_files),
        cmocka_unit_test(a_bare_counter_is_its_rate_as_for_files),
        cmocka_unit_test(an_slo_that_stopped_an_hour_ago_is_not_called_healthy),
    };
    return cmocka_run_group_tests(tests, storefront_set_up, storefront_tear_down);
}
