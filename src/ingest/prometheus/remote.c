#include "ingest/prometheus/remote.h"

#include "base/error.h"
#include "base/limits.h"
#include "engine/logs/redactor.h"
#include "engine/series/label_secrets.h"
#include "ingest/prometheus/fetch.h"
#include "ingest/prometheus/fetch_plan.h"
#include "ingest/prometheus/fetch_result.h"
#include "ingest/prometheus/matchers.h"
#include "ingest/prometheus/metric_type.h"
#include "ingest/prometheus/other_clusters.h"
#include "ingest/prometheus/quotient.h"
#include "ingest/prometheus/schedule.h"
#include "ingest/prometheus/scope.h"
#include "ingest/prometheus/subject.h"

enum {
    USUAL_MOST_SERIES = 50000,
    WITNESSES = 4, /* metrics, the first in the plan, that tell whether there is data at a time */
    PREVIEWED_PER_FETCHED = 10, /* a preview is of two epochs, so it can afford more series */
};

static void *text_copy(const void *text, void *data G_GNUC_UNUSED) {
    return g_strdup(text);
}

Remote *remote_open(const Config *config, const int *stop, GError **error) {
    g_autoptr(Remote) remote = g_new(Remote, 1);
    *remote = (Remote){config,
                       .conditions = g_ptr_array_new_with_free_func((GDestroyNotify)condition_free),
                       .slo_secrets = g_ptr_array_copy(config->slo_secrets, text_copy, NULL),
                       .subjects = pulls_new(),
                       .untyped = g_ptr_array_new(),
                       .firing = g_ptr_array_new_with_free_func((GDestroyNotify)selector_free),
                       .pulls = pulls_new(),
                       .scope = g_ptr_array_new(),
                       .step_ms = config->step_ms};
    const ServerConfig *server = &config->remote.prometheus;
    if (server->match && !(remote->matchers = promql_read_matchers(server->match, error))) {
        g_prefix_error(error, "--match: ");
        return NULL;
    }
    if (!(remote->api.client = server_client_new(server, stop, error))) {
        return NULL;
    }
    remote->api.memory_limit = config->memory_limit;
    remote->api.name = http_client_name(remote->api.client);
    return g_steal_pointer(&remote);
}

void remote_free(Remote *remote) {
    if (remote) {
        http_client_free(remote->api.client);
        g_free(remote->matchers);
        g_ptr_array_unref(remote->conditions);
        g_ptr_array_unref(remote->slo_secrets);
        g_ptr_array_unref(remote->subjects);
        g_ptr_array_unref(remote->untyped);
        g_ptr_array_unref(remote->firing);
        g_ptr_array_unref(remote->pulls);
        g_ptr_array_unref(remote->scope);
        g_free(remote);
    }
}

static gboolean is_pull_of(const void *pull, const void *expression) {
    return g_str_equal(((const Pull *)pull)->source, expression);
}

const Condition *remote_add_condition(Remote *remote, const char *promql, ConditionSense sense,
                                      GError **error) {
    Condition *condition = condition_parse(promql, sense, remote->config->profiles, error);
    if (!condition) {
        g_autofree char *shown = series_name_excerpt(promql);
        g_prefix_error(error, "SLO '%s': ", shown);
        return NULL;
    }
    if (!remote->config->keeps_secrets) {
        g_autofree char *typed = condition->objective;
        condition->objective = redact_objective(typed, remote->slo_secrets);
    }
    g_ptr_array_add(remote->conditions, condition);
    for (guint i = 0; i < condition->subjects->len; i++) {
        const Subject *subject = &g_array_index(condition->subjects, Subject, i);
        if (!g_ptr_array_find_with_equal_func(remote->subjects, subject->expression, is_pull_of,
                                              NULL)) {
            Pull *pull = pull_new(PULL_EXPRESSION, subject->expression, subject->name);
            pull->completed = quotient_complete(subject->expression, NULL, NULL);
            if (sense == STATES_HEALTH) {
                g_ptr_array_add(remote->untyped, pull);
            }
            g_ptr_array_add(remote->subjects, pull);
        }
    }
    return condition;
}

const char *remote_add_objective(Remote *remote, const char *slo, GError **error) {
    const Condition *condition = remote_add_condition(
        remote, config_typed_objective(remote->config, slo), STATES_HEALTH, error);
    return condition ? condition->objective : NULL;
}

/* The user's own matchers, or else those that keep to the cluster of the alert or the SLOs. */
static char *evidence_matchers(Remote *remote, TimeRange range) {
    if (remote->matchers) {
        return g_strdup(remote->matchers);
    }
    g_autoptr(GPtrArray) watched = g_ptr_array_new_with_free_func((GDestroyNotify)selector_free);
    for (guint i = 0; i < remote->subjects->len; i++) {
        const Pull *subject = remote->subjects->pdata[i];
        g_ptr_array_extend_and_steal(watched, promql_selectors(subject->source));
    }
    char *matchers = other_clusters_exclude(&remote->api, remote->firing, range);
    return matchers ? matchers : other_clusters_exclude(&remote->api, watched, range);
}

bool remote_discover(Remote *remote, TimeRange range, Notices *notices, GError **error) {
    const Config *config = remote->config;
    g_autofree char *matchers = evidence_matchers(remote, range);
    g_autoptr(Cardinality) cardinality =
        cardinality_fetch(&remote->api, config, matchers, range, notices, error);
    if (!cardinality) {
        return false;
    }
    if (cardinality->metrics->len == 0) {
        g_autofree char *match = series_name_excerpt(remote->matchers ? remote->matchers : "");
        notices_warn(notices, "%s has no series at that time%s%s", remote->api.name,
                     *match ? " that match " : "", match);
    }
    Planner planner = {&remote->api, config, range, notices};
    size_t most =
        config->remote.prometheus.most ? config->remote.prometheus.most : USUAL_MOST_SERIES;
    g_autoptr(GPtrArray) pulls = plan_pulls(&planner, cardinality, matchers);
    if (config->remote.service) {
        plan_fit(&planner, pulls, PREVIEWED_PER_FETCHED * most);
        if (!scope_narrow(&planner, pulls, remote->scope, error)) {
            return false;
        }
    }
    plan_fit(&planner, pulls, most);
    g_ptr_array_unref(remote->pulls);
    remote->pulls = g_steal_pointer(&pulls);
    /* Without series it is a guess, which could blur the SLOs' incidents away. */
    remote->scrape_ms = cardinality->metrics->len > 0 ? cardinality->scrape_ms : 0;
    for (guint i = 0; i < remote->subjects->len; i++) {
        Pull *subject = remote->subjects->pdata[i];
        const ServerMetric *metric = cardinality_find(cardinality, subject->name, "");
        subject->scrape_ms = metric && !subject->completed ? metric->scrape_ms : 0;
    }
    remote->step_ms = remote->step_ms ? remote->step_ms : step_round(cardinality->scrape_ms);
    return true;
}

TimeMs remote_step(const Remote *remote) {
    return remote->step_ms;
}

static bool agrees_with_any(const GPtrArray *selectors, const SeriesInfo *info) {
    for (guint i = 0; i < selectors->len; i++) {
        if (selector_agrees(selectors->pdata[i], info)) {
            return true;
        }
    }
    return false;
}

/* Moves the tracks that agree with one of `selectors`, or those that do not, and frees the rest. */
static void move_tracks(GPtrArray *from, GPtrArray *to, const GPtrArray *selectors, bool agreeing) {
    for (guint i = 0; i < from->len; i++) {
        if (selectors->len == 0 ||
            agrees_with_any(selectors, ((const Track *)from->pdata[i])->info) == agreeing) {
            g_ptr_array_add(to, g_steal_pointer(&from->pdata[i]));
        }
    }
    g_ptr_array_set_size(from, 0);
}

static void subjects_complete(Remote *remote) {
    MetricTypes types = {remote->config, &remote->api};
    for (guint i = 0; i < remote->untyped->len; i++) {
        Pull *pull = remote->untyped->pdata[i];
        g_free(pull->completed);
        pull->completed = quotient_complete(pull->source, metric_type_find, &types);
        pull->scrape_ms = pull->completed ? 0 : pull->scrape_ms;
    }
}

bool remote_fetch_subjects(Remote *remote, TimeRange range, TimeMs step_ms, GPtrArray *tracks,
                           Notices *gaps, GError **error) {
    subjects_complete(remote);
    g_autoptr(Fetch) fetch = fetch_run(&remote->api, remote->subjects, range, step_ms, gaps);
    for (guint i = 0; i < remote->subjects->len; i++) {
        const Pull *pull = remote->subjects->pdata[i];
        PullResult *pulled = fetch_pull_result(fetch, i);
        if (pulled->failure) {
            g_autofree char *shown = series_name_excerpt(pull->source);
            g_propagate_prefixed_error(error, g_steal_pointer(&pulled->failure),
                                       "SLO '%s': ", shown);
            return false;
        }
        g_autoptr(GPtrArray) own = tracks_new();
        move_tracks(pulled->tracks, own, remote->firing, true);
        subject_describe(pull, remote->api.name, own);
        g_ptr_array_extend_and_steal(tracks, g_steal_pointer(&own));
    }
    g_ptr_array_set_size(remote->untyped, 0);
    return true;
}

/* A subject that keeps its metric's name has the right to those series. */
static GPtrArray *claims_on(const Remote *remote, const Pull *pull) {
    GPtrArray *claims = g_ptr_array_new_with_free_func((GDestroyNotify)selector_free);
    for (guint i = 0; i < remote->subjects->len; i++) {
        const Pull *subject = remote->subjects->pdata[i];
        if (g_str_equal(subject->name, pull->name)) {
            g_ptr_array_extend_and_steal(claims, promql_selectors(subject->source));
        }
    }
    return claims;
}

static const GError *failure_of(const GPtrArray *fetches, size_t pull) {
    for (guint i = 0; i < fetches->len; i++) {
        if (fetch_pull_result(fetches->pdata[i], pull)->failure) {
            return fetch_pull_result(fetches->pdata[i], pull)->failure;
        }
    }
    return NULL;
}

static void failures_report(const GPtrArray *pulls, const GPtrArray *fetches, Notices *gaps) {
    g_autoptr(GHashTable) told = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint first = 0; first < pulls->len; first++) {
        const GError *failure = failure_of(fetches, first);
        if (!failure || !g_hash_table_add(told, failure->message)) {
            continue;
        }
        g_autoptr(GPtrArray) names = g_ptr_array_new();
        for (guint i = first; i < pulls->len; i++) {
            const GError *other = failure_of(fetches, i);
            if (other && g_str_equal(other->message, failure->message)) {
                g_ptr_array_add(names, ((Pull *)pulls->pdata[i])->source);
            }
        }
        gaps_add(gaps, names, failure->message);
    }
}

bool remote_fetch_evidence(Remote *remote, const GPtrArray *pulls, const TimeRange *ranges,
                           size_t count, GPtrArray *tracks, Notices *gaps, GError **error) {
    g_autoptr(GPtrArray) fetches = g_ptr_array_new_with_free_func((GDestroyNotify)fetch_free);
    for (size_t i = 0; i < count; i++) {
        g_ptr_array_add(fetches,
                        fetch_submit(&remote->api, pulls, ranges[i], remote->step_ms, gaps));
    }
    for (guint i = 0; i < fetches->len; i++) {
        fetch_wait(fetches->pdata[i]);
    }
    bool has_any = pulls->len == 0;
    for (guint p = 0; p < pulls->len; p++) {
        const Pull *pull = pulls->pdata[p];
        g_autoptr(GPtrArray) claims = claims_on(remote, pull);
        for (guint i = 0; i < fetches->len && !failure_of(fetches, p); i++) {
            PullResult *pulled = fetch_pull_result(fetches->pdata[i], p);
            pull_describe(pull, pulled->step_ms, pulled->tracks);
            move_tracks(pulled->tracks, tracks, claims, false);
            has_any = true;
        }
    }
    failures_report(pulls, fetches, gaps);
    if (!has_any) {
        g_propagate_error(error, g_error_copy(failure_of(fetches, 0)));
    }
    return has_any;
}

bool remote_can_hold(const Remote *remote, const GArray *ranges, GError **error) {
    size_t series = 0;
    size_t steps = 0;
    for (guint i = 0; i < remote->pulls->len; i++) {
        series += ((const Pull *)remote->pulls->pdata[i])->series_returned;
    }
    for (guint i = 0; i < ranges->len; i++) {
        TimeRange range = g_array_index(ranges, TimeRange, i);
        steps += (size_t)((range.end - range.start) / remote->step_ms);
    }
    return series == 0 || steps <= LIMIT_FETCHED_SAMPLES / series ||
           error_set(
               error, ERROR_LIMIT,
               "%zu series in %zu steps are more than the limit of %zu samples; give a longer "
               "--step or less time, or narrow the search with --service or --match",
               series, steps, LIMIT_FETCHED_SAMPLES);
}

bool remote_reaches(Remote *remote, TimeMs time, GError **error) {
    const char *names[WITNESSES] = {0};
    size_t count = MIN(remote->pulls->len, WITNESSES);
    for (size_t i = 0; i < count; i++) {
        names[i] = pull_metric(remote->pulls->pdata[i]);
    }
    g_autofree char *among = promql_among("__name__", names, count, false);
    g_autofree char *query = g_strdup_printf("count({%s})", among);
    g_autoptr(GPtrArray) pulls = pulls_new();
    if (count > 0) {
        g_ptr_array_add(pulls, pull_new(PULL_EXPRESSION, query, NULL));
    }
    Api api = remote->api;
    api.is_dry_run = false;
    g_autoptr(Fetch) fetch = fetch_run(&api, pulls, fetch_moment(time), SECOND_MS, NULL);
    if (count > 0 && fetch_pull_result(fetch, 0)->failure) {
        g_propagate_error(error, g_error_copy(fetch_pull_result(fetch, 0)->failure));
    }
    return count > 0 && fetch_pull_result(fetch, 0)->tracks->len > 0;
}
