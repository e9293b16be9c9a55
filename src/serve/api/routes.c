#include "serve/api/routes.h"

#include "base/array.h"
#include "base/embedded.h"
#include "base/error.h"
#include "base/text.h"
#include "report/html.h"

extern const EmbeddedFile api_files[];

static bool interface_show(Exchange *exchange, GError **error G_GNUC_UNUSED) {
    return exchange_answer(exchange, HTML_TYPE, interface_html());
}

static bool health_show(Exchange *exchange, GError **error G_GNUC_UNUSED) {
    return exchange_answer(exchange, PLAIN_TYPE, g_strdup("ok\n"));
}

static bool description_show(Exchange *exchange, GError **error G_GNUC_UNUSED) {
    return exchange_answer(exchange, "application/yaml", g_strdup(api_files->bytes));
}

const Route ROUTES[] = {
    {"GET", "/", interface_show, ROUTE_PUBLIC, ""},
    {"GET", "/healthz", health_show, ROUTE_PUBLIC, ""},
    {"GET", "/readyz", readiness_show, ROUTE_PUBLIC, ""},
    {"GET", "/metrics", metrics_show, ROUTE_PRIVATE, ""},
    {"POST", "/mcp", mcp_serve, ROUTE_AGENT, "instance"},
    {"GET", "/api/v1/openapi.yaml", description_show, ROUTE_PRIVATE, ""},
    {"GET", "/api/v1/status", status_show, ROUTE_PRIVATE, "instance"},
    {"GET", "/api/v1/fleet", fleet_show, ROUTE_PRIVATE, ""},
    {"GET", "/api/v1/slos", slos_list, ROUTE_PRIVATE, "start end"},
    {"GET", "/api/v1/groups", groups_list, ROUTE_PRIVATE, ""},
    {"GET", "/api/v1/incidents", incidents_list, ROUTE_PRIVATE,
     "search instance start end limit offset timezone"},
    {"GET", "/api/v1/incidents/{id}", incident_show, ROUTE_PRIVATE, ""},
    {"GET", "/api/v1/incidents/{id}/report", incident_report, ROUTE_PRIVATE, "format timezone"},
    {"GET", "/api/v1/incidents/{id}/why", component_explain, ROUTE_PRIVATE, "component"},
    {"POST", "/api/v1/incidents/{id}/annotation", incident_annotate, ROUTE_PRIVATE, ""},
    {"GET", "/api/v1/problems", problems_list, ROUTE_PRIVATE, "search instance start end timezone"},
    {"POST", "/api/v1/problems", problem_edit, ROUTE_PRIVATE, ""},
    {"POST", "/api/v1/diagnoses", range_diagnose, ROUTE_HEAVY, "instance timezone"},
    {"GET", "/api/v1/beliefs", beliefs_show, ROUTE_HEAVY, "instance"},
    {"GET", "/api/v1/lessons", labelled_examples_list, ROUTE_PRIVATE, ""},
    {"GET", "/api/v1/models", models_list, ROUTE_PRIVATE, "instance"},
    {"GET", "/api/v1/changes", changes_list, ROUTE_PRIVATE, "instance start end"},
    {"POST", "/api/v1/changes", changes_receive, ROUTE_PRIVATE, "instance"},
    {"GET", "/api/v1/alerts", alerts_list, ROUTE_PRIVATE, ""},
    {"POST", "/api/v1/alerts", alerts_receive, ROUTE_PRIVATE, "instance"},
    {"POST", "/api/v1/write", write_receive, ROUTE_PUSH, "instance shard"},
    {"POST", "/v1/traces", otlp_traces_receive, ROUTE_PUSH, "instance shard"},
    {"POST", "/v1/metrics", otlp_metrics_receive, ROUTE_PUSH, "instance shard"},
    {"POST", "/v1/logs", otlp_logs_receive, ROUTE_PUSH, "instance shard"},
    {0},
};

bool route_matches(const Route *route, const char *path, char **id) {
    const char *mark = strstr(route->path, "{id}");
    if (!mark) {
        return g_str_equal(route->path, path);
    }
    size_t start = (size_t)(mark - route->path);
    size_t length = strncmp(route->path, path, start) == 0 ? strcspn(path + start, "/") : 0;
    if (length == 0 || !g_str_equal(mark + strlen("{id}"), path + start + length)) {
        return false;
    }
    g_free(*id);
    *id = g_strndup(path + start, length);
    return true;
}

/* Fails on one that a private route does not take: a misspelt filter would be lost without a word.
 */
static bool route_check_parameters(const Route *route, GHashTable *parameters, GError **error) {
    g_auto(GStrv) known = g_strsplit(route->parameters, " ", -1);
    GHashTableIter each;
    g_hash_table_iter_init(&each, parameters);
    for (void *name = NULL, *value = NULL; g_hash_table_iter_next(&each, &name, &value);) {
        g_autofree char *shown = text_excerpt(name, -1);
        if (*shown && !g_strv_contains((const char *const *)known, name)) {
            return error_set(error, ERROR_INPUT, "\"%s\" is not a parameter; this route takes %s%s",
                             shown, *known ? "these: " : "none", route->parameters);
        }
        if (value && !g_utf8_validate(value, -1, NULL)) {
            return error_set(error, ERROR_INPUT, "%s must be text in UTF-8", shown);
        }
    }
    return true;
}

/* While the store fails, the watchers' findings are in their standbys. NULL if there is none, or if
 * the route tells of the store itself. */
static Store *standby_view_for(const Route *route, const Exchange *exchange, Store *store) {
    if (route->handle == metrics_show || route->handle == status_show ||
        route->handle == fleet_show) {
        return NULL;
    }
    g_autoptr(GArray) images = array_new(sizeof(StandbyImage), (GDestroyNotify)standby_image_clear);
    const GArray *jobs = fleet_jobs(exchange->fleet);
    for (guint i = 0; i < jobs->len; i++) {
        StandbyImage image = service_standby(g_array_index(jobs, Job, i).service);
        g_array_append_vals(images, &image, image.pages != NULL);
    }
    return images->len > 0 ? standby_view_new(images, exchange->state.config->store, store) : NULL;
}

bool route_run(const Route *route, Exchange *exchange, GError **error) {
    if (route->kind == ROUTE_PUBLIC) {
        return route->handle(exchange, error);
    }
    if (!route_check_parameters(route, exchange->parameters, error)) {
        return false;
    }
    if (route->kind == ROUTE_PUSH) {
        return route->handle(exchange, error);
    }
    g_autoptr(GError) failure = NULL;
    Store *store = service_borrow_store(exchange->service, &failure);
    Store *view = standby_view_for(route, exchange, store);
    exchange->store = view ? view : store;
    if (!exchange->store) {
        exchange->status = 503;
        g_propagate_error(error, g_steal_pointer(&failure));
        return false;
    }
    bool ok = route->handle(exchange, error);
    store_free(view);
    if (store) {
        service_return_store(exchange->service, store);
    }
    return ok;
}
