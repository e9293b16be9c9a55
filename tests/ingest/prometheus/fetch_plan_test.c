/* What large metrics keep when a real server aggregates them. */
#include <math.h>

#include "engine/system/requests.h"
#include "ingest/prometheus/fetch_result.h"
#include "ingest/prometheus/remote.h"
#include "support/check.h"
#include "support/scrapes.h"
#include "support/servers.h"

enum { MINUTES = 12, JOBS = 210, SESSIONS = 1010 };

#define START ((TimeMs)1772409600000)

static char *history(void) {
    g_autoptr(Scrapes) scrapes = scrapes_new(MINUTE_MS);
    for (int minute = 0; minute <= MINUTES; minute++) {
        scrapes_begin(scrapes, START + minute * MINUTE_MS);
        for (int i = 0; i < SESSIONS; i++) {
            scrapes_target(scrapes,
                           "job=\"otel\",instance=\"otel:1\",exported_job=\"%s\",session=\"%d\","
                           "tenant=\"t%d\"",
                           i % 2 ? "pay" : "cart", i, i % 3);
            scrapes_count(scrapes, "http_requests_total", "status_code=\"200\"", 3);
            scrapes_count(scrapes, "http_requests_total", "status_code=\"500\"", 1);
            if (i < JOBS) {
                scrapes_count(scrapes, "job_seconds_bucket", "vmrange=\"1.000e+00...2.000e+00\"",
                              1);
            }
        }
    }
    return scrapes_openmetrics(scrapes);
}

static double late_value(const Observations *seen, const char *name) {
    size_t series = 0;
    return frame_find_series(seen->frame, name, &series)
               ? frame_get(seen->frame, series, frame_epoch_count(seen->frame) - 2)
               : NAN;
}

TEST(aggregation_keeps_services_outcomes_tenants_and_buckets) {
    g_autofree char *text = history();
    g_autoptr(Server) server = server_start_victoria_metrics(&(ServerSetup){.history = text});
    g_autoptr(Config) config = config_new(START + HOUR_MS);
    assert_true(endpoint_set_url(&config->remote.prometheus.endpoint, server_url(server), NULL));
    g_autoptr(Remote) remote = remote_open(config, NULL, NULL);
    g_autoptr(FetchResult) fetch_result = fetch_result_new();
    TimeRange range = {START + 5 * MINUTE_MS, START + MINUTES * MINUTE_MS};
    assert_true(remote_discover(remote, range, fetch_result->gaps, NULL));
    assert_true(remote_fetch_evidence(remote, remote->pulls, &range, 1, fetch_result->tracks,
                                      fetch_result->gaps, NULL));
    g_auto(FetchTerms) terms = fetch_terms_of(config);
    g_autoptr(Observations) seen = fetch_result_observe(fetch_result, &terms, config, NULL, NULL);
    assert_near(late_value(seen, "http_requests_total:error_ratio{exported_job=\"pay\"}"), 0.25,
                1e-4);
    assert_near(
        late_value(
            seen,
            "job_seconds{exported_job=\"pay\",instance=\"otel:1\",job=\"otel\",quantile=\"0.95\"}"),
        1.95, 0.01);
    assert_int_equal(seen->requests->len, 2);
    assert_int_equal(((const RequestFamily *)seen->requests->pdata[0])->rows->len, 3 * 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(aggregation_keeps_services_outcomes_tenants_and_buckets),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
