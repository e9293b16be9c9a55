#include "serve/watch/input_files.h"

#include <glob.h>
#include <sys/stat.h>

#include "base/array.h"
#include "base/error.h"
#include "engine/series/appender.h"
#include "engine/series/collection.h"
#include "engine/series/sample_times.h"
#include "ingest/files/span_file.h"
#include "serve/watch/log_tail.h"
#include "serve/watch/metrics_tail.h"
#include "serve/watch/span_tracks.h"

enum { HEAD_BYTES = 64 * 1024 };

typedef struct {
    char *path;
    struct stat status; /* when it was last read */
    LogTail *log_tail;  /* if it is a log */
    InputStream *lines; /* the log records of OTLP, until they are read; or NULL */
    bool has_metrics;   /* or spans */
    MetricsTail *tail;  /* if those can be followed */
    TimeMs end;         /* just past their latest sample */
    GArray *changes;    /* these two as in a Loader, or NULL */
    GPtrArray *access_traces;
    GError *problem;
    bool is_named; /* by a pattern, at the last poll */
} File;

/* Samples that have been read, and are not yet in a registry. */
typedef struct {
    Collection *collection;
    GPtrArray *tracks; /* from collection_link */
    TrackMode mode;
} Batch;

struct InputFiles {
    const char *const *patterns;
    const LoadOptions *options;
    GArray *batches;
    GTree *files;       /* File, by path: so a log comes before its rotations */
    TraceDigest *spans; /* of all files, as they were last read; or NULL */
    EpochGrid grid;
    TimeRange span;      /* of the metrics */
    bool reads_together; /* files use one name for different series, or share traces */
};

static void file_free(void *data) {
    File *file = data;
    g_free(file->path);
    log_tail_free(file->log_tail);
    metrics_tail_free(file->tail);
    input_stream_free(file->lines);
    g_clear_pointer(&file->changes, g_array_unref);
    g_clear_pointer(&file->access_traces, g_ptr_array_unref);
    g_clear_error(&file->problem);
    g_free(file);
}

static int path_compare(const void *a, const void *b, void *data G_GNUC_UNUSED) {
    return strcmp(a, b);
}

static void batch_clear(void *data) {
    g_ptr_array_unref(((Batch *)data)->tracks);
    collection_free(((Batch *)data)->collection);
}

InputFiles *input_files_new(const char *const *patterns, const LoadOptions *options) {
    InputFiles *files = g_new(InputFiles, 1);
    *files = (InputFiles){patterns, options, array_new(sizeof(Batch), batch_clear),
                          .files = g_tree_new_full(path_compare, NULL, NULL, file_free)};
    return files;
}

void input_files_free(InputFiles *files) {
    g_array_unref(files->batches);
    g_tree_unref(files->files);
    trace_digest_free(files->spans);
    g_free(files);
}

#define EACH_FILE(files)                                                                           \
    for (GTreeNode *node = g_tree_node_first((files)->files); node; node = g_tree_node_next(node))

/* A log that is gone stays until its records are forgotten. */
static void files_list(InputFiles *files) {
    for (const char *const *pattern = files->patterns; pattern && *pattern; pattern++) {
        glob_t found = {0};
        glob(*pattern, GLOB_NOCHECK, NULL, &found);
        for (size_t i = 0; i < found.gl_pathc; i++) {
            File *file = g_tree_lookup(files->files, found.gl_pathv[i]);
            if (!file) {
                file = g_new(File, 1);
                *file = (File){g_strdup(found.gl_pathv[i]), .status.st_size = -1};
                g_tree_insert(files->files, file->path, file);
            }
            file->is_named = true;
        }
        globfree(&found);
    }
    for (GTreeNode *node = g_tree_node_first(files->files); node;) {
        File *file = g_tree_node_value(node);
        node = g_tree_node_next(node);
        bool has_records =
            file->log_tail && log_reader_digest(log_tail_reader(file->log_tail))->records > 0;
        if (!file->is_named && !has_records) {
            g_tree_remove(files->files, file->path);
        } else {
            file->is_named = false;
        }
    }
}

static bool is_rotation(const InputFiles *files, const File *file) {
    g_autofree char *origin = rotation_origin(file->path);
    const File *followed = origin ? g_tree_lookup(files->files, origin) : NULL;
    return followed && followed->log_tail;
}

static bool has_changed(File *file) {
    struct stat was = file->status;
    file->status = (struct stat){0};
    stat(file->path, &file->status);
    return file->status.st_size != was.st_size || file->status.st_ino != was.st_ino ||
           memcmp(&file->status.st_ctim, &was.st_ctim, sizeof was.st_ctim) != 0;
}

static TimeMs log_reference(const InputFiles *files, TimeMs now) {
    return time_range_is_empty(files->span) ? now : files->span.end;
}

/* Returns whether it has spans, or else OTLP's logs or metrics. */
static bool contents_read(File *file, Loader *loader) {
    g_autoptr(InputStream) stream = input_stream_open(file->path, &file->problem);
    InputBlock head;
    if (!stream || !input_stream_peek(stream, HEAD_BYTES, &head, &file->problem)) {
        return false;
    }
    bool has_spans = span_file_recognise(head) != SPANS_NONE;
    loader_read_stream(loader, g_steal_pointer(&stream), &file->problem);
    return has_spans;
}

/* An empty file cannot say what it is, unless it has rotations that can. */
static void file_read(File *file, Loader *loader, GPtrArray *logs) {
    guint track_count = collection_tracks(loader->collection)->len;
    bool has_spans = false;
    g_clear_pointer(&file->lines, input_stream_free);
    g_clear_error(&file->problem);
    if (g_str_equal(file->path, "-") || (file->status.st_mode && !S_ISREG(file->status.st_mode))) {
        error_set(&file->problem, ERROR_INPUT,
                  "%s is not a file that can be followed; name one that is on a disk", file->path);
    } else if (file->status.st_mode && file->status.st_size == 0) {
        g_ptr_array_add(logs, file);
    } else {
        has_spans = contents_read(file, loader);
        if (loader->logs->len > 0 && !file->problem) {
            file->lines = has_spans ? g_ptr_array_steal_index(loader->logs, 0) : NULL;
            g_ptr_array_add(logs, file);
        }
        g_ptr_array_set_size(loader->logs, 0);
    }
    file->has_metrics = has_spans || collection_tracks(loader->collection)->len > track_count;
    file->end = 0;
    g_clear_pointer(&file->tail, metrics_tail_free);
    if (file->has_metrics) {
        file->tail = metrics_tail_new(file->path, file->status.st_size);
    }
    g_clear_pointer(&file->changes, g_array_unref);
    g_clear_pointer(&file->access_traces, g_ptr_array_unref);
    file->changes = loader->changes;
    file->access_traces = loader->access_traces;
    loader->changes = changes_new();
    loader->access_traces = g_ptr_array_new_with_free_func((GDestroyNotify)accesses_free);
}

/* The finest step of any reading, at the times of the first series that keeps to it. */
static void grid_refine(EpochGrid *grid, const GPtrArray *tracks) {
    g_autoptr(SampleTimes) sample_times = sample_times_new(tracks);
    TimeMs step = sample_times_step(sample_times);
    if (step == 0 || (grid->step_ms && 4 * step > 3 * grid->step_ms)) {
        return;
    }
    *grid = (EpochGrid){step, 0};
    g_autoptr(GArray) buffer = g_array_new(false, false, sizeof(Sample));
    for (guint i = 0; i < tracks->len; i++) {
        if (sample_times_cadence(sample_times, i).step_ms == step) {
            grid->phase_ms = track_gather(tracks->pdata[i], buffer, NULL).samples->time % step;
            return;
        }
    }
}

/* Takes the loader's collection. */
static void samples_keep(InputFiles *files, Loader *loader, TrackMode mode) {
    TimeRange span = collection_span(loader->collection);
    if (time_range_is_empty(span)) {
        return;
    }
    g_autoptr(Notices) renames = notices_new(NULL, NULL);
    GPtrArray *tracks = collection_link(loader->collection, &files->options->read, renames);
    for (size_t i = 0; i < notices_warning_count(renames); i++) {
        notices_warn(loader->notices, "%s", notices_warning(renames, i));
        files->reads_together = true;
    }
    if (mode == TRACKS_REPLACE) {
        grid_refine(&files->grid, tracks);
    }
    files->span = time_range_hull(files->span, span);
    g_array_append_val(files->batches,
                       ((Batch){g_steal_pointer(&loader->collection), tracks, mode}));
}

/* False if the file has to be read whole. A few rows may leave open what all of them settle, such
 * as which of 02/03 is the month; then their times do not go on from the rows before. */
static bool tail_follow(InputFiles *files, File *file) {
    bool is_whole = false;
    g_autoptr(GString) text =
        file->tail && !files->reads_together ? metrics_tail_read(file->tail, &is_whole) : NULL;
    InputStream *stream =
        text ? input_stream_from_bytes(file->path, text->str, text->len, NULL) : NULL;
    g_auto(Loader) loader = loader_make(files->options, NULL);
    if (!stream || !loader_read_stream(&loader, stream, NULL)) {
        return false;
    }
    TimeMs end = collection_span(loader.collection).end;
    TimeMs known = file->end ? file->end : files->span.end;
    TimeMs step = files->grid.step_ms;
    bool goes_on =
        !file->problem && step && end >= file->end && ABS(end - known) <= MAX(DAY_MS, 2 * step);
    if (end == 0 || !(is_whole || goes_on)) {
        return false;
    }
    g_clear_error(&file->problem);
    file->end = end;
    samples_keep(files, &loader, is_whole ? TRACKS_REPLACE : TRACKS_CONTINUE);
    return true;
}

static void metrics_forget(const InputFiles *files) {
    EACH_FILE(files) {
        File *file = g_tree_node_value(node);
        if (file->has_metrics) {
            g_clear_pointer(&file->tail, metrics_tail_free);
            file->status.st_size = -1;
        }
    }
}

void input_files_rewind(InputFiles *files) {
    g_array_set_size(files->batches, 0);
    metrics_forget(files);
}

void input_files_append(InputFiles *files, Registry *registry) {
    for (guint i = 0; i < files->batches->len; i++) {
        const Batch *batch = &g_array_index(files->batches, Batch, i);
        appender_add_tracks(registry, batch->tracks, batch->mode);
    }
    g_array_set_size(files->batches, 0);
}

static bool metrics_have_changed(const InputFiles *files) {
    bool changed = false;
    EACH_FILE(files) {
        File copy = *(File *)g_tree_node_value(node);
        changed |= (copy.has_metrics || copy.status.st_size < 0) && has_changed(&copy);
    }
    return changed;
}

/* A reading that fails leaves half-made tracks, so those of the other files are read again. Its
 * fault may be only a line that is still being written. */
static void failures_undo(InputFiles *files, const GPtrArray *read, Loader *loader) {
    bool has_failed = false;
    for (guint i = 0; i < read->len; i++) {
        has_failed |= ((const File *)read->pdata[i])->problem != NULL;
    }
    if (!has_failed) {
        return;
    }
    Notices *notices = loader->notices;
    loader_clear(loader);
    *loader = loader_make(files->options, notices);
    for (guint i = 0; i < read->len; i++) {
        File *file = read->pdata[i];
        if (file->problem) {
            tail_follow(files, file);
        } else if (!loader_read(loader, file->path, &file->problem)) {
            loader_clear(loader);
            *loader = loader_make(files->options, notices);
            metrics_forget(files);
            return;
        }
    }
}

static void spans_keep(InputFiles *files, Loader *loader) {
    TimeMs given = files->options->read.step_ms;
    g_autoptr(GError) failure = NULL;
    files->reads_together = true;
    loader->collection = loader->collection ? loader->collection : collection_new();
    trace_digest_free(files->spans);
    files->spans = span_tracks_add(
        loader, given && given != files->grid.step_ms ? (EpochGrid){given, 0} : files->grid,
        loader->collection, &failure);
    if (files->spans) {
        samples_keep(files, loader, TRACKS_REPLACE);
    } else {
        notices_warn(loader->notices, "the spans are left out: %s", failure->message);
    }
}

static void log_open(InputFiles *files, File *file, TimeMs now) {
    LogFileOptions options = {.digest = {&files->options->logs, LOG_CELLS},
                              .read = &files->options->read,
                              .reference = log_reference(files, now)};
    g_autoptr(InputStream) lines = g_steal_pointer(&file->lines);
    file->log_tail = lines ? log_tail_of_lines(file->path, lines, &options, &file->problem)
                           : log_tail_new(file->path, &options, &file->problem);
    if (file->log_tail && file->status.st_size == 0 &&
        time_range_is_empty(log_reader_span(log_tail_reader(file->log_tail)))) {
        g_clear_pointer(&file->log_tail, log_tail_free);
    }
}

static void log_poll(File *file) {
    g_clear_error(&file->problem);
    if (log_tail_poll(file->log_tail, &file->problem) &&
        log_reader_lacks_times(log_tail_reader(file->log_tail))) {
        g_clear_pointer(&file->log_tail, log_tail_free);
        error_set(&file->problem, ERROR_INPUT,
                  "%s is neither metrics nor a log with times. If it is a log, give a pattern for "
                  "it under logs in the config",
                  file->path);
    }
}

bool input_files_poll(InputFiles *files, TimeMs now, Notices *notices, GError **error) {
    files_list(files);
    if (files->reads_together && metrics_have_changed(files)) {
        metrics_forget(files);
    }
    g_auto(Loader) loader = loader_make(files->options, notices);
    g_autoptr(GPtrArray) logs = g_ptr_array_new();
    g_autoptr(GPtrArray) read = g_ptr_array_new(); /* the files of metrics, if whole */
    EACH_FILE(files) {
        File *file = g_tree_node_value(node);
        bool is_followed = file->log_tail && log_tail_follows(file->log_tail);
        if (!is_followed && !is_rotation(files, file) && has_changed(file) &&
            !tail_follow(files, file)) {
            g_clear_pointer(&file->log_tail, log_tail_free);
            file_read(file, &loader, logs);
            if (file->has_metrics) {
                g_ptr_array_add(read, file);
            }
        }
    }
    failures_undo(files, read, &loader);
    samples_keep(files, &loader, TRACKS_REPLACE);
    if (loader.spans) {
        spans_keep(files, &loader);
    }
    for (guint i = 0; i < logs->len; i++) {
        if (!is_rotation(files, logs->pdata[i])) {
            log_open(files, logs->pdata[i], now);
        }
    }
    const GError *first = NULL;
    EACH_FILE(files) {
        File *file = g_tree_node_value(node);
        if (file->log_tail) {
            log_poll(file);
        }
        first = first ? first : file->problem;
    }
    if (first) {
        g_propagate_error(error, g_error_copy(first));
    }
    return !first;
}

EpochGrid input_files_grid(const InputFiles *files) {
    return files->grid;
}

TimeRange input_files_time_range(const InputFiles *files) {
    if (!time_range_is_empty(files->span)) {
        return files->span;
    }
    g_autoptr(GPtrArray) readers = g_ptr_array_new();
    input_files_list_readers(files, readers);
    TimeRange span = {0};
    for (guint i = 0; i < readers->len; i++) {
        span = time_range_hull(span, log_reader_span(readers->pdata[i]));
    }
    return span;
}

void input_files_list_readers(const InputFiles *files, GPtrArray *readers) {
    EACH_FILE(files) {
        const File *file = g_tree_node_value(node);
        if (file->log_tail) {
            g_ptr_array_add(readers, log_tail_reader(file->log_tail));
        }
    }
}

static void accesses_excerpt(const Accesses *from, TimeRange range, GPtrArray *access_traces) {
    guint place = 0;
    while (place < access_traces->len &&
           ((Accesses *)access_traces->pdata[place])->component != from->component) {
        place++;
    }
    if (place == access_traces->len) {
        g_ptr_array_add(access_traces, accesses_new(from->component));
    }
    Accesses *to = access_traces->pdata[place];
    to->sampling = MAX(to->sampling, from->sampling);
    for (size_t at = accesses_from(from, range.start), end = accesses_from(from, range.end);
         at < end; at++) {
        accesses_add(to, g_array_index(from->accesses, Access, at), SIZE_MAX);
    }
    accesses_sort(to);
}

void input_files_add_changes(const InputFiles *files, TimeRange range, GArray *changes) {
    EACH_FILE(files) {
        const File *file = g_tree_node_value(node);
        for (guint i = 0; file->changes && i < file->changes->len; i++) {
            Change change = g_array_index(file->changes, Change, i);
            if (change.time.start < range.end) {
                changes_add(changes, change);
            }
        }
    }
}

void input_files_add_accesses(const InputFiles *files, TimeRange range, GPtrArray *access_traces) {
    EACH_FILE(files) {
        const File *file = g_tree_node_value(node);
        for (guint i = 0; file->access_traces && i < file->access_traces->len; i++) {
            accesses_excerpt(file->access_traces->pdata[i], range, access_traces);
        }
    }
}

TraceDigest *input_files_trace_digest(const InputFiles *files, TimeRange range) {
    return files->spans ? trace_digest_excerpt(files->spans, range) : NULL;
}
