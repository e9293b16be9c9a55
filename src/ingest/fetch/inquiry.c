/* In the order in which a deadline should cut it short: when the trouble was, which series there
 * are, the SLOs, the evidence, the logs, the traces, and earlier days. */
#include "ingest/fetch/inquiry.h"

#include "base/error.h"
#include "base/text.h"
#include "engine/belief/truth.h"
#include "engine/diagnosis/baseline.h"
#include "ingest/jaeger/jaeger.h"
#include "ingest/loki/loki.h"
#include "ingest/prometheus/alert.h"
#include "ingest/prometheus/schedule.h"
#include "ingest/prometheus/troubles.h"

#define USUAL_SINCE_MS (6 * HOUR_MS)
#define COARSE_STEP_MS (5 * MINUTE_MS)
#define LOGS_NAME "loki.log"
#define SPANS_NAME "jaeger.jsonl"

/* Percentages of a deadline. What is left is for the diagnosis itself. */
enum { UNTIL_DISCOVERED = 45, UNTIL_LOGS = 65, UNTIL_TRACES = 75, UNTIL_FETCHED = 85 };

typedef struct {
    Config *config;
    const int *stop;
    GArray *journal;
    Notices *notices;
    const GArray *windows; /* LabelledWindow; or NULL */
    gint64 began;
    Harvest *harvest;
    Remote *remote;   /* NULL without a Prometheus */
    GArray *troubles; /* TimeRange */
    bool are_marked;  /* by the user, who then knows when they began */
    TimeMs slack_ms;  /* by which their ends may be off */
    GArray *ranges;   /* TimeRange: to fetch */
} Inquiry;

static void inquiry_clear(Inquiry *inquiry) {
    harvest_free(inquiry->harvest);
    remote_free(inquiry->remote);
    g_array_unref(inquiry->troubles);
    g_clear_pointer(&inquiry->ranges, g_array_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Inquiry, inquiry_clear)

static gint64 deadline_at(const Inquiry *inquiry, int percent) {
    TimeMs length = inquiry->config->remote.deadline_ms;
    return length ? inquiry->began + length * G_TIME_SPAN_MILLISECOND / 100 * percent : 0;
}

static bool has_more_servers(const Config *config) {
    return config->remote.loki.endpoint.url || config->remote.jaeger.endpoint.url;
}

static void enter_stage(const Inquiry *inquiry, const char *task, int until) {
    notices_progress(inquiry->notices, task, 0, 0);
    http_client_set_deadline(inquiry->remote->api.client, deadline_at(inquiry, until));
}

static TimeRange search_range(const Config *config) {
    TimeMs now = config->time.now;
    return (TimeRange){
        time_range_is_empty(config->keep) ? now - USUAL_SINCE_MS : config->keep.start, now};
}

static bool take_alert(Inquiry *inquiry, GError **error) {
    Config *config = inquiry->config;
    Remote *remote = inquiry->remote;
    g_autoptr(Alert) alert = alert_find(&remote->api, config, inquiry->notices, error);
    if (!alert || !remote_add_condition(remote, alert->expression, STATES_VIOLATION, error)) {
        return false;
    }
    g_ptr_array_unref(remote->firing);
    remote->firing = g_ptr_array_ref(alert->firing);
    if (!time_range_is_empty(alert->time)) {
        config->incident = alert->time;
    } else if (!inquiry->are_marked) {
        g_autofree char *name = text_excerpt(config->remote.alert, -1);
        notices_warn(inquiry->notices,
                     "%s has no record that %s fired, so its condition is checked as an SLO",
                     remote->api.name, name);
    }
    return true;
}

/* An alert stands in for the SLOs. */
static bool take_conditions(Inquiry *inquiry, GError **error) {
    GPtrArray *objectives = inquiry->config->objectives;
    if (inquiry->config->remote.alert && !take_alert(inquiry, error)) {
        return false;
    }
    for (guint i = 0; i < objectives->len && !inquiry->config->remote.alert; i++) {
        if (!remote_add_objective(inquiry->remote, objectives->pdata[i], error)) {
            return false;
        }
    }
    g_ptr_array_set_size(objectives, 0);
    for (guint i = 0; i < inquiry->remote->conditions->len; i++) {
        const Condition *condition = inquiry->remote->conditions->pdata[i];
        g_ptr_array_add(objectives, g_strdup(condition->objective));
    }
    return true;
}

/* An SLO about the files is judged over all that they hold, unless --since bounds the search. */
static TimeRange examined_without_server(const Config *config) {
    bool is_bounded = config->inputs->len == 0 || !time_range_is_empty(config->keep);
    return is_bounded ? search_range(config) : (TimeRange){0};
}

/* If all was well, the SLOs' series are the whole harvest. SLOs that the server knows nothing of
 * may be about the files or the logs. */
static bool search_troubles(Inquiry *inquiry, GError **error) {
    Config *config = inquiry->config;
    TimeRange range = search_range(config);
    g_auto(Troubles) found = {0};
    if (!troubles_find(&found, inquiry->remote, range, inquiry->notices, error)) {
        return false;
    }
    config->examined = found.tracks->len > 0 ? found.range : examined_without_server(config);
    if (found.tracks->len == 0) {
        if (config->inputs->len == 0 && !has_more_servers(config)) {
            return troubles_refuse_silence(inquiry->remote, range,
                                           ", or look further back with --since", error);
        }
        g_ptr_array_set_size(inquiry->remote->subjects, 0);
        g_array_append_val(inquiry->troubles, range);
    } else if (found.times->len == 0) {
        config->step_ms = found.step_ms;
        g_ptr_array_extend_and_steal(inquiry->harvest->tracks, g_steal_pointer(&found.tracks));
    }
    g_array_append_vals(inquiry->troubles, found.times->data, found.times->len);
    inquiry->slack_ms = found.step_ms;
    return true;
}

/* Those that have begun, and that --since admits. */
static bool take_windows(Inquiry *inquiry, GError **error) {
    TimeRange past = {inquiry->config->keep.start, inquiry->config->time.now};
    for (guint i = 0; i < inquiry->windows->len; i++) {
        TimeRange time =
            time_range_intersection(g_array_index(inquiry->windows, LabelledWindow, i).time, past);
        if (!time_range_is_empty(time)) {
            g_array_append_val(inquiry->troubles, time);
        }
    }
    return inquiry->troubles->len > 0 ||
           error_set(error, ERROR_INPUT,
                     "every window lies in the future, or before --since; if they are off by whole "
                     "hours, give --timezone");
}

static bool find_troubles(Inquiry *inquiry, GError **error) {
    Config *config = inquiry->config;
    if (inquiry->remote && !take_conditions(inquiry, error)) {
        return false;
    }
    if (inquiry->windows) {
        return take_windows(inquiry, error);
    }
    if (!time_range_is_empty(config->incident)) {
        TimeRange past = {config->incident.start, MIN(config->incident.end, config->time.now)};
        g_array_append_val(inquiry->troubles, past);
        return !time_range_is_empty(past) ||
               error_set(error, ERROR_INPUT,
                         "the incident lies in the future; if it is off by whole hours, give "
                         "--timezone");
    }
    if (config->objectives->len == 0) {
        return error_set(error, ERROR_INPUT,
                         "nothing says when the trouble was: give --alert NAME, --slo PROMQL or "
                         "--incident -30m..now. `culprit init` suggests SLOs");
    }
    if (inquiry->remote) {
        return search_troubles(inquiry, error);
    }
    TimeRange range = search_range(config);
    config->examined = examined_without_server(config);
    g_array_append_val(inquiry->troubles, range);
    return true;
}

static TimeMs longest_lag(const Inquiry *inquiry) {
    TimeMs lag = 0;
    for (guint i = 0; !inquiry->are_marked && i < inquiry->remote->conditions->len; i++) {
        lag = MAX(lag, ((const Condition *)inquiry->remote->conditions->pdata[i])->lag_ms);
    }
    return lag;
}

/* An SLO over a window breaks some time after the trouble began, and that time is no baseline. But
 * half of the healthy stretch before it is always left. */
static void avoid_lead_ins(const Inquiry *inquiry, TimeMs first_value) {
    TimeMs healthy_from = first_value;
    for (guint i = 0; i < inquiry->troubles->len; i++) {
        TimeRange trouble = g_array_index(inquiry->troubles, TimeRange, i);
        TimeMs length = MIN(longest_lag(inquiry), (trouble.start - healthy_from) / 2);
        TimeRange lead_in = {trouble.start - length, trouble.start - inquiry->slack_ms};
        if (first_value > 0 && !time_range_is_empty(lead_in)) {
            g_array_append_val(inquiry->config->maintenance, lead_in);
        }
        healthy_from = trouble.end;
    }
}

static TimeRange last_trouble(const Inquiry *inquiry) {
    return g_array_index(inquiry->troubles, TimeRange, inquiry->troubles->len - 1);
}

/* A server too slow to list its series by the deadline may still give the SLOs. */
static bool discover(Inquiry *inquiry, GError **error) {
    enter_stage(inquiry, "finding series", UNTIL_DISCOVERED);
    TimeRange range = {g_array_index(inquiry->troubles, TimeRange, 0).start,
                       last_trouble(inquiry).end};
    g_autoptr(GError) problem = NULL;
    if (remote_discover(inquiry->remote, range, inquiry->harvest->gaps, &problem)) {
        return true;
    }
    gint64 deadline = deadline_at(inquiry, UNTIL_DISCOVERED);
    if (deadline && g_get_monotonic_time() >= deadline && inquiry->remote->subjects->len > 0) {
        notices_warn(inquiry->harvest->gaps, "all evidence was left out: %s", problem->message);
        return true;
    }
    g_propagate_error(error, g_steal_pointer(&problem));
    return false;
}

static bool fetch_metrics(Inquiry *inquiry, GError **error) {
    Config *config = inquiry->config;
    Remote *remote = inquiry->remote;
    Harvest *harvest = inquiry->harvest;
    if (!discover(inquiry, error)) {
        return false;
    }
    TimeMs step = schedule_step(config, inquiry->troubles, remote->scrape_ms);
    if (!config->step_ms && remote->subjects->len == 0 && !inquiry->are_marked &&
        step > COARSE_STEP_MS) {
        g_autofree char *length = duration_format(step);
        notices_warn(inquiry->notices,
                     "to cover --since, epochs are %s long, which hides a short incident; give a "
                     "shorter --since, or --incident",
                     length);
    }
    remote->step_ms = config->step_ms = step;
    if (!inquiry->are_marked && !time_range_is_empty(config->incident)) {
        /* An alert that has only just fired has no whole step of its own yet. */
        config->incident.start =
            MIN(config->incident.start, time_floor(config->time.now, step) - step);
    }
    inquiry->ranges = schedule_ranges(config, inquiry->troubles, step, longest_lag(inquiry));
    if (!inquiry->journal && !remote_can_hold(remote, inquiry->ranges, error)) {
        return false;
    }
    enter_stage(inquiry, "fetching metrics", has_more_servers(config) ? UNTIL_LOGS : UNTIL_FETCHED);
    remote->api.rehearses = inquiry->journal != NULL;
    for (guint i = 0; i < inquiry->ranges->len; i++) {
        if (!remote_fetch_subjects(remote, g_array_index(inquiry->ranges, TimeRange, i), step,
                                   harvest->tracks, harvest->gaps, error)) {
            return false;
        }
    }
    avoid_lead_ins(inquiry, tracks_span(harvest->tracks, step).start);
    bool has_subjects = remote->subjects->len > 0;
    return inquiry->ranges->len == 0 ||
           remote_fetch_evidence(remote, inquiry->ranges, harvest->tracks, harvest->gaps,
                                 has_subjects ? NULL : error) ||
           has_subjects;
}

static bool is_fetched(const Inquiry *inquiry, TimeRange range) {
    for (guint i = 0; i < inquiry->ranges->len; i++) {
        if (time_range_overlaps(g_array_index(inquiry->ranges, TimeRange, i), range)) {
            return true;
        }
    }
    return false;
}

static void fetch_earlier_day(const Inquiry *inquiry, TimeRange range) {
    Remote *remote = inquiry->remote;
    g_autoptr(GError) problem = NULL;
    g_autoptr(GPtrArray) tracks = tracks_new();
    g_autoptr(GArray) ranges = g_array_new(false, false, sizeof(TimeRange));
    g_autoptr(Notices) gaps = notices_new(NULL, NULL);
    g_array_append_val(ranges, range);
    bool is_whole =
        !remote_reaches(remote, range.end, &problem) ||
        (remote_fetch_subjects(remote, range, remote->step_ms, tracks, gaps, &problem) &&
         remote_fetch_evidence(remote, ranges, tracks, gaps, &problem));
    g_autofree char *day = instant_format_in(range.start, inquiry->config->time.zone, "%F");
    for (size_t i = 0; is_whole && i < notices_warning_count(gaps); i++) {
        notices_warn(inquiry->harvest->gaps, "in the baseline from %s, %s", day,
                     notices_warning(gaps, i));
    }
    if (problem) {
        notices_warn(inquiry->harvest->gaps, "earlier days were left out of the baseline: %s",
                     problem->message);
    } else {
        g_ptr_array_extend_and_steal(inquiry->harvest->tracks, g_steal_pointer(&tracks));
    }
}

static void fetch_earlier_days(Inquiry *inquiry) {
    Config *config = inquiry->config;
    TimeRange windows[BASELINE_EARLIER_WINDOWS];
    baseline_earlier_windows(last_trouble(inquiry), inquiry->config->time.zone, windows);
    enter_stage(inquiry, "fetching earlier days", UNTIL_FETCHED);
    for (size_t i = 0; i < BASELINE_EARLIER_WINDOWS; i++) {
        TimeRange range = range_on_grid(windows[i], config->step_ms, config->time.now);
        if (!time_range_is_empty(range) && !is_fetched(inquiry, range)) {
            g_array_append_val(inquiry->ranges, range);
            fetch_earlier_day(inquiry, range);
        }
    }
}

/* With metrics in hand, a Loki that fails does not hold back the diagnosis. */
static bool fetch_logs(Inquiry *inquiry, GError **error) {
    const Config *config = inquiry->config;
    g_autoptr(Loki) loki = loki_open(&config->remote.loki, inquiry->stop, error);
    if (!loki) {
        return false;
    }
    notices_progress(inquiry->notices, "fetching logs", 0, 0);
    loki->api.journal = inquiry->journal;
    loki->components = inquiry->remote ? inquiry->remote->scope : NULL;
    http_client_set_deadline(
        loki->api.client,
        deadline_at(inquiry, config->remote.jaeger.endpoint.url ? UNTIL_TRACES : UNTIL_FETCHED));
    for (guint i = inquiry->ranges->len; i-- > 0;) {
        g_autoptr(GError) problem = NULL;
        GString *text = loki_fetch(loki, g_array_index(inquiry->ranges, TimeRange, i),
                                   inquiry->harvest->gaps, &problem);
        if (!text && !inquiry->remote) {
            g_propagate_error(error, g_steal_pointer(&problem));
            return false;
        }
        if (!text) {
            notices_warn(inquiry->harvest->gaps, "logs were left out: %s", problem->message);
        } else if (text->len > 0) {
            harvest_add_file(inquiry->harvest, LOGS_NAME, g_string_free_to_bytes(text));
        } else {
            g_autofree char *query = text_excerpt(loki->query, -1);
            g_string_free(text, true);
            notices_warn(inquiry->journal ? NULL : inquiry->harvest->gaps,
                         "%s has no lines in %s at that time", loki->api.name, query);
        }
    }
    return true;
}

/* Nor does a Jaeger, if there is anything else. */
static bool fetch_traces(Inquiry *inquiry, GError **error) {
    Config *config = inquiry->config;
    Harvest *harvest = inquiry->harvest;
    g_autoptr(HttpClient) client = server_client_new(&config->remote.jaeger, inquiry->stop, error);
    if (!client) {
        return false;
    }
    for (guint i = 0; inquiry->journal && i < inquiry->ranges->len; i++) {
        JournalEntry entry = {g_strdup(JAEGER_TRACES_PATH),
                              .query = g_strdup("traces, by service and in slices"),
                              .range = g_array_index(inquiry->ranges, TimeRange, i)};
        g_array_append_val(inquiry->journal, entry);
    }
    if (inquiry->journal || inquiry->ranges->len == 0) {
        return true;
    }
    notices_progress(inquiry->notices, "fetching traces", 0, 0);
    http_client_set_deadline(client, deadline_at(inquiry, UNTIL_FETCHED));
    JaegerQuery query = {inquiry->ranges, schedule_step(config, inquiry->troubles, 0),
                         config->remote.jaeger.most,
                         inquiry->remote ? inquiry->remote->scope : NULL};
    bool is_sample = false;
    g_autoptr(GError) problem = NULL;
    GString *text = jaeger_fetch(client, query, &is_sample, harvest->gaps, &problem);
    if (!text && !inquiry->remote && harvest->files->len + config->inputs->len == 0) {
        g_propagate_error(error, g_steal_pointer(&problem));
        return false;
    }
    if (!text) {
        notices_warn(harvest->gaps, "traces were left out: %s", problem->message);
    } else if (text->len > 0) {
        config->step_ms = is_sample ? query.step_ms : config->step_ms;
        harvest_add_file(harvest, SPANS_NAME, g_string_free_to_bytes(text));
    } else {
        g_string_free(text, true);
        notices_warn(harvest->gaps, "%s has no traces at that time", http_client_name(client));
    }
    return true;
}

static bool fetch_all(Inquiry *inquiry, GError **error) {
    Config *config = inquiry->config;
    if (!inquiry->remote) {
        inquiry->ranges = schedule_ranges(config, inquiry->troubles,
                                          schedule_step(config, inquiry->troubles, 0), 0);
    }
    if ((inquiry->remote && !fetch_metrics(inquiry, error)) ||
        (config->remote.loki.endpoint.url && !fetch_logs(inquiry, error)) ||
        (config->remote.jaeger.endpoint.url && !fetch_traces(inquiry, error))) {
        return false;
    }
    if (inquiry->remote && !inquiry->windows && time_range_is_empty(config->baseline)) {
        fetch_earlier_days(inquiry);
    }
    return true;
}

static Harvest *gather(Inquiry asked, GError **error) {
    g_auto(Inquiry) inquiry = asked;
    Config *config = inquiry.config;
    inquiry.began = g_get_monotonic_time();
    inquiry.harvest = harvest_new();
    inquiry.troubles = g_array_new(false, false, sizeof(TimeRange));
    inquiry.are_marked = inquiry.windows || !time_range_is_empty(config->incident);
    if (config->remote.prometheus.endpoint.url) {
        if (!(inquiry.remote = remote_open(config, inquiry.stop, error))) {
            return NULL;
        }
        inquiry.remote->api.journal = inquiry.journal;
        enter_stage(&inquiry, "finding incidents", UNTIL_FETCHED);
    }
    if (!remote_config_is_set(&config->remote)) {
        return g_steal_pointer(&inquiry.harvest);
    }
    if (!find_troubles(&inquiry, error) ||
        (inquiry.troubles->len > 0 && !fetch_all(&inquiry, error))) {
        return NULL;
    }
    config->keep = (TimeRange){0}; /* it bounded the search, and baselines lie before that */
    return g_steal_pointer(&inquiry.harvest);
}

Harvest *inquiry_gather(const Config *config, FetchRequest request, FetchTerms *terms,
                        GError **error) {
    Config own = *config; /* it borrows all but these two */
    own.objectives = g_ptr_array_new_null_terminated(1, g_free, true);
    for (guint i = 0; i < config->objectives->len; i++) {
        g_ptr_array_add(own.objectives, g_strdup(config->objectives->pdata[i]));
    }
    own.maintenance = g_array_copy(config->maintenance);
    Harvest *harvest = gather(
        (Inquiry){&own, request.stop, request.journal, request.notices, .windows = request.windows},
        error);
    *terms = (FetchTerms){own.objectives, own.maintenance, own.keep,
                          own.incident,   own.examined,    own.step_ms};
    return harvest;
}

void fetch_terms_clear(FetchTerms *terms) {
    g_clear_pointer(&terms->objectives, g_ptr_array_unref);
    g_clear_pointer(&terms->maintenance, g_array_unref);
}

void fetch_terms_apply(const FetchTerms *terms, Config *config) {
    g_ptr_array_unref(config->objectives);
    config->objectives = g_ptr_array_ref(terms->objectives);
    g_array_unref(config->maintenance);
    config->maintenance = g_array_ref(terms->maintenance);
    config->keep = terms->keep;
    config->incident = terms->incident;
    config->examined = terms->examined;
    config->step_ms = terms->step_ms;
}
