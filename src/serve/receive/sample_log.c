/* A segment is NUMBER.raw as it was written, NUMBER.full once compacted, and NUMBER.thin at last.
 * Each step writes a new file and renames it, so a crash leaves one or both, and the later stage
 * counts. */
#include "serve/receive/sample_log.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/array.h"
#include "base/error.h"
#include "base/limits.h"
#include "serve/receive/segment_series.h"

#define SEGMENT_MS HOUR_MS
#define SEGMENT_BYTES (1024 * MEBIBYTE)
#define THIN_STEP_MS MINUTE_MS

typedef enum { STAGE_RAW, STAGE_FULL, STAGE_THIN, STAGE_COUNT } SegmentStage;
static const char *const STAGE_NAMES[STAGE_COUNT] = {"raw", "full", "thin"};

typedef struct {
    guint64 number;
    SegmentStage stage;
    TimeMs step_ms;
    TimeRange span; /* of its epochs' starts */
    TimeMs end;     /* of those and of its lines */
    size_t bytes;
} Segment;

struct SampleLog {
    char *folder;
    int claim;          /* a descriptor of the folder */
    GArray *segments;   /* ascending */
    FILE *file;         /* of the last, while it is written; or NULL */
    GPtrArray *written; /* see segment_write_epoch */
    TimeMs begun;       /* the latest time in that file after its first write */
    GArray *unwritten;  /* int64_t: epochs */
};

static Segment *segment_at(const SampleLog *log, guint index) {
    return &g_array_index(log->segments, Segment, index);
}

static char *path_of(const SampleLog *log, guint64 number, const char *ending) {
    return g_strdup_printf("%s/%08" G_GUINT64_FORMAT ".%s", log->folder, number, ending);
}

static FILE *file_open(const SampleLog *log, const Segment *segment) {
    g_autofree char *path = path_of(log, segment->number, STAGE_NAMES[segment->stage]);
    return fopen(path, "re");
}

static void segment_remove(const SampleLog *log, const Segment *segment) {
    g_autofree char *path = path_of(log, segment->number, STAGE_NAMES[segment->stage]);
    g_unlink(path);
}

static void record_note(Segment *segment, SegmentRecordKind kind, TimeMs time) {
    if (kind == RECORD_STEP) {
        segment->step_ms = time;
    } else {
        segment->end = MAX(segment->end, time + 1);
    }
    if (kind == RECORD_EPOCH) {
        segment->span = time_range_hull(segment->span, (TimeRange){time, time + 1});
    }
}

static Segment segment_scan(const SampleLog *log, guint64 number, SegmentStage stage) {
    Segment segment = {number, .stage = stage};
    g_autoptr(FILE) file = file_open(log, &segment);
    g_autoptr(GArray) records = segment_list(file);
    for (guint i = 0; i < records->len; i++) {
        const SegmentRecord *record = &g_array_index(records, SegmentRecord, i);
        record_note(&segment, record->header.kind, record->header.time);
        segment.bytes = (size_t)record->offset + record->header.size;
    }
    return segment;
}

static int segment_compare(const void *a, const void *b) {
    const Segment *x = a;
    const Segment *y = b;
    return x->number != y->number ? (x->number > y->number) - (x->number < y->number)
                                  : (int)x->stage - (int)y->stage;
}

static void segments_find(SampleLog *log) {
    g_autoptr(GDir) listing = g_dir_open(log->folder, 0, NULL);
    for (const char *name = NULL; listing && (name = g_dir_read_name(listing));) {
        char *ending = NULL;
        guint64 number = g_ascii_strtoull(name, &ending, 10);
        for (SegmentStage stage = 0; stage < STAGE_COUNT; stage++) {
            if (*ending == '.' && g_str_equal(ending + 1, STAGE_NAMES[stage])) {
                Segment segment = segment_scan(log, number, stage);
                g_array_append_val(log->segments, segment);
            }
        }
    }
    g_array_sort(log->segments, segment_compare);
    for (guint i = log->segments->len; i-- > 1;) {
        if (segment_at(log, i - 1)->number == segment_at(log, i)->number) {
            segment_remove(log, segment_at(log, i - 1));
            g_array_remove_index(log->segments, i - 1);
        }
    }
}

SampleLog *sample_log_open(const char *folder, GError **error) {
    int claim = g_mkdir_with_parents(folder, S_IRWXU) == 0
                    ? open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC)
                    : -1;
    if (claim < 0) {
        error_set(error, ERROR_SYSTEM, "%s: %s; what is pushed is kept there, beside the store",
                  folder, g_strerror(errno));
        return NULL;
    }
    if (flock(claim, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
        error_set(error, ERROR_INPUT,
                  "another culprit receives into %s; stop it, or name another --instance", folder);
        close(claim);
        return NULL;
    }
    SampleLog *log = g_new(SampleLog, 1);
    *log = (SampleLog){g_strdup(folder), claim, g_array_new(false, false, sizeof(Segment)),
                       .written = g_ptr_array_new_with_free_func((GDestroyNotify)series_info_free),
                       .unwritten = g_array_new(false, false, sizeof(int64_t))};
    segments_find(log);
    return log;
}

static void file_finish(SampleLog *log) {
    g_clear_pointer(&log->file, fclose);
    g_ptr_array_set_size(log->written, 0);
    log->begun = 0;
}

void sample_log_free(SampleLog *log) {
    file_finish(log);
    g_array_unref(log->unwritten);
    g_ptr_array_unref(log->written);
    g_array_unref(log->segments);
    close(log->claim);
    g_free(log->folder);
    g_free(log);
}

TimeMs sample_log_step(const SampleLog *log) {
    TimeMs step = 0;
    for (guint i = 0; i < log->segments->len; i++) {
        step = segment_at(log, i)->step_ms ? segment_at(log, i)->step_ms : step;
    }
    return step;
}

TimeRange sample_log_span(const SampleLog *log, TimeRange range) {
    TimeRange span = {0};
    for (guint i = 0; i < log->segments->len; i++) {
        span = time_range_hull(span, time_range_intersection(segment_at(log, i)->span, range));
    }
    return span;
}

size_t sample_log_bytes(const SampleLog *log) {
    size_t bytes = 0;
    for (guint i = 0; i < log->segments->len; i++) {
        bytes += segment_at(log, i)->bytes;
    }
    return bytes;
}

static bool file_begin(SampleLog *log, TimeMs step_ms) {
    guint count = log->segments->len;
    Segment segment = {count ? segment_at(log, count - 1)->number + 1 : 1, STAGE_RAW,
                       .step_ms = step_ms};
    g_autofree char *path = path_of(log, segment.number, STAGE_NAMES[STAGE_RAW]);
    if (!(log->file = segment_create(path))) {
        return false;
    }
    g_array_append_val(log->segments, segment);
    return segment_append(log->file, RECORD_STEP, step_ms, NULL, 0);
}

/* Adds the epochs that changed, and drops those that the ring has forgotten. */
static EpochGrid unwritten_update(SampleLog *log, Registry *registry, GMutex *lock) {
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(lock);
    g_autoptr(GArray) all = ring_take_changes(registry_ring(registry));
    g_array_sort(g_array_append_vals(all, log->unwritten->data, log->unwritten->len),
                 int64_compare);
    g_array_set_size(log->unwritten, 0);
    for (int64_t i = 0, next = ring_floor(registry_ring(registry)); i < all->len; i++) {
        int64_t epoch = g_array_index(all, int64_t, i);
        if (epoch >= next) {
            g_array_append_val(log->unwritten, epoch);
            next = epoch + 1;
        }
    }
    return registry_grid(registry);
}

static bool records_write(SampleLog *log, Registry *registry, GMutex *lock, EpochGrid grid,
                          const GString *lines, TimeMs lines_end) {
    if (!log->file && !file_begin(log, grid.step_ms)) {
        return false;
    }
    Segment *segment = segment_at(log, log->segments->len - 1);
    for (guint i = 0; i < log->unwritten->len; i++) {
        int64_t epoch = g_array_index(log->unwritten, int64_t, i);
        if (!segment_write_epoch(log->file, log->written, registry, lock, epoch)) {
            return false;
        }
        record_note(segment, RECORD_EPOCH, grid_start(grid, epoch));
    }
    g_array_set_size(log->unwritten, 0);
    if (lines->len > 0) {
        record_note(segment, RECORD_LINES, lines_end);
        if (!segment_append(log->file, RECORD_LINES, lines_end, lines->str, lines->len)) {
            return false;
        }
    }
    segment->bytes = (size_t)ftello(log->file);
    log->begun = log->begun ? log->begun : segment->end;
    if (segment->end - log->begun >= SEGMENT_MS || segment->bytes >= SEGMENT_BYTES) {
        file_finish(log);
    }
    return true;
}

void sample_log_write(SampleLog *log, Registry *registry, GMutex *lock, const GString *lines,
                      TimeMs lines_end, Notices *notices) {
    EpochGrid grid = unwritten_update(log, registry, lock);
    if ((log->unwritten->len == 0 && lines->len == 0) ||
        records_write(log, registry, lock, grid, lines, lines_end)) {
        return;
    }
    notices_warn(notices,
                 "what is pushed would not outlast a restart, since %s cannot be written: %s",
                 log->folder, g_strerror(errno));
    guint last = log->segments->len - 1;
    if (log->file && segment_at(log, last)->bytes == 0) { /* or each try would leave a file */
        segment_remove(log, segment_at(log, last));
        g_array_set_size(log->segments, last);
    }
    file_finish(log);
}

void sample_log_read(const SampleLog *log, TimeRange range, Registry *registry, GMutex *lock,
                     Notices *notices) {
    for (guint i = 0; i < log->segments->len; i++) {
        const Segment *segment = segment_at(log, i);
        if (!time_range_overlaps(segment->span, range)) {
            continue;
        }
        g_autoptr(FILE) file = file_open(log, segment);
        g_autoptr(GArray) records = segment_list(file);
        if (!file || !segment_restore(file, records, range, registry, lock)) {
            g_autofree char *path = path_of(log, segment->number, STAGE_NAMES[segment->stage]);
            notices_warn(notices, "%s is damaged, so some of what was pushed is missing", path);
        }
    }
}

void sample_log_read_lines(const SampleLog *log, TimeMs since, LinesFunction *take, void *data) {
    g_autoptr(GString) lines = g_string_new(NULL);
    for (guint i = 0; i < log->segments->len; i++) {
        g_autoptr(FILE) file =
            segment_at(log, i)->end > since ? file_open(log, segment_at(log, i)) : NULL;
        g_autoptr(GArray) records = segment_list(file);
        for (guint r = 0; r < records->len; r++) {
            const SegmentRecord *record = &g_array_index(records, SegmentRecord, r);
            if (record->header.kind == RECORD_LINES && record->header.time >= since &&
                segment_read(file, record, lines)) {
                take(lines, data);
            }
        }
    }
}

static bool records_copy(FILE *from, const Segment *segment, SegmentStage stage, FILE *to) {
    g_autoptr(GArray) records = segment_list(from);
    g_autoptr(GHashTable) latest = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (guint i = 0; i < records->len; i++) {
        SegmentRecord *record = &g_array_index(records, SegmentRecord, i);
        if (record->header.kind == RECORD_EPOCH) {
            g_hash_table_insert(latest, &record->header.time, record);
        }
    }
    bool ok = true;
    for (guint i = 0; ok && i < records->len; i++) {
        const SegmentRecord *record = &g_array_index(records, SegmentRecord, i);
        bool stays = record->header.kind != RECORD_LINES || stage != STAGE_THIN;
        if (record->header.kind == RECORD_EPOCH) {
            stays = g_hash_table_lookup(latest, &record->header.time) == record &&
                    (stage != STAGE_THIN || record->header.time % THIN_STEP_MS < segment->step_ms);
        }
        ok = !stays || segment_copy(from, record, to);
    }
    return ok && fflush(to) == 0 && fsync(fileno(to)) == 0;
}

static void segment_shrink(const SampleLog *log, Segment *segment, SegmentStage stage,
                           Notices *notices) {
    g_autofree char *draft = g_build_filename(log->folder, "draft", NULL);
    g_autofree char *path = path_of(log, segment->number, STAGE_NAMES[stage]);
    g_autoptr(FILE) from = file_open(log, segment);
    g_autoptr(FILE) to = segment_create(draft);
    if (!to || !records_copy(from, segment, stage, to) || g_rename(draft, path) != 0) {
        notices_warn(notices, "%s cannot be compacted: %s", log->folder, g_strerror(errno));
        g_unlink(draft);
        return;
    }
    segment_remove(log, segment);
    *segment = segment_scan(log, segment->number, stage);
}

void sample_log_tidy(SampleLog *log, TimeMs window_start, TimeMs expired, size_t most_bytes,
                     Notices *notices) {
    size_t bytes = sample_log_bytes(log);
    guint kept = 0;
    bool has_shrunk = false;
    for (guint i = 0; i < log->segments->len; i++) {
        Segment segment = *segment_at(log, i);
        bool is_finished = !log->file || i + 1 < log->segments->len;
        bool is_past = is_finished && segment.end <= window_start;
        if (is_past && (segment.end <= expired || bytes > most_bytes)) {
            bytes -= segment.bytes;
            segment_remove(log, &segment);
            continue;
        }
        SegmentStage stage = is_past ? STAGE_THIN : is_finished ? STAGE_FULL : STAGE_RAW;
        if (!has_shrunk && stage > segment.stage) {
            segment_shrink(log, &segment, stage, notices);
            has_shrunk = true;
        }
        *segment_at(log, kept++) = segment;
    }
    g_array_set_size(log->segments, kept);
}
