/* A poll costs the sources only what is new, but the frame is assembled afresh from the backlog:
 * O(series x epochs asked for). */
#include "serve/watch/intake.h"

#include "base/error.h"
#include "base/limits.h"
#include "base/quantity.h"
#include "base/time_text.h"
#include "engine/diagnosis/baseline.h"
#include "ingest/files/configured.h"
#include "ingest/files/log_file.h"
#include "ingest/loki/loki.h"
#include "ingest/prometheus/remote.h"
#include "ingest/prometheus/subject.h"
#include "serve/watch/input_files.h"
#include "store/changes.h"
#include "store/templates.h"

/* Where culprit is scraped, its own metrics follow every incident, and explain none. */
#define OWN_SERIES "culprit_*"

/* It doubles from the one to the other, since targets often start together with culprit. */
#define FIRST_DISCOVERY_INTERVAL_MS MINUTE_MS
#define DISCOVERY_INTERVAL_MS (30 * MINUTE_MS)
#define USUAL_WINDOW_MS (6 * HOUR_MS)
#define LONGEST_DELAY_MS (15 * SECOND_MS) /* for a scrape or a log shipper to finish */
#define USUAL_INCIDENT_MS (30 * MINUTE_MS)
#define LOKI_LOG_NAME "loki.log"
#define END_OF_TIME TALLY_END_MS
enum { LEAST_WINDOW_EPOCHS = 360, MOST_WINDOW_EPOCHS = 1440 };

struct Intake {
    const Config *config;
    const int *stop;
    GPtrArray *ignore;
    GPtrArray *objectives;
    LoadOptions options; /* its `keep` starts with the window */
    Backlog *backlog;
    InputFiles *files;
    Remote *prometheus; /* these two may be NULL */
    Loki *loki;
    LogReader *lines; /* Loki's, or NULL */
    Backlog *earlier; /* the hours of `onset` on earlier days; or NULL */
    TimeMs onset;
    TimeRange discovered; /* the time that the last discovery holds for */
    TimeMs discovery_interval_ms;
    TimeMs fetched_samples; /* until when */
    TimeMs fetched_lines;
};

bool intake_is_configured(const Config *config) {
    return config->input_patterns->len > 0 || remote_config_is_set(&config->remote);
}

static bool servers_open(Intake *intake, GError **error) {
    const int *stop = intake->stop;
    const Config *config = intake->config;
    if (config->remote.loki.endpoint.url &&
        !(intake->loki = loki_open(&config->remote.loki, stop, error))) {
        return false;
    }
    if (config->remote.prometheus.endpoint.url &&
        !(intake->prometheus = remote_open(config, stop, error))) {
        return false;
    }
    for (guint i = 0; i < config->objectives->len; i++) {
        const char *text = config->objectives->pdata[i];
        if (intake->prometheus && !(text = remote_add_objective(intake->prometheus, text, error))) {
            return false;
        }
        g_ptr_array_add(intake->objectives, (char *)text);
    }
    return true;
}

Intake *intake_new(const Config *config, TimeMs earliest, const int *stop, GError **error) {
    g_autoptr(Intake) intake = g_new(Intake, 1);
    *intake = (Intake){.config = config,
                       .stop = stop,
                       .ignore = g_ptr_array_new_null_terminated(1, NULL, true),
                       .objectives = g_ptr_array_new_null_terminated(1, NULL, true),
                       .options = configured_load_options(config),
                       .backlog = backlog_new()};
    g_ptr_array_extend(intake->ignore, config->ignore, NULL, NULL);
    g_ptr_array_add(intake->ignore, OWN_SERIES);
    intake->options.read.ignore = config_list(intake->ignore);
    intake->options.read.keep = (TimeRange){earliest, END_OF_TIME};
    intake->files =
        input_files_new(config_list(config->input_patterns), &intake->options, intake->backlog);
    bool ok = servers_open(intake, error);
    intake->options.objectives = config_list(intake->objectives);
    return ok ? g_steal_pointer(&intake) : NULL;
}

void intake_free(Intake *intake) {
    if (intake) {
        log_reader_free(intake->lines);
        backlog_free(intake->earlier);
        g_clear_pointer(&intake->loki, loki_free);
        g_clear_pointer(&intake->prometheus, remote_free);
        input_files_free(intake->files);
        backlog_free(intake->backlog);
        g_ptr_array_unref(intake->objectives);
        g_ptr_array_unref(intake->ignore);
        g_free(intake);
    }
}

/* A fetch that was cut short has only a part, which must not be taken for the whole. */
static bool check_not_stopped(const Intake *intake, GError **error) {
    return !intake->stop || !g_atomic_int_get(intake->stop) ||
           error_set(error, ERROR_SYSTEM, "culprit is stopping");
}

static bool discover(Intake *intake, TimeMs time, Notices *notices, GError **error) {
    TimeRange range = {MAX(intake->options.read.keep.start, time - USUAL_WINDOW_MS), time};
    if (!remote_discover(intake->prometheus, range, notices, error) ||
        !check_not_stopped(intake, error)) {
        return false;
    }
    intake->discovery_interval_ms = CLAMP(2 * intake->discovery_interval_ms,
                                          FIRST_DISCOVERY_INTERVAL_MS, DISCOVERY_INTERVAL_MS);
    TimeMs lasts = intake->prometheus->pulls->len > 0 ? intake->discovery_interval_ms : 1;
    intake->discovered = (TimeRange){range.start, time + lasts};
    return true;
}

bool intake_survey(Intake *intake, TimeMs now, Notices *notices, GError **error) {
    bool ok =
        !intake->prometheus || intake->discovered.end || discover(intake, now, notices, error);
    return input_files_poll(intake->files, now, notices, ok ? error : NULL) && ok;
}

static TimeMs step_of(const Intake *intake) {
    if (intake->prometheus) {
        return intake->discovered.end ? remote_step(intake->prometheus) : 0;
    }
    TimeMs step =
        intake->config->step_ms ? intake->config->step_ms : input_files_step(intake->files);
    return step ? step : MINUTE_MS;
}

Supply intake_supply(const Intake *intake) {
    const ServeConfig *serve = &intake->config->serve;
    TimeMs step = step_of(intake);
    TimeRange files = input_files_span(intake->files);
    if (step && !time_range_is_empty(files)) {
        files = (TimeRange){files.start / step * step, (files.end - 1) / step * step + step};
    }
    return (Supply){.step_ms = step,
                    .window_ms = serve->window_ms
                                     ? serve->window_ms
                                     : CLAMP(USUAL_WINDOW_MS, LEAST_WINDOW_EPOCHS * step,
                                             MOST_WINDOW_EPOCHS * step),
                    .delay_ms = serve->delay_ms ? serve->delay_ms : MIN(step, LONGEST_DELAY_MS),
                    .has_server = intake->prometheus || intake->loki,
                    .files = files};
}

TimeMs supply_horizon(const Supply *supply, TimeMs now) {
    TimeMs complete =
        supply->step_ms ? (now - supply->delay_ms) / supply->step_ms * supply->step_ms : 0;
    return supply->has_server ? complete : MIN(complete, supply->files.end);
}

const char *const *intake_objectives(const Intake *intake) {
    return config_list(intake->objectives);
}

static bool samples_fetch(Intake *intake, TimeRange range, Backlog *backlog, Notices *notices,
                          GError **error) {
    if (time_range_is_empty(range)) {
        return true;
    }
    g_autoptr(Collection) collection = collection_new();
    if (!remote_collect(intake->prometheus, range, collection, notices, error) ||
        !check_not_stopped(intake, error)) {
        return false;
    }
    g_autoptr(GPtrArray) tracks = collection_link(collection, &intake->options.read, notices);
    backlog_add(backlog, tracks, backlog == intake->earlier ? 0 : range.end);
    return true;
}

bool intake_look_back(Intake *intake, TimeMs onset, Notices *notices) {
    if (!intake->prometheus || onset == intake->onset) {
        return false;
    }
    intake->onset = onset;
    g_clear_pointer(&intake->earlier, backlog_free);
    TimeRange ranges[BASELINE_EARLIER_WINDOWS];
    baseline_earlier_windows((TimeRange){onset, onset + USUAL_INCIDENT_MS}, ranges);
    g_autoptr(GError) failure = NULL;
    for (size_t i = 0; onset && i < BASELINE_EARLIER_WINDOWS && !failure; i++) {
        if (remote_reaches(intake->prometheus, ranges[i].end, &failure)) {
            intake->earlier = intake->earlier ? intake->earlier : backlog_new();
            samples_fetch(intake, ranges[i], intake->earlier, notices, &failure);
        }
    }
    if (intake->earlier) {
        backlog_forget(intake->earlier, 1); /* the series without samples */
    }
    if (failure) {
        notices_warn(notices, "earlier days are left out of the baseline: %s", failure->message);
    }
    return intake->earlier != NULL;
}

static bool lines_fetch(Intake *intake, TimeRange window, Notices *notices, GError **error) {
    TimeRange range = {MAX(window.start, intake->fetched_lines), window.end};
    if (!intake->loki || time_range_is_empty(range)) {
        return true;
    }
    LogFileOptions options = {.digest = {&intake->options.logs, LOG_CELLS},
                              .read = &intake->options.read,
                              .reference = range.end};
    if (!intake->lines && !(intake->lines = log_reader_new(LOKI_LOG_NAME, &options, error))) {
        return false;
    }
    intake->loki->components = intake->prometheus ? intake->prometheus->scope : NULL;
    g_autoptr(GString) text = loki_fetch(intake->loki, range, notices, error);
    g_autoptr(InputStream) stream =
        text && check_not_stopped(intake, error)
            ? input_stream_from_bytes(LOKI_LOG_NAME, text->str, text->len, error)
            : NULL;
    intake->fetched_lines = stream ? range.end : intake->fetched_lines;
    return stream && log_reader_take_stream(intake->lines, stream, error);
}

/* Logs must not hold up the SLOs. Their lines are fetched once Loki answers again. */
static bool servers_fetch(Intake *intake, TimeRange window, Notices *notices, GError **error) {
    if (!intake->prometheus) {
        return lines_fetch(intake, window, notices, error);
    }
    TimeRange range = {MAX(window.start, intake->fetched_samples), window.end};
    g_autoptr(GError) failure = NULL;
    /* By the data's time: in catching up, the series of that time are wanted. */
    if (!time_range_contains(intake->discovered, window.end)) {
        discover(intake, window.end, notices, &failure);
    }
    if (!samples_fetch(intake, range, intake->backlog, notices, error)) {
        return false;
    }
    intake->fetched_samples = MAX(intake->fetched_samples, window.end);
    if (failure) {
        notices_warn(notices, "new metrics may be missing: %s", failure->message);
        g_clear_error(&failure);
    }
    if (!lines_fetch(intake, window, notices, &failure)) {
        notices_warn(notices, "the latest logs are missing: %s", failure->message);
    }
    return check_not_stopped(intake, error);
}

/* Finished; NULL if no log has a record in the window. */
static LogDigest *logs_excerpt(Intake *intake, TimeRange window) {
    g_autoptr(GPtrArray) readers = g_ptr_array_new();
    input_files_list_readers(intake->files, readers);
    if (intake->lines) {
        g_ptr_array_add(readers, intake->lines);
    }
    g_autoptr(LogDigest) all = NULL;
    for (guint i = 0; i < readers->len; i++) {
        log_reader_move_on(readers->pdata[i], intake->options.read.keep, window.end);
        LogDigest *part = log_digest_excerpt(log_reader_digest(readers->pdata[i]), window);
        log_digest_close(part);
        if (all) {
            log_digest_absorb(all, part);
        } else {
            all = part;
        }
    }
    if (!all || all->records == 0) {
        return NULL;
    }
    log_digest_finish(all);
    return g_steal_pointer(&all);
}

static bool window_refuse(const Intake *intake, TimeRange window, GError **error) {
    size_t limit = intake->config->memory_limit ? intake->config->memory_limit : LIMIT_MEMORY_BYTES;
    g_autofree char *most = quantity_format((double)limit, (Unit){DIMENSION_BYTES, 1, false});
    g_autofree char *length = duration_format(window.end - window.start);
    return error_set(error, ERROR_LIMIT,
                     "the series of a window of %s pass the memory limit of %s; in the config, "
                     "shorten window under serve, ignore some series, or raise memory_limit",
                     length, most);
}

static bool loader_fill(Intake *intake, Loader *loader, TimeRange window, TimeMs from, Store *store,
                        GError **error) {
    g_autoptr(GArray) known = store_load_templates(store, error);
    if (!known) {
        return false;
    }
    intake->options.logs.known = (const KnownTemplate *)known->data;
    intake->options.logs.known_count = known->len;
    loader->digest = logs_excerpt(intake, window);
    intake->options.logs.known_count = 0;
    input_files_add_events(intake->files, window, loader);
    if (from == window.start) {
        backlog_forget(intake->backlog, window.start);
    }
    if (!backlog_copy(intake->backlog, (TimeRange){from, window.end}, loader->collection)) {
        return window_refuse(intake, window, error);
    }
    return store_load_changes(store, config_instance(intake->config), window, loader->changes,
                              error);
}

bool intake_observe(Intake *intake, TimeRange window, TimeMs from, Store *store,
                    Observations **observations, Notices *notices, GError **error) {
    intake->options.read.keep.start = window.start;
    LoadOptions options = intake->options;
    bool looks_back = intake->earlier && from == window.start;
    options.read.keep = (TimeRange){looks_back ? 0 : from, window.end};
    options.read.step_ms = step_of(intake);
    g_auto(Loader) loader = loader_make(&options, notices);
    if (!servers_fetch(intake, window, notices, error) ||
        !loader_fill(intake, &loader, window, from, store, error)) {
        return false;
    }
    *observations = NULL;
    if (!loader.digest && time_range_is_empty(collection_span(loader.collection))) {
        return true;
    }
    if (looks_back &&
        !backlog_copy(intake->earlier, (TimeRange){0, window.start}, loader.collection)) {
        return window_refuse(intake, window, error);
    }
    *observations = loader_finish(&loader, "the window", error);
    if (*observations) {
        subjects_interpret(*observations);
    }
    return *observations != NULL;
}
