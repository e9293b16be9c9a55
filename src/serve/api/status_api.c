#include <math.h>
#include <unistd.h>

#include "base/names.h"
#include "report/json_fields.h"
#include "serve/api/client_error.h"
#include "serve/api/routes.h"
#include "store/outbox.h"
#include "store/plot_records.h"
#include "store/tracked_incidents.h"

/* How late an epoch may be and still speak for the present: a poll takes time, and files are
 * written in bursts. */
enum { LATE_EPOCHS = 3 };
#define LEAST_LATENESS_MS (15 * SECOND_MS)

/* By the clock alone, since a watcher that hangs, or whose files have stopped, reports nothing. */
static bool is_current(const ServiceStatus *state, TimeMs now) {
    const SourceStatus *sources = &state->watch.sources;
    TimeMs lateness = now - sources->delay_ms - snapshot_span(state->snapshot).end;
    bool has_missed_one = state->error && service_status_lag(state, now) > 0;
    return state->snapshot && !has_missed_one &&
           lateness <= MAX(LATE_EPOCHS * sources->step_ms, LEAST_LATENESS_MS);
}

static size_t series_count(const ServiceStatus *state) {
    return state->snapshot ? state->snapshot->series_count : 0;
}

bool readiness_show(Exchange *exchange, GError **error G_GNUC_UNUSED) {
    const GArray *jobs = fleet_jobs(exchange->fleet);
    const char *obstacle = NULL;
    for (guint i = 0; i < jobs->len; i++) {
        g_auto(ServiceStatus) state = service_status(g_array_index(jobs, Job, i).service);
        if (state.watch.store_error) {
            obstacle = "the store has failed\n";
        } else if (!state.is_ready && !obstacle) {
            obstacle = "catching up\n";
        }
    }
    exchange->status = obstacle ? 503 : 200;
    return exchange_answer(exchange, PLAIN_TYPE, g_strdup(obstacle ? obstacle : "ready\n"));
}

bool status_show(Exchange *exchange, GError **error) {
    if (!exchange_check_known(exchange, error)) {
        return false;
    }
    const ServiceStatus *state = &exchange->state;
    TimeMs step = state->watch.sources.step_ms;
    JsonWriter *writer = json_answer_begin();
    json_write_string(writer, "version", CULPRIT_VERSION);
    json_write_string(writer, "instance", config_instance(state->config));
    json_write_time(writer, "now", exchange->now);
    json_write_bool(writer, "watching", ingester_is_configured(state->config));
    json_write_bool(writer, "ready", state->is_ready);
    json_write_bool(writer, "current", is_current(state, exchange->now));
    json_write_range(writer, snapshot_span(state->snapshot));
    json_write_number(writer, "step_seconds", step ? (double)step / SECOND_MS : NAN);
    json_write_integer(writer, "series", (int64_t)series_count(state));
    json_write_number(writer, "staleness_seconds", service_status_staleness(state, exchange->now));
    json_write_number(writer, "lag_seconds", service_status_lag(state, exchange->now));
    g_autofree char *failure = client_error(state->error, state->config->store);
    json_write_string(writer, "error", failure);
    json_write_string(writer, "config_error", state->config_error);
    sql_begin(exchange->store, SQL_READ);
    json_write_integer(writer, "undelivered_messages", outbox_count(exchange->store));
    json_begin_array(writer, "warnings");
    for (char **warning = state->warnings; *warning; warning++) {
        json_write_string(writer, NULL, *warning);
    }
    json_end_array(writer);
    exchange_answer_json(exchange, writer);
    return sql_end(exchange->store, error);
}

/* Data that has stopped coming says nothing of now. */
static EpochState latest_state(const Snapshot *snapshot, const LiveSlo *slo) {
    if (!slo->states) {
        return EPOCH_UNKNOWN;
    }
    const Frame *frame = snapshot->observations->frame;
    bool has_latest = frame_span(frame).end + frame_step(frame) > snapshot->window.end;
    return has_latest ? slo->states[frame_epoch_count(frame) - 1] : EPOCH_UNKNOWN;
}

/* Of several comparisons, the chart shows the one that fails most in the range. */
static void chart_write(JsonWriter *writer, const Snapshot *snapshot, const LiveSlo *slo,
                        TimeRange range) {
    ObjectiveBreach breach = {.allowed = {NAN, NAN}};
    const Frame *frame = slo->objective ? snapshot->observations->frame : NULL;
    range = frame ? time_range_intersection(range, snapshot_span(snapshot)) : (TimeRange){0};
    if (time_range_is_empty(range)) {
        json_write_string(writer, "curve", NULL);
    } else {
        g_auto(EpochSet) epochs = epoch_set_in_range(frame, range);
        breach = objective_breach(slo->objective, &epochs, &(EpochSet){0});
        g_auto(Curve) curve = curve_sample(frame, breach.term, range,
                                           range.start / frame_step(frame) * frame_step(frame));
        curve.unit = breach.unit;
        codec_write(writer, "curve", curve_describe, &curve);
    }
    json_write_string(writer, "subject", breach.subject);
    json_write_string(writer, "bound", breach.bound);
    json_write_float(writer, "limit_low", (float)breach.allowed.low);
    json_write_float(writer, "limit_high", (float)breach.allowed.high);
    objective_breach_clear(&breach);
}

static void slo_write(JsonWriter *writer, const Exchange *exchange, const ServiceStatus *state,
                      const LiveSlo *slo, TimeRange range) {
    static const char *const states[] = {"unknown", "healthy", "violating"};
    const char *instance = config_instance(state->config);
    g_autoptr(GArray) tracked = tracked_incidents_read(exchange->store, instance);
    g_autofree char *problem = client_error(slo->problem, state->config->store);
    EpochState latest =
        is_current(state, exchange->now) ? latest_state(state->snapshot, slo) : EPOCH_UNKNOWN;
    json_begin_object(writer, NULL);
    json_write_string(writer, "instance", instance);
    json_write_string(writer, "expression", slo->text);
    json_write_string(writer, "state", states[latest]);
    json_write_string(writer, "error", problem);
    json_write_id(writer, "incident", tracked_incidents_open_under(tracked, slo->text).id);
    chart_write(writer, state->snapshot, slo, range);
    json_end_object(writer);
}

/* If the sources have failed from the start, they are the config's. */
static void slos_write(JsonWriter *writer, const Exchange *exchange, const ServiceStatus *state,
                       TimeRange range) {
    for (guint i = 0; state->snapshot && i < state->snapshot->slos->len; i++) {
        slo_write(writer, exchange, state, &g_array_index(state->snapshot->slos, LiveSlo, i),
                  range);
    }
    for (guint i = 0; !state->snapshot && state->error && i < state->config->objectives->len; i++) {
        LiveSlo unjudged = {.text = name_intern(state->config->objectives->pdata[i])};
        slo_write(writer, exchange, state, &unjudged, range);
    }
}

bool slos_list(Exchange *exchange, GError **error) {
    TimeRange range;
    if (!exchange_range(exchange, &range, error)) {
        return false;
    }
    const GArray *jobs = fleet_jobs(exchange->fleet);
    JsonWriter *writer = json_answer_begin();
    json_begin_array(writer, "slos");
    sql_begin(exchange->store, SQL_READ);
    for (guint i = 0; i < jobs->len; i++) {
        g_auto(ServiceStatus) state = service_status(g_array_index(jobs, Job, i).service);
        if (state.config->fleet.shard == 0) {
            slos_write(writer, exchange, &state, range);
        }
    }
    json_end_array(writer);
    exchange_answer_json(exchange, writer);
    return sql_end(exchange->store, error);
}

typedef struct {
    GString *text;
    const char *labels; /* of the samples that follow: in braces, or empty */
} Exposition;

/* A name that ends in _total is a counter's. A value that is unknown has no sample. */
static void metric_write(const Exposition *page, const char *name, const char *help, double value) {
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    g_autofree char *head =
        g_strdup_printf("# HELP culprit_%s %s.\n# TYPE culprit_%s %s\n", name, help, name,
                        g_str_has_suffix(name, "_total") ? "counter" : "gauge");
    if (!strstr(page->text->str, head)) {
        g_string_append(page->text, head);
    }
    if (!isnan(value)) {
        g_autofree char *filled =
            g_strdup_printf("%sculprit_%s%s %s\n", head, name, page->labels,
                            g_ascii_formatd(digits, sizeof digits, "%.15g", value));
        g_string_replace(page->text, head, filled, 1);
    }
}

static double resident_bytes(void) {
    g_autofree char *sizes = NULL;
    const char *pages =
        g_file_get_contents("/proc/self/statm", &sizes, NULL, NULL) ? strchr(sizes, ' ') : NULL;
    return pages ? g_ascii_strtod(pages, NULL) * (double)sysconf(_SC_PAGESIZE) : NAN;
}

static void job_metrics_write(const Exposition *page, const Exchange *exchange, const Job *job) {
    g_auto(ServiceStatus) state = service_status(job->service);
    g_autoptr(GArray) tracked =
        tracked_incidents_read(exchange->store, config_instance(state.config));
    double open = 0;
    for (guint i = 0;
         state.config->fleet.shard == 0 && !service_is_resting(job->service) && i < tracked->len;
         i++) {
        open += g_array_index(tracked, TrackedIncident, i).open;
    }
    metric_write(page, "staleness_seconds", "Since the last epoch in which every SLO had data",
                 service_status_staleness(&state, exchange->now));
    metric_write(page, "lag_seconds", "Of epochs that are due, but not yet judged",
                 service_status_lag(&state, exchange->now));
    metric_write(page, "epochs_total", "Epochs that were judged", (double)state.watch.epochs);
    metric_write(page, "poll_seconds", "What the last poll that judged an epoch took",
                 state.poll_seconds);
    metric_write(page, "poll_failures_total", "Polls in which a source or the store failed",
                 (double)state.failed_polls);
    metric_write(page, "store_failed", "1 while incidents are kept only in memory",
                 state.watch.store_error != NULL);
    metric_write(page, "series", "In the window", (double)series_count(&state));
    metric_write(page, "induction_backlog", "Partitions that wait to try for a model",
                 (double)state.watch.backlog);
    metric_write(page, "open_incidents", "That have not been seen to end", open);
    metric_write(page, "delivered_messages_total", "That a receiver took",
                 (double)state.deliveries[DELIVERY_SENT]);
    metric_write(page, "dropped_messages_total", "That a receiver refused for good",
                 (double)state.deliveries[DELIVERY_DROPPED]);
    metric_write(page, "delivery_failures_total", "Tries that will be repeated",
                 (double)state.deliveries[DELIVERY_FAILED]);
}

/* `job` is NULL if it is the only one. */
static void push_metrics_write(GString *text, const char *job, Pushes *pushes) {
    PushCounts counts = pushes_count(pushes);
    Label labels[] = {{"watch", job}, {"reason", NULL}};
    g_autofree char *own = series_name_format("", labels, job != NULL);
    const Exposition *page = &(Exposition){text, own};
    metric_write(page, "pushed_points_total", "Samples, spans and log records that were taken",
                 (double)counts.all.taken);
    metric_write(page, "pushed_series", "In memory", (double)counts.series_count);
    metric_write(page, "pushed_disk_bytes", "Beside the store", (double)counts.disk_bytes);
    metric_write(page, "deferred_pushes_total", "Requests that their senders were told to repeat",
                 (double)counts.all.deferrals);
    for (DropReason reason = 0; reason < DROP_REASON_COUNT; reason++) {
        labels[1].value = drop_reason_name(reason);
        g_autofree char *both = series_name_format("", labels + !job, job ? 2 : 1);
        metric_write(&(Exposition){text, both}, "dropped_points_total",
                     "That were pushed, and not taken", (double)counts.all.dropped[reason]);
    }
}

static void fleet_metrics_write(const Exposition *page, const Exchange *exchange) {
    g_auto(FleetStatus) fleet = fleet_status(exchange->fleet, exchange->store);
    if (!fleet.worker) {
        return;
    }
    metric_write(page, "fleet_up", "1 while NATS and JetStream answer", fleet.trouble == NULL);
    metric_write(page, "fleet_workers", "That this one hears, with itself", fleet.roll->len);
    metric_write(page, "fleet_unsent_records", "That only this worker has", (double)fleet.unsent);
    metric_write(page, "fleet_sent_records_total", "That the stream acknowledged",
                 (double)fleet.counts[COUNT_SENT]);
    metric_write(page, "fleet_sent_bytes_total", "Of those",
                 (double)fleet.counts[COUNT_SENT_BYTES]);
    metric_write(page, "fleet_received_records_total", "That were news",
                 (double)fleet.counts[COUNT_RECEIVED]);
    metric_write(page, "fleet_malformed_messages_total", "That were dropped",
                 (double)fleet.counts[COUNT_MALFORMED]);
    metric_write(page, "fleet_too_new_messages_total", "From a later version, and dropped",
                 (double)fleet.counts[COUNT_TOO_NEW]);
}

bool metrics_show(Exchange *exchange, GError **error) {
    const ServiceStatus *state = &exchange->state;
    const GArray *jobs = fleet_jobs(exchange->fleet);
    const Exposition *page = &(Exposition){g_string_new(NULL), ""};
    sql_begin(exchange->store, SQL_READ);
    for (guint i = 0; i < jobs->len; i++) {
        const Job *job = &g_array_index(jobs, Job, i);
        g_autofree char *labels = series_name_format("", &(Label){"watch", job->name}, 1);
        job_metrics_write(&(Exposition){page->text, jobs->len > 1 ? labels : ""}, exchange, job);
        if (service_pushes(job->service)) {
            push_metrics_write(page->text, jobs->len > 1 ? job->name : NULL,
                               service_pushes(job->service));
        }
    }
    metric_write(page, "undelivered_messages", "In the outbox",
                 (double)outbox_count(exchange->store));
    metric_write(page, "config_refused", "1 if the last reload was refused",
                 state->config_error != NULL);
    metric_write(page, "resident_bytes", "Of memory", resident_bytes());
    fleet_metrics_write(page, exchange);
    exchange_answer(exchange, "text/plain; version=0.0.4; charset=utf-8",
                    g_string_free(page->text, false));
    return sql_end(exchange->store, error);
}
