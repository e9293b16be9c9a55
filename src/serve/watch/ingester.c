/* Pushed series have a registry of their own, which outlasts a reload and a change of duty. That of
 * files and polls can be filled again, and is when the step changes.
 *
 * To observe costs a reference per series under the locks, and the profiles' work outside them. */
#include "serve/watch/ingester.h"

#include <xxhash.h>

#include "base/error.h"
#include "base/limits.h"
#include "base/quantity.h"
#include "base/time_text.h"
#include "engine/diagnosis/baseline.h"
#include "engine/series/appender.h"
#include "ingest/files/access_file.h"
#include "ingest/prometheus/subject.h"
#include "serve/receive/live_options.h"
#include "serve/receive/objective_metrics.h"
#include "serve/watch/input_files.h"
#include "serve/watch/server_poller.h"
#include "serve/watch/window_frame.h"
#include "store/changes.h"
#include "store/templates.h"

#define LONGEST_DELAY_MS (15 * SECOND_MS) /* for a scrape or a log shipper to finish */
#define PUSH_DELAY_MS (5 * SECOND_MS)     /* for which senders gather a batch */
#define USUAL_INCIDENT_MS (30 * MINUTE_MS)

struct Ingester {
    IngesterOptions given;
    ServerPoller *poller;
    PushStatus pushed;
    TimeMs onset;
    GHashTable
        *changes; /* hashes of those that ingester_take_changes has seen; NULL before it has */
    GMutex lock;  /* guards changes to the rest */
    LiveOptions *options; /* its `keep` starts with the window */
    Registry *registry;
    InputFiles *files;
    GArray *earlier; /* TimeRange: the hours of `onset` on earlier days */
};

bool ingester_is_configured(const Config *config) {
    return config->input_patterns->len > 0 || remote_config_is_set(&config->remote) ||
           config->serve.receives;
}

Ingester *ingester_new(const Config *config, IngesterOptions options, GError **error) {
    g_autoptr(Ingester) ingester = g_atomic_rc_box_new(Ingester);
    *ingester = (Ingester){options, .options = live_options_new(config),
                           .earlier = g_array_new(false, false, sizeof(TimeRange))};
    g_mutex_init(&ingester->lock);
    LoadOptions *load = &ingester->options->load;
    load->read.keep.start = options.earliest;
    ingester->files = input_files_new(config_list(config->input_patterns), load);
    ingester->poller = server_poller_new(config, load, &ingester->lock, options.stop, error);
    GPtrArray *objectives = ingester->options->objectives;
    for (guint i = 0; ingester->poller && i < objectives->len; i++) {
        objectives->pdata[i] =
            (char *)server_poller_add_objective(ingester->poller, objectives->pdata[i], error);
        if (!objectives->pdata[i]) {
            return NULL;
        }
    }
    ingester->registry = registry_new(live_options_for_registry(ingester->options, false));
    return ingester->poller ? g_steal_pointer(&ingester) : NULL;
}

Ingester *ingester_ref(Ingester *ingester) {
    return g_atomic_rc_box_acquire(ingester);
}

static void ingester_clear(void *data) {
    Ingester *ingester = data;
    g_array_unref(ingester->earlier);
    input_files_free(ingester->files);
    registry_free(ingester->registry);
    g_clear_pointer(&ingester->poller, server_poller_free);
    g_clear_pointer(&ingester->changes, g_hash_table_unref);
    live_options_free(ingester->options);
    g_mutex_clear(&ingester->lock);
}

void ingester_free(Ingester *ingester) {
    if (ingester) {
        g_atomic_rc_box_release_full(ingester, ingester_clear);
    }
}

/* Those whose window it moves; or NULL. */
static Pushes *live_pushes(const Ingester *ingester) {
    return ingester->given.is_history ? NULL : ingester->given.pushes;
}

/* Pushes cannot be read again, so a step that they have stays. Only files alone keep their times.
 */
static EpochGrid grid_choose(Ingester *ingester, TimeMs now, Notices *notices) {
    const Config *config = ingester->options->config;
    bool has_prometheus = config->remote.prometheus.endpoint.url != NULL;
    EpochGrid files = input_files_grid(ingester->files);
    TimeMs step = has_prometheus    ? server_poller_step(ingester->poller)
                  : config->step_ms ? config->step_ms
                                    : files.step_ms;
    if (ingester->given.pushes) {
        ingester->pushed = pushes_status(ingester->given.pushes, now, step, notices);
        return (EpochGrid){has_prometheus && !step ? 0 : ingester->pushed.step_ms, 0};
    }
    if (has_prometheus || step != files.step_ms) {
        return (EpochGrid){step, 0};
    }
    return step ? files : (EpochGrid){MINUTE_MS, 0};
}

bool ingester_refresh(Ingester *ingester, TimeMs now, Notices *notices, GError **error) {
    bool ok = server_poller_refresh(ingester->poller, now, notices, error);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&ingester->lock);
    ok = input_files_poll(ingester->files, now, notices, ok ? error : NULL) && ok;
    EpochGrid grid = grid_choose(ingester, now, notices);
    EpochGrid former = registry_grid(ingester->registry);
    if (grid.step_ms == 0) {
        input_files_rewind(ingester->files);
        return ok;
    }
    if (former.step_ms && (former.step_ms != grid.step_ms || former.phase_ms != grid.phase_ms)) {
        registry_free(ingester->registry);
        ingester->registry = registry_new(live_options_for_registry(ingester->options, false));
        input_files_rewind(ingester->files);
        input_files_poll(ingester->files, now, notices, NULL);
    }
    if (registry_grid(ingester->registry).step_ms == 0) {
        appender_start(ingester->registry, grid);
    }
    input_files_append(ingester->files, ingester->registry);
    return ok;
}

SourceStatus ingester_status(const Ingester *ingester) {
    const Config *config = ingester->options->config;
    TimeMs step = registry_grid(ingester->registry).step_ms;
    TimeRange files = input_files_time_range(ingester->files);
    if (step && !time_range_is_empty(files)) {
        files = (TimeRange){time_floor(files.start, step), time_ceil(files.end, step)};
    }
    bool has_server = remote_config_is_set(&config->remote);
    TimeMs delay = ingester->given.pushes && !has_server ? PUSH_DELAY_MS : LONGEST_DELAY_MS;
    return (SourceStatus){
        .step_ms = step,
        .window_ms = live_window(config, step),
        .delay_ms = config->serve.delay_ms ? config->serve.delay_ms : MIN(step, delay),
        .has_server = has_server,
        .is_flowing = ingester->pushed.is_flowing,
        .held = time_range_hull(files, ingester->pushed.complete),
        .series_count = registry_series_count(ingester->registry) + ingester->pushed.series_count};
}

TimeMs sources_horizon(const SourceStatus *sources, TimeMs now) {
    TimeMs complete = sources->step_ms ? time_floor(now - sources->delay_ms, sources->step_ms) : 0;
    return sources->has_server ? complete : MIN(complete, sources->held.end);
}

const char *const *ingester_objectives(const Ingester *ingester) {
    return ingester->options->load.objectives;
}

static size_t epoch_count_of(const Ingester *ingester, TimeMs length) {
    return (size_t)(length / registry_grid(ingester->registry).step_ms);
}

bool ingester_fits(const Ingester *ingester, TimeMs length) {
    for (guint i = 0; i < ingester->earlier->len; i++) {
        length += time_range_length(g_array_index(ingester->earlier, TimeRange, i));
    }
    size_t epochs = epoch_count_of(ingester, length);
    Pushes *pushes = ingester->given.pushes;
    return quota_bytes(registry_quota(ingester->registry), epochs) +
               (pushes ? pushes_bytes(pushes, epochs) : 0) <=
           live_memory_limit(ingester->options->config);
}

/* Pushed series are refused one by one instead. */
static bool window_check(const Ingester *ingester, TimeRange window, GError **error) {
    size_t limit = live_memory_limit(ingester->options->config);
    size_t epochs = epoch_count_of(ingester, time_range_length(window));
    if (quota_bytes(registry_quota(ingester->registry), epochs) <= limit) {
        return true;
    }
    g_autofree char *most = quantity_format((double)limit, (Unit){DIMENSION_BYTES, 1, false});
    g_autofree char *length = duration_format(time_range_length(window));
    return error_set(error, ERROR_LIMIT,
                     "the series of a window of %s pass the memory limit of %s; in the config, "
                     "shorten window under serve, ignore some series, or raise memory_limit",
                     length, most);
}

/* Of LogReader, but for that of pushes. */
static GPtrArray *readers_list(const Ingester *ingester) {
    GPtrArray *readers = g_ptr_array_new();
    input_files_list_readers(ingester->files, readers);
    if (server_poller_lines(ingester->poller)) {
        g_ptr_array_add(readers, server_poller_lines(ingester->poller));
    }
    return readers;
}

static void past_forget(Ingester *ingester, TimeRange window, Notices *notices) {
    const TimeRange *earlier = (const TimeRange *)ingester->earlier->data;
    if (live_pushes(ingester)) {
        pushes_keep(live_pushes(ingester), window, earlier, ingester->earlier->len, notices);
    }
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&ingester->lock);
    ingester->options->load.read.keep.start = window.start;
    registry_forget(ingester->registry, window.start, earlier, ingester->earlier->len);
    g_autoptr(GPtrArray) readers = readers_list(ingester);
    for (guint i = 0; i < readers->len; i++) {
        log_reader_move_on(readers->pdata[i], ingester->options->load.read.keep, window.end);
    }
}

bool ingester_move(Ingester *ingester, TimeRange window, bool is_troubled, Notices *notices,
                   GError **error) {
    past_forget(ingester, window, notices);
    if (ingester->given.pushes && ingester->given.is_history) {
        pushes_read_past(ingester->given.pushes, window, ingester->registry, notices);
    }
    return window_check(ingester, window, error) &&
           server_poller_fetch(ingester->poller, window, is_troubled, ingester->registry, notices,
                               error) &&
           window_check(ingester, window, error);
}

static bool earlier_day_add(Ingester *ingester, TimeRange range, TimeRange window, Notices *notices,
                            GError **error) {
    Pushes *pushes = ingester->given.pushes;
    bool was_pushed = pushes && pushes_have_past(pushes, range);
    if (!was_pushed && !ingester->options->config->remote.prometheus.endpoint.url) {
        return false;
    }
    if (!ingester_fits(ingester, time_range_length(window) + time_range_length(range))) {
        notices_warn(notices, INGESTER_BASELINE_CUT);
        return false;
    }
    if (was_pushed) {
        pushes_read_past(pushes, range, ingester->given.is_history ? ingester->registry : NULL,
                         notices);
    }
    if (!server_poller_fetch_earlier(ingester->poller, range, ingester->registry, notices, error) &&
        !was_pushed) {
        return false;
    }
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&ingester->lock);
    g_array_append_val(ingester->earlier, range);
    return true;
}

bool ingester_look_back(Ingester *ingester, TimeMs onset, TimeRange window, Notices *notices) {
    if (onset == ingester->onset) {
        return false;
    }
    ingester->onset = onset;
    g_mutex_lock(&ingester->lock);
    g_array_set_size(ingester->earlier, 0);
    g_mutex_unlock(&ingester->lock);
    TimeRange ranges[BASELINE_EARLIER_WINDOWS];
    baseline_earlier_windows((TimeRange){onset, onset + USUAL_INCIDENT_MS},
                             ingester->options->config->time.zone, ranges);
    g_autoptr(GError) failure = NULL;
    for (size_t i = 0; onset && i < BASELINE_EARLIER_WINDOWS && !failure; i++) {
        TimeRange range = time_range_intersection(ranges[i], (TimeRange){0, window.start});
        if (!time_range_is_empty(range)) {
            earlier_day_add(ingester, range, window, notices, &failure);
        }
    }
    if (failure) {
        notices_warn(notices, "earlier days are left out of the baseline: %s", failure->message);
    }
    return ingester->earlier->len > 0;
}

static TimeMs first_change_take(Registry *registry) {
    int64_t first = ring_take_first_change(registry_ring(registry));
    return first == NO_EPOCH_NUMBER ? INT64_MAX : grid_start(registry_grid(registry), first);
}

static TimeMs new_change_take(Ingester *ingester, Store *store) {
    g_autoptr(GArray) changes = changes_new();
    TimeRange kept = ingester->options->load.read.keep;
    input_files_add_changes(ingester->files, kept, changes);
    if (!store_load_changes(store, config_instance(ingester->options->config), kept, changes,
                            NULL)) {
        return INT64_MAX;
    }
    g_autoptr(GHashTable) seen = g_steal_pointer(&ingester->changes);
    ingester->changes = g_hash_table_new(NULL, NULL);
    TimeMs first = INT64_MAX;
    for (guint i = 0; i < changes->len; i++) {
        const Change *change = &g_array_index(changes, Change, i);
        uint64_t seed =
            (uint64_t)change->time.start ^ g_str_hash(change->component ? change->component : "");
        void *hash = GSIZE_TO_POINTER(
            XXH3_64bits_withSeed(change->text, strlen(change->text), seed) + change->kind);
        g_hash_table_add(ingester->changes, hash);
        first = seen && !g_hash_table_contains(seen, hash) ? MIN(first, change->time.start) : first;
    }
    return first;
}

TimeMs ingester_take_changes(Ingester *ingester, Store *store) {
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&ingester->lock);
    TimeMs own = first_change_take(ingester->registry);
    TimeMs change = new_change_take(ingester, store);
    TimeMs pushed = INT64_MAX;
    if (live_pushes(ingester)) {
        pushed = first_change_take(pushes_lock(live_pushes(ingester)));
        pushes_unlock(live_pushes(ingester));
    }
    return MIN(MIN(own, change), pushed);
}

/* Finished; NULL if no log has a record in the window. */
static LogDigest *logs_excerpt(const GPtrArray *readers, TimeRange window) {
    g_autoptr(LogDigest) all = NULL;
    for (guint i = 0; i < readers->len; i++) {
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

/* Needs the locks: its own, and that of `pushed` unless that is NULL. */
static void loader_fill(Ingester *ingester, Loader *loader, TimeRange window, Scope scope,
                        Registry *pushed, const GArray *known) {
    Pushes *pushes = ingester->given.pushes;
    g_autoptr(GPtrArray) readers = readers_list(ingester);
    LogOptions *logs = &ingester->options->load.logs;
    if (pushed && pushes_lines(pushes)) {
        g_ptr_array_add(readers, pushes_lines(pushes));
        logs = readers->len == 1 ? pushes_log_options(pushes) : logs;
    }
    logs->known = (const KnownTemplate *)known->data;
    logs->known_count = known->len;
    loader->digest = logs_excerpt(readers, window);
    logs->known_count = 0;
    input_files_add_changes(ingester->files, window, loader->changes);
    input_files_add_accesses(ingester->files, window, loader->access_traces);

    g_autoptr(GArray) covered = loader->digest ? log_digest_coverage(loader->digest)
                                               : g_array_new(false, false, sizeof(TimeRange));
    accesses_cover(loader->access_traces, covered);
    g_autoptr(GArray) ranges = g_array_append_val(g_array_copy(ingester->earlier), window);
    ObjectiveMetrics wanted = {ingester_objectives(ingester), ingester->options->load.profiles};
    WindowOrder order = {registry_grid(ingester->registry), ranges, covered,
                         scope == SCOPE_ALL ? NULL : objective_metrics_admit, &wanted};
    Registry *registries[] = {pushed, ingester->registry, NULL};
    loader->frame =
        window_frame_new(&order, registries + (pushed && live_pushes(ingester) ? 0 : 1));
    if (pushed) {
        pushes_note_drops(pushes, loader->blind_spots);
    }
}

/* Needs the locks. NULL without spans. */
static TraceDigest *spans_excerpt(const Ingester *ingester, TimeRange window) {
    TraceDigest *pushed =
        ingester->given.pushes ? pushes_trace_digest(ingester->given.pushes, window) : NULL;
    return pushed ? pushed : input_files_trace_digest(ingester->files, window);
}

bool ingester_observe(Ingester *ingester, TimeRange window, Scope scope, Store *store,
                      Observations **observations, Notices *notices, GError **error) {
    *observations = NULL;
    g_autoptr(GArray) known = store_load_templates(store, error);
    if (!known) {
        return false;
    }
    Pushes *pushes = ingester->given.pushes;
    g_mutex_lock(&ingester->lock);
    LoadOptions options = ingester->options->load;
    g_auto(Loader) loader = loader_make(&options, notices);
    loader_fill(ingester, &loader, window, scope, pushes ? pushes_lock(pushes) : NULL, known);
    g_autoptr(TraceDigest) spans = scope == SCOPE_ALL ? spans_excerpt(ingester, window) : NULL;
    if (pushes) {
        pushes_unlock(pushes);
    }
    g_mutex_unlock(&ingester->lock);
    if (scope == SCOPE_OBJECTIVES) {
        loader.frame = objective_series_keep(
            loader.frame, &(ObjectiveMetrics){options.objectives, options.profiles});
    }
    if (frame_span(loader.frame).end <= window.start ||
        (frame_series_count(loader.frame) == 0 && !loader.digest &&
         loader.access_traces->len == 0)) {
        return true;
    }
    loader.frame = window_frame_finish(loader.frame, options.objectives);
    if (!store_load_changes(store, config_instance(ingester->options->config), window,
                            loader.changes, error)) {
        return false;
    }
    *observations = loader_finish(&loader, "the window", error);
    if (*observations) {
        (*observations)->spans = g_steal_pointer(&spans);
        subjects_interpret(*observations);
    }
    return *observations != NULL;
}
