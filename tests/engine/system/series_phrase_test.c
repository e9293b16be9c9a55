#include "engine/system/series_phrase.h"

#include "support/interpreting.h"
#include "support/loading.h"

static void payments_scrape(Scrapes *scrapes, int minute G_GNUC_UNUSED) {
    static const char peer[] =
        "server_address=\"10.0.0.7\",server_port=\"443\",url_scheme=\"https\"";
    scrapes_target(scrapes, "job=\"payments\",instance=\"p1:9464\"");
    scrapes_count(scrapes, "http_client_request_duration_count", peer, 1);
    scrapes_count(scrapes, "http_client_request_duration_sum", peer, 1);
    scrapes_set(scrapes, "payments_wait_seconds", "queue=\"a\",zone=\"z\",quantile=\"0.99\"", 1);
    scrapes_set(scrapes, "payments_wait_seconds", "queue=\"b\",zone=\"z\",quantile=\"0.99\"", 1);
    for (int i = 1; i <= 2; i++) {
        scrapes_target(scrapes, "job=\"payments\",instance=\"p%d:9464\"", i);
        scrapes_count(scrapes, "process_cpu_seconds_total", "", 1);
    }
    scrapes_target(scrapes, "service=\"db\"");
    scrapes_set(scrapes, "disk_busy", "", 1);
}

TEST(a_phrase_has_only_the_labels_that_tell_siblings_apart) {
    g_autoptr(Observations) seen = observe(payments_scrape, NULL, NULL);
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t series = 0; series < frame_series_count(seen->frame); series++) {
        g_autofree char *phrase = series_phrase(seen, series);
        g_string_append_printf(text, "%s\n", phrase ? phrase : "-");
    }
    assert_string_equal(text->str,
                        "payments: wait p99 queue=a\npayments: wait p99 queue=b\n-\n"
                        "payments: process cpu on p1:9464\npayments: process cpu on p2:9464\n"
                        "payments: calls to 10.0.0.7:443, mean latency\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_phrase_has_only_the_labels_that_tell_siblings_apart),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
