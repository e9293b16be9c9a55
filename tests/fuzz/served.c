#include "fuzz/served.h"

#include <glib/gstdio.h>

#include "base/error.h"
#include "config/config_file.h"
#include "fuzz/shop.h"
#include "store/incidents.h"

static char *folder;
static Served served;

static void served_remove(void) {
    watcher_free(served.watcher);
    fleet_free(served.fleet);
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    for (const char *name = NULL; (name = g_dir_read_name(listing));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        g_remove(path);
    }
    g_remove(folder);
}

const Served *fuzz_served(void) {
    if (folder) {
        return &served;
    }
    folder = g_dir_make_tmp("culprit-XXXXXX", NULL);
    g_autofree char *metrics = g_build_filename(folder, "shop.csv", NULL);
    g_autofree char *yaml = g_build_filename(folder, "culprit.yaml", NULL);
    g_autoptr(GString) table = fuzz_shop_table();
    g_autoptr(GPtrArray) jobs = g_ptr_array_new_with_free_func((GDestroyNotify)config_free);
    Config *config = config_new(FUZZ_NOW_MS);
    g_ptr_array_add(jobs, config);
    g_assert_true(
        g_file_set_contents(metrics, table->str, -1, NULL) &&
        g_file_set_contents(yaml, "{inputs: shop.csv, store: s.db, slo: web_latency_seconds < 5}",
                            -1, NULL) &&
        config_read_file(config, yaml, NULL));
    served.fleet = fleet_new(config, jobs, (ClockSetting){FUZZ_NOW_MS, 1}, NULL, NULL);
    served.service = fleet_service(served.fleet, NULL);
    served.watcher = watcher_new(config, NULL, NULL, NULL);
    g_assert_true(watcher_advance(served.watcher, FUZZ_NOW_MS, NULL, NULL));
    g_autoptr(Store) store = store_open(config->store, STORE_EXISTING, NULL);
    g_autoptr(PastIncidents) past = store_load_past_incidents(store, NULL);
    g_assert_cmpuint(past->len, ==, 1);
    served.incident = past_incident_at(past, 0)->id;
    g_assert_true(atexit(served_remove) == 0);
    return &served;
}

bool fuzz_request(const Route *route, const char *id, const char *query, const GString *body) {
    g_autoptr(GHashTable) parameters = g_uri_parse_params(
        query, -1, "&", G_URI_PARAMS_WWW_FORM | G_URI_PARAMS_PARSE_RELAXED, NULL);
    if (!parameters) {
        return false;
    }
    Service *service = fuzz_served()->service;
    g_auto(ServiceStatus) state = service_status(service);
    Exchange exchange = {served.fleet, service, NULL,  parameters,
                         id,           body,    state, .now = FUZZ_NOW_MS};
    g_autoptr(RecentDiagnoses) recent = recent_diagnoses_new();
    exchange.recent = recent;
    GError *error = NULL;
    bool ok = route_run(route, &exchange, &error);
    /* Not strstr, from which libFuzzer would learn the words, and have an error quote them. */
    g_assert_true(ok ||
                  (error_is_input(error) && !g_strrstr(error->message, "the store is damaged (")));
    if (fuzz_settle(ok, &error) && g_str_equal(exchange.type, JSON_TYPE)) {
        g_auto(JsonTree) tree = {0};
        g_assert_true(json_tree_parse(&tree, "the answer", exchange.text, NULL));
    }
    g_free(exchange.text);
    g_free(exchange.file_name);
    return ok;
}
