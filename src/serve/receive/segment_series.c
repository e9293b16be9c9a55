/* A record of series is a row of StoredSeries, each followed by its name and a NUL. */
#include "serve/receive/segment_series.h"

#include <math.h>

#include "base/limits.h"
#include "base/names.h"
#include "engine/series/appender.h"

#define RECORD_BYTES (4 * MEBIBYTE)

typedef struct {
    uint32_t lane;
    uint8_t kind;
    uint8_t counter_hint;
    uint8_t dimension;
    uint8_t per_second;
    double scale;
    TimeMs step_ms;
} StoredSeries;

static GMutexLocker *locker_for(GMutex *lock) {
    return lock ? g_mutex_locker_new(lock) : NULL;
}

/* Of StoredSeries: the lanes whose info is another than `written` had, and now has. */
static GArray *changes_find(GPtrArray *written, const Registry *registry) {
    GArray *changed = g_array_new(false, false, sizeof(StoredSeries));
    g_ptr_array_set_size(written, (gint)registry_lane_count(registry));
    for (uint32_t lane = 0; lane < written->len; lane++) {
        const SeriesInfo *info = registry_info(registry, lane);
        if (info == written->pdata[lane]) {
            continue;
        }
        series_info_free(written->pdata[lane]);
        written->pdata[lane] = info ? series_info_ref(info) : NULL;
        StoredSeries stored = {.lane = lane};
        if (info) {
            stored = (StoredSeries){lane,
                                    (uint8_t)info->kind,
                                    (uint8_t)registry_counter_hint(registry, lane),
                                    (uint8_t)info->unit.dimension,
                                    info->unit.per_second,
                                    info->unit.scale,
                                    info->step_ms};
        }
        g_array_append_val(changed, stored);
    }
    return changed;
}

bool segment_write_epoch(FILE *file, GPtrArray *written, Registry *registry, GMutex *lock,
                         int64_t epoch) {
    g_autoptr(GMutexLocker) locker = locker_for(lock);
    g_autoptr(GArray) changed = changes_find(written, registry);
    g_autofree float *values = g_new(float, written->len);
    ring_read_epoch(registry_ring(registry), epoch, written->len, values);
    TimeMs start = grid_start(registry_grid(registry), epoch);
    g_clear_pointer(&locker, g_mutex_locker_free);

    g_autoptr(GString) payload = g_string_new(NULL);
    for (guint i = 0; i < changed->len; i++) {
        const StoredSeries *stored = &g_array_index(changed, StoredSeries, i);
        const SeriesInfo *info = written->pdata[stored->lane];
        g_string_append_len(payload, (const char *)stored, sizeof *stored);
        g_string_append_c(g_string_append(payload, info ? info->name : ""), '\0');
        if (payload->len >= RECORD_BYTES || i + 1 == changed->len) {
            if (!segment_append(file, RECORD_SERIES, 0, payload->str, payload->len)) {
                return false;
            }
            g_string_truncate(payload, 0);
        }
    }
    return segment_append(file, RECORD_EPOCH, start, values, written->len * sizeof *values);
}

/* A series is resolved at its first value: most of an old segment's may have none in the range. */
typedef struct {
    const char *stored; /* a StoredSeries and its name; NULL for a free lane */
    SeriesRef ref;
} Lane;

static bool lanes_define(GArray *lanes, const GString *payload) {
    StoredSeries stored;
    for (size_t at = 0; at < payload->len;
         at += sizeof stored + strlen(payload->str + at + sizeof stored) + 1) {
        if (payload->len - at <= sizeof stored) {
            return false;
        }
        memcpy(&stored, payload->str + at, sizeof stored);
        if (stored.lane >= 4 * LIMIT_SERIES || stored.kind > SERIES_QUANTILE ||
            stored.counter_hint > COUNTER_HINT_GAUGE || stored.dimension > DIMENSION_RATIO ||
            stored.step_ms < 0) {
            return false;
        }
        g_array_set_size(lanes, MAX(lanes->len, stored.lane + 1));
        const char *text = payload->str + at;
        g_array_index(lanes, Lane, stored.lane) =
            (Lane){text[sizeof stored] ? text : NULL, SERIES_UNKNOWN};
    }
    return true;
}

static SeriesRef lane_resolve(const Lane *lane, Registry *registry, const char *input) {
    StoredSeries stored;
    memcpy(&stored, lane->stored, sizeof stored);
    SeriesInfo *info = series_info_new(lane->stored + sizeof stored);
    info->kind = stored.kind;
    info->unit = (Unit){stored.dimension, stored.scale, stored.per_second != 0};
    info->step_ms = stored.step_ms;
    info->input = input;
    return appender_restore_series(registry, info, stored.counter_hint);
}

static void epoch_restore(GArray *lanes, const GString *payload, TimeMs time, Registry *registry,
                          GMutex *lock) {
    g_autoptr(GMutexLocker) locker = locker_for(lock);
    const char *input = name_intern(PUSHED_INPUT);
    int64_t epoch = grid_number(registry_grid(registry), time);
    for (size_t i = 0; i < MIN(lanes->len, payload->len / sizeof(float)); i++) {
        Lane *lane = &g_array_index(lanes, Lane, i);
        float value = 0;
        memcpy(&value, payload->str + i * sizeof value, sizeof value);
        if (lane->stored && lane->ref == SERIES_UNKNOWN && !isnan(value)) {
            lane->ref = lane_resolve(lane, registry, input);
        }
        if (lane->stored && series_ref_is_valid(lane->ref)) {
            appender_put(registry, lane->ref, epoch, value);
        }
    }
}

static void string_free(void *text) {
    g_string_free(text, true);
}

bool segment_restore(FILE *file, const GArray *records, TimeRange range, Registry *registry,
                     GMutex *lock) {
    g_autoptr(GPtrArray) definitions = g_ptr_array_new_with_free_func(string_free);
    g_autoptr(GArray) lanes = g_array_new(false, true, sizeof(Lane));
    g_autoptr(GString) payload = g_string_new(NULL);
    for (guint i = 0; i < records->len; i++) {
        const SegmentRecord *record = &g_array_index(records, SegmentRecord, i);
        if (record->header.kind == RECORD_SERIES) {
            GString *definition = g_string_new(NULL);
            g_ptr_array_add(definitions, definition);
            if (!segment_read(file, record, definition) || !lanes_define(lanes, definition)) {
                return false;
            }
        } else if (record->header.kind == RECORD_EPOCH &&
                   time_range_contains(range, record->header.time)) {
            if (!segment_read(file, record, payload)) {
                return false;
            }
            epoch_restore(lanes, payload, record->header.time, registry, lock);
        }
    }
    return true;
}
