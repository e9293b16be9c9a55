#include "support/interpreting.h"
#include "support/loading.h"

typedef struct {
    const char *metric;
    const char *labels;
    double rate; /* of a counter; a gauge's value is given as its negative */
} Sampled;

typedef struct {
    Sampled samples[7]; /* those of the job "it" */
    const char *expected;
} Exporter;

static const Exporter EXPORTERS[] = {
    {{{"envoy_cluster_upstream_rq_xx",
       "envoy_cluster_name=\"cart\",envoy_response_code_class=\"2\"", 3},
      {"envoy_cluster_upstream_rq_xx",
       "envoy_cluster_name=\"cart\",envoy_response_code_class=\"5\"", 1},
      {"envoy_cluster_upstream_rq_xx", "cluster_name=\"xds-grpc\",response_code_class=\"2xx\"", 1},
      {"envoy_http_downstream_rq_time_count", "envoy_http_conn_manager_prefix=\"in\"", 4},
      {"envoy_http_downstream_rq_time_sum", "envoy_http_conn_manager_prefix=\"in\"", 80},
      {"envoy_server_memory_heap_size", "", -9}},
     "\nenvoy_cluster_upstream_rq_xx:error_ratio of it: outbound 0.25\n"
     "envoy_http_downstream_rq_time:rate of it: load 4\n"
     "envoy_http_downstream_rq_time:mean of it: symptom 20\nit calls cart\n"},
    {{{"response_total", "direction=\"inbound\",classification=\"success\"", 3},
      {"response_total", "direction=\"inbound\",classification=\"failure\"", 1},
      {"request_total", "direction=\"inbound\"", 4},
      {"response_total", "direction=\"outbound\",dst_deployment=\"db\",classification=\"success\"",
       9}},
     "\nresponse_total:rate of it: load 4\nresponse_total:error_ratio of it: symptom 0.25\n"
     "response_total:error_ratio of it: outbound 0\nit calls db\n"},
    {{{"haproxy_backend_response_time_average_seconds", "proxy=\"cart\"", -0.5},
      {"haproxy_frontend_http_responses_total", "proxy=\"web\",code=\"2xx\"", 1},
      {"haproxy_frontend_http_responses_total", "proxy=\"web\",code=\"5xx\"", 1},
      {"haproxy_frontend_http_requests_total", "proxy=\"web\"", 2}},
     "\nhaproxy_backend_response_time_average_seconds of it: outbound 0.5\n"
     "haproxy_frontend_http_responses_total:rate of it: load 2\n"
     "haproxy_frontend_http_responses_total:error_ratio of it: symptom 0.5\nit calls cart\n"},
    {{{"nginx_ingress_controller_response_duration_seconds_count",
       "controller_pod=\"edge-x2x4z\",ingress=\"a\",service=\"metrics\",exported_service=\"cart\"",
       2},
      {"nginx_ingress_controller_response_duration_seconds_sum",
       "controller_pod=\"edge-x2x4z\",ingress=\"a\",service=\"metrics\",exported_service=\"cart\"",
       1}},
     "\nnginx_ingress_controller_response_duration_seconds:mean of edge: outbound 0.5\nedge calls "
     "cart\n"},
    {{{"memcached_commands_total", "command=\"get\",status=\"hit\"", 3},
      {"memcached_commands_total", "command=\"get\",status=\"miss\"", 1},
      {"memcached_slab_chunks_free", "", -1}},
     "\nmemcached_commands_total of it: load 4\nmemcached_miss_ratio of it: other 0.25\n"},
    {{{"kafka_consumergroup_lag", "consumergroup=\"mail\",topic=\"t\",partition=\"0\"", -2},
      {"kafka_consumergroup_lag", "consumergroup=\"mail\",topic=\"t\",partition=\"1\"", -3},
      {"kafka_consumergroup_lag_sum", "consumergroup=\"mail\",topic=\"t\"", -5}},
     "\nkafka_consumergroup_lag of mail: other 5\n"},
    {{{"rabbitmq_process_resident_memory_bytes", "", -3},
      {"rabbitmq_resident_memory_limit_bytes", "", -4},
      {"erlang_vm_atom_count", "", -4}},
     "\nrabbitmq_process_resident_memory_bytes_of_limit of it: memory 0.75\n"},
    {{{"windows_cpu_time_total", "instance=\"w1:9182\",core=\"0\",mode=\"user\"", 0.25},
      {"windows_cpu_time_total", "instance=\"w1:9182\",core=\"1\",mode=\"user\"", 0.75}},
     "\nwindows_cpu_time_total of w1: cpu 0.5\n"},
    {{{"hikaricp_connections_acquire_seconds_sum", "pool=\"p\"", 1},
      {"hikaricp_connections_acquire_seconds_count", "pool=\"p\"", 4},
      {"jvm_classes_loaded_classes", "", -4},
      {"vm_boots", "", -1}},
     "\nvm_boots of it: other 1\nhikaricp_connection_wait_seconds of it: symptom 0.25\n"},
    {{{"nodejs_active_requests_total", "", -2},
      {"nodejs_heap_space_size_used_bytes", "space=\"code\"", -2},
      {"nodejs_eventloop_lag_p99_seconds", "", -0.5}},
     "\nnodejs_eventloop_lag_p99_seconds of it: symptom 0.5\n"},
};

static const Exporter *scraped; /* a Scraper takes no data */

static void exporter_scrape(Scrapes *scrapes, int minute G_GNUC_UNUSED) {
    scrapes_target(scrapes, "job=\"it\"");
    for (const Sampled *sample = scraped->samples; sample->metric; sample++) {
        if (sample->rate < 0) {
            scrapes_set(scrapes, sample->metric, sample->labels, -sample->rate);
        } else {
            scrapes_count(scrapes, sample->metric, sample->labels, sample->rate);
        }
    }
}

TEST(each_profile_picks_the_few_series_that_matter) {
    for (scraped = EXPORTERS; scraped < EXPORTERS + G_N_ELEMENTS(EXPORTERS); scraped++) {
        g_autofree char *text = listing(exporter_scrape, NULL, NULL);
        assert_string_equal(text, scraped->expected);
    }
}

static void outage_scrape(Scrapes *scrapes, int minute) {
    scrapes_target(scrapes, "job=\"redis\",instance=\"cache:9121\"");
    scrapes_set(scrapes, "redis_up", "", minute < 5);
    if (minute < 5) {
        scrapes_count(scrapes, "redis_commands_processed_total", "", 50);
        scrapes_set(scrapes, "redis_memory_used_bytes", "", scrapes_vary(scrapes, 1e6));
    }
}

TEST(a_subject_that_is_down_has_a_symptom_of_its_own) {
    g_autoptr(Observations) seen = observe(outage_scrape, NULL, NULL);
    size_t series = 0;
    assert_true(
        frame_find_series(seen->frame, "redis_up{instance=\"cache:9121\",job=\"redis\"}", &series));
    assert_true(frame_get(seen->frame, series, MIDWAY) == 0);
    const Meaning *meaning = &seen->meanings[series];
    assert_true(meaning->role == ROLE_SYMPTOM && meaning->symptom == SYMPTOM_ERRORS);
    assert_true(meaning->exclusive && meaning->worse == WORSE_LOWER);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_profile_picks_the_few_series_that_matter),
        cmocka_unit_test(a_subject_that_is_down_has_a_symptom_of_its_own),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
