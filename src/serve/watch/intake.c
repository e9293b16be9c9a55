/* Pushed series have a registry of their own, which outlasts a reload and a change of duty. That of
 * files and polls can be filled again, and is when the step changes.
 *
 * To observe costs a reference per series under the locks, and the profiles' work outside them. */
#include "serve/watch/intake.h"

#include <xxhash.h>

#include "base/error.h"
#include "base/limits.h"
#include "base/quantity.h"
#include "base/time_text.h"
#include "engine/diagnosis/baseline.h"
#include "engine/series/appender.h"
#include "ingest/files/timed_trace.h"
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

struct Intake {
    IntakeOptions given;
    ServerPoller *poller;
    PushSupply pushed;
    TimeMs onset;
    GHashTable *changes;  /* hashes of those that intake_take_news has seen; NULL before it has */
    GMutex lock;          /* guards changes to the rest */
    LiveOptions *options; /* its `keep` starts with the window */
    Registry *registry;
    InputFiles *files;
    GArray *earlier; /* TimeRange: the hours of `onset` on earlier days */
};

bool intake_is_configured(const Config *config) {
    return config->input_patterns->len > 0 || remote_config_is_set(&config->remote) ||
           config->serve.receives;
}

Intake *intake_new(const Config *config, IntakeOptions options, GError **error) {
    g_autoptr(Intake) intake = g_atomic_rc_box_new(Intake);
    *intake = (Intake){options, .options = live_options_new(config),
                       .earlier = g_array_new(false, false, sizeof(TimeRange))};
    g_mutex_init(&intake->lock);
    LoadOptions *load = &intake->options->load;
    load->read.keep.start = options.earliest;
    intake->files = input_files_new(config_list(config->input_patterns), load);
    intake->poller = server_poller_new(config, load, &intake->lock, options.stop, error);
    GPtrArray *objectives = intake->options->objectives;
    for (guint i = 0; intake->poller && i < objectives->len; i++) {
        objectives->pdata[i] =
            (char *)server_poller_add_objective(intake->poller, objectives->pdata[i], error);
        if (!objectives->pdata[i]) {
            return NULL;
        }
    }
    intake->registry = registry_new(live_options_for_registry(intake->options, false));
    return intake->poller ? g_steal_pointer(&intake) : NULL;
}

Intake *intake_ref(Intake *intake) {
    return g_atomic_rc_box_acquire(intake);
}

static void intake_clear(void *data) {
    Intake *intake = data;
    g_array_unref(intake->earlier);
    input_files_free(intake->files);
    registry_free(intake->registry);
    g_clear_pointer(&intake->poller, server_poller_free);
    g_clear_pointer(&intake->changes, g_hash_table_unref);
    live_options_free(intake->options);
    g_mutex_clear(&intake->lock);
}

void intake_free(Intake *intake) {
    if (intake) {
        g_atomic_rc_box_release_full(intake, intake_clear);
    }
}

/* Those whose window it moves; or NULL. */
static Pushes *live_pushes(const Intake *intake) {
    return intake->given.is_history ? NULL : intake->given.pushes;
}

/* Pushes cannot be read again, so a step that they have stays. Only files alone keep their times.
 */
static EpochGrid grid_choose(Intake *intake, TimeMs now, Notices *notices) {
    const Config *config = intake->options->config;
    bool has_prometheus = config->remote.prometheus.endpoint.url != NULL;
    EpochGrid files = input_files_grid(intake->files);
    TimeMs step = has_prometheus    ? server_poller_step(intake->poller)
                  : config->step_ms ? config->step_ms
                                    : files.step_ms;
    if (intake->given.pushes) {
        intake->pushed = pushes_survey(intake->given.pushes, now, step, notices);
        return (EpochGrid){has_prometheus && !step ? 0 : intake->pushed.step_ms, 0};
    }
    if (has_prometheus || step != files.step_ms) {
        return (EpochGrid){step, 0};
    }
    return step ? files : (EpochGrid){MINUTE_MS, 0};
}

bool intake_survey(Intake *intake, TimeMs now, Notices *notices, GError **error) {
    bool ok = server_poller_survey(intake->poller, now, notices, error);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&intake->lock);
    ok = input_files_poll(intake->files, now, notices, ok ? error : NULL) && ok;
    EpochGrid grid = grid_choose(intake, now, notices);
    EpochGrid former = registry_grid(intake->registry);
    if (grid.step_ms == 0) {
        input_files_rewind(intake->files);
        return ok;
    }
    if (former.step_ms && (former.step_ms != grid.step_ms || former.phase_ms != grid.phase_ms)) {
        registry_free(intake->registry);
        intake->registry = registry_new(live_options_for_registry(intake->options, false));
        input_files_rewind(intake->files);
        input_files_poll(intake->files, now, notices, NULL);
    }
    if (registry_grid(intake->registry).step_ms == 0) {
        appender_start(intake->registry, grid);
    }
    input_files_append(intake->files, intake->registry);
    return ok;
}

Supply intake_supply(const Intake *intake) {
    const Config *config = intake->options->config;
    TimeMs step = registry_grid(intake->registry).step_ms;
    TimeRange files = input_files_span(intake->files);
    if (step && !time_range_is_empty(files)) {
        files = (TimeRange){time_floor(files.start, step), time_ceil(files.end, step)};
    }
    bool has_server = remote_config_is_set(&config->remote);
    TimeMs delay = intake->given.pushes && !has_server ? PUSH_DELAY_MS : LONGEST_DELAY_MS;
    return (Supply){.step_ms = step,
                    .window_ms = live_window(config, step),
                    .delay_ms = config->serve.delay_ms ? config->serve.delay_ms : MIN(step, delay),
                    .has_server = has_server,
                    .is_flowing = intake->pushed.is_flowing,
                    .held = time_range_hull(files, intake->pushed.complete),
                    .series_count =
                        registry_series_count(intake->registry) + intake->pushed.series_count};
}

TimeMs supply_horizon(const Supply *supply, TimeMs now) {
    TimeMs complete = supply->step_ms ? time_floor(now - supply->delay_ms, supply->step_ms) : 0;
    return supply->has_server ? complete : MIN(complete, supply->held.end);
}

const char *const *intake_objectives(const Intake *intake) {
    return intake->options->load.objectives;
}

static size_t epoch_count_of(const Intake *intake, TimeMs length) {
    return (size_t)(length / registry_grid(intake->registry).step_ms);
}

bool intake_fits(const Intake *intake, TimeMs length) {
    for (guint i = 0; i < intake->earlier->len; i++) {
        length += time_range_length(g_array_index(intake->earlier, TimeRange, i));
    }
    size_t epochs = epoch_count_of(intake, length);
    Pushes *pushes = intake->given.pushes;
    return quota_bytes(registry_quota(intake->registry), epochs) +
               (pushes ? pushes_bytes(pushes, epochs) : 0) <=
           live_memory_limit(intake->options->config);
}

/* Pushed series are refused one by one instead. */
static bool window_check(const Intake *intake, TimeRange window, GError **error) {
    size_t limit = live_memory_limit(intake->options->config);
    size_t epochs = epoch_count_of(intake, time_range_length(window));
    if (quota_bytes(registry_quota(intake->registry), epochs) <= limit) {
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
static GPtrArray *readers_list(const Intake *intake) {
    GPtrArray *readers = g_ptr_array_new();
    input_files_list_readers(intake->files, readers);
    if (server_poller_lines(intake->poller)) {
        g_ptr_array_add(readers, server_poller_lines(intake->poller));
    }
    return readers;
}

static void past_forget(Intake *intake, TimeRange window, Notices *notices) {
    const TimeRange *earlier = (const TimeRange *)intake->earlier->data;
    if (live_pushes(intake)) {
        pushes_keep(live_pushes(intake), window, earlier, intake->earlier->len, notices);
    }
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&intake->lock);
    intake->options->load.read.keep.start = window.start;
    registry_forget(intake->registry, window.start, earlier, intake->earlier->len);
    g_autoptr(GPtrArray) readers = readers_list(intake);
    for (guint i = 0; i < readers->len; i++) {
        log_reader_move_on(readers->pdata[i], intake->options->load.read.keep, window.end);
    }
}

bool intake_move(Intake *intake, TimeRange window, bool is_troubled, Notices *notices,
                 GError **error) {
    past_forget(intake, window, notices);
    if (intake->given.pushes && intake->given.is_history) {
        pushes_read_past(intake->given.pushes, window, intake->registry, notices);
    }
    return window_check(intake, window, error) &&
           server_poller_fetch(intake->poller, window, is_troubled, intake->registry, notices,
                               error) &&
           window_check(intake, window, error);
}

static bool earlier_day_add(Intake *intake, TimeRange range, TimeRange window, Notices *notices,
                            GError **error) {
    Pushes *pushes = intake->given.pushes;
    bool was_pushed = pushes && pushes_have_past(pushes, range);
    if (!was_pushed && !intake->options->config->remote.prometheus.endpoint.url) {
        return false;
    }
    if (!intake_fits(intake, time_range_length(window) + time_range_length(range))) {
        notices_warn(notices, INTAKE_BASELINE_CUT);
        return false;
    }
    if (was_pushed) {
        pushes_read_past(pushes, range, intake->given.is_history ? intake->registry : NULL,
                         notices);
    }
    if (!server_poller_fetch_earlier(intake->poller, range, intake->registry, notices, error) &&
        !was_pushed) {
        return false;
    }
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&intake->lock);
    g_array_append_val(intake->earlier, range);
    return true;
}

bool intake_look_back(Intake *intake, TimeMs onset, TimeRange window, Notices *notices) {
    if (onset == intake->onset) {
        return false;
    }
    intake->onset = onset;
    g_mutex_lock(&intake->lock);
    g_array_set_size(intake->earlier, 0);
    g_mutex_unlock(&intake->lock);
    TimeRange ranges[BASELINE_EARLIER_WINDOWS];
    baseline_earlier_windows((TimeRange){onset, onset + USUAL_INCIDENT_MS},
                             intake->options->config->time.zone, ranges);
    g_autoptr(GError) failure = NULL;
    for (size_t i = 0; onset && i < BASELINE_EARLIER_WINDOWS && !failure; i++) {
        TimeRange range = time_range_intersection(ranges[i], (TimeRange){0, window.start});
        if (!time_range_is_empty(range)) {
            earlier_day_add(intake, range, window, notices, &failure);
        }
    }
    if (failure) {
        notices_warn(notices, "earlier days are left out of the baseline: %s", failure->message);
    }
    return intake->earlier->len > 0;
}

static TimeMs first_change_take(Registry *registry) {
    int64_t first = ring_take_first_change(registry_ring(registry));
    return first == NO_EPOCH_NUMBER ? INT64_MAX : grid_start(registry_grid(registry), first);
}

static TimeMs new_change_take(Intake *intake, Store *store) {
    g_autoptr(GArray) changes = changes_new();
    TimeRange kept = intake->options->load.read.keep;
    input_files_add_changes(intake->files, kept, changes);
    if (!store_load_changes(store, config_instance(intake->options->config), kept, changes, NULL)) {
        return INT64_MAX;
    }
    g_autoptr(GHashTable) seen = g_steal_pointer(&intake->changes);
    intake->changes = g_hash_table_new(NULL, NULL);
    TimeMs first = INT64_MAX;
    for (guint i = 0; i < changes->len; i++) {
        const Change *change = &g_array_index(changes, Change, i);
        uint64_t seed =
            (uint64_t)change->time.start ^ g_str_hash(change->component ? change->component : "");
        void *hash = GSIZE_TO_POINTER(
            XXH3_64bits_withSeed(change->text, strlen(change->text), seed) + change->kind);
        g_hash_table_add(intake->changes, hash);
        first = seen && !g_hash_table_contains(seen, hash) ? MIN(first, change->time.start) : first;
    }
    return first;
}

TimeMs intake_take_news(Intake *intake, Store *store) {
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&intake->lock);
    TimeMs own = first_change_take(intake->registry);
    TimeMs change = new_change_take(intake, store);
    TimeMs pushed = INT64_MAX;
    if (live_pushes(intake)) {
        pushed = first_change_take(pushes_lock(live_pushes(intake)));
        pushes_unlock(live_pushes(intake));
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
static void loader_fill(Intake *intake, Loader *loader, TimeRange window, Scope scope,
                        Registry *pushed, const GArray *known) {
    Pushes *pushes = intake->given.pushes;
    g_autoptr(GPtrArray) readers = readers_list(intake);
    LogOptions *logs = &intake->options->load.logs;
    if (pushed && pushes_lines(pushes)) {
        g_ptr_array_add(readers, pushes_lines(pushes));
        logs = readers->len == 1 ? pushes_log_options(pushes) : logs;
    }
    logs->known = (const KnownTemplate *)known->data;
    logs->known_count = known->len;
    loader->digest = logs_excerpt(readers, window);
    logs->known_count = 0;
    input_files_add_changes(intake->files, window, loader->changes);
    input_files_add_accesses(intake->files, window, loader->traces);

    g_autoptr(GArray) covered = loader->digest ? log_digest_coverage(loader->digest)
                                               : g_array_new(false, false, sizeof(TimeRange));
    timed_traces_cover(loader->traces, covered);
    g_autoptr(GArray) ranges = g_array_append_val(g_array_copy(intake->earlier), window);
    ObjectiveMetrics wanted = {intake_objectives(intake), intake->options->load.profiles};
    WindowOrder order = {registry_grid(intake->registry), ranges, covered,
                         scope == SCOPE_ALL ? NULL : objective_metrics_admit, &wanted};
    Registry *registries[] = {pushed, intake->registry, NULL};
    loader->frame = window_frame_new(&order, registries + (pushed && live_pushes(intake) ? 0 : 1));
    if (pushed) {
        pushes_note_drops(pushes, loader->blind_spots);
    }
}

bool intake_observe(Intake *intake, TimeRange window, Scope scope, Store *store,
                    Observations **observations, Notices *notices, GError **error) {
    *observations = NULL;
    g_autoptr(GArray) known = store_load_templates(store, error);
    if (!known) {
        return false;
    }
    Pushes *pushes = intake->given.pushes;
    g_mutex_lock(&intake->lock);
    LoadOptions options = intake->options->load;
    g_auto(Loader) loader = loader_make(&options, notices);
    loader_fill(intake, &loader, window, scope, pushes ? pushes_lock(pushes) : NULL, known);
    if (pushes) {
        pushes_unlock(pushes);
    }
    g_mutex_unlock(&intake->lock);
    if (frame_span(loader.frame).end <= window.start ||
        (frame_series_count(loader.frame) == 0 && !loader.digest && loader.traces->len == 0)) {
        return true;
    }
    loader.frame = window_frame_finish(loader.frame, options.objectives);
    if (!store_load_changes(store, config_instance(intake->options->config), window, loader.changes,
                            error)) {
        return false;
    }
    *observations = loader_finish(&loader, "the window", error);
    if (*observations) {
        subjects_interpret(*observations);
    }
    return *observations != NULL;
}
