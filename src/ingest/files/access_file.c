#include "ingest/files/access_file.h"

#include <math.h>
#include <xxhash.h>

#include "base/error.h"
#include "base/limits.h"

#include "ingest/files/log_file.h"
#include "ingest/files/named_records.h"
#include "ingest/files/time_column.h"

enum { TIME, KEY, COMPONENT, ASIDE, FOREIGN };

static FieldNames NAMES = {
    [TIME] = " time timestamp ts datetime date ",
    [KEY] = " key cachekey page pageid blockid ",
    [COMPONENT] = " component service app cache ",
    [ASIDE] = " op operation command hit ",
    [FOREIGN] = " value message msg ",
};

static bool is_titled(const char *title, const char *word) {
    return title && g_ascii_strcasecmp(title, word) == 0;
}

/* By the header, or the first record. Other columns may well be metrics, as in "time,page,views",
 * unless it has the very names of the manual. */
static bool peek_record(const NamedRecord *record, void *data, GError **error) {
    const char *const *values = record->values;
    *(bool *)data = values[TIME] && values[KEY] && !values[FOREIGN] &&
                    (record->strangers == 0 ||
                     (is_titled(values[KEY], "key") && is_titled(values[COMPONENT], "component")));
    return error_set(error, ERROR_LIMIT, "enough");
}

bool access_file_recognise(InputStream *stream, bool *has_accesses, GError **error) {
    *has_accesses = false;
    return named_records_peek(stream, NAMES, peek_record, has_accesses, error);
}

typedef struct {
    const char *input;
    const char *component; /* of a record that names none */
    const ReadOptions *options;
    Notices *notices;
    GPtrArray *access_traces;
    TimeColumn *times;
} AccessReader;

static Accesses *trace_of(const AccessReader *reader, const NamedRecord *record, GError **error) {
    const char *named = record->values[COMPONENT];
    const char *component = named && *named ? named : reader->component;
    for (guint i = 0; i < reader->access_traces->len; i++) {
        Accesses *trace = reader->access_traces->pdata[i];
        if (g_ascii_strcasecmp(trace->component, component) == 0) {
            return trace;
        }
    }
    if (reader->access_traces->len == LIMIT_ACCESS_TRACES) {
        error_set(error, ERROR_LIMIT,
                  "%s:%zu: there are accesses of more than %zu components; check the header",
                  reader->input, record->line, LIMIT_ACCESS_TRACES);
        return NULL;
    }
    Accesses *trace = accesses_new(component);
    g_ptr_array_add(reader->access_traces, trace);
    return trace;
}

static bool record_take(const NamedRecord *record, void *data, GError **error) {
    AccessReader *reader = data;
    const char *key = record->values[KEY];
    const char *time = record->values[TIME] ? record->values[TIME] : "";
    if (record->is_header || !key || !*key) { /* as in a last line that is still being written */
        return true;
    }
    if (!reader->times) {
        reader->times =
            time_column_new(reader->input, record->titles[TIME] ? record->titles[TIME] : "", time,
                            time, reader->options, reader->notices);
    }
    Access access = {.key = XXH3_64bits(key, strlen(key))};
    Accesses *trace = trace_of(reader, record, error);
    if (!trace || !time_column_read(reader->times, time, record->line, &access.time, error)) {
        return false;
    }
    TimeRange keep = reader->options->keep;
    if (time_range_is_empty(keep) || access.time < 0 || time_range_contains(keep, access.time)) {
        accesses_add(trace, access, LIMIT_ACCESSES_KEPT);
    }
    return true;
}

bool access_file_read(InputStream *stream, const ReadOptions *options, GPtrArray *access_traces,
                      Notices *notices, GError **error) {
    g_autofree char *component = log_file_component(input_stream_name(stream));
    AccessReader reader = {
        input_stream_name(stream), component, options, notices, access_traces, NULL};
    bool read = named_records_read(stream, NAMES, record_take, &reader, error);
    g_autoptr(TimeColumn) times = reader.times;
    if (!read || (times && !time_column_settle(times, error))) {
        return false;
    }
    for (guint i = 0; i < access_traces->len && times; i++) {
        Accesses *trace = access_traces->pdata[i];
        time_column_resolve(times, (TimeMs *)(void *)trace->accesses->data, trace->accesses->len,
                            sizeof(Access));
        accesses_sort(trace);
    }
    return true;
}

void accesses_cover(const GPtrArray *access_traces, GArray *ranges) {
    for (guint i = 0; i < access_traces->len; i++) {
        const GArray *all = ((const Accesses *)access_traces->pdata[i])->accesses;
        for (guint at = 0; at < all->len; at++) {
            TimeMs time = g_array_index(all, Access, at).time;
            if (at == 0 || time > g_array_index(all, Access, at - 1).time + MINUTE_MS) {
                g_array_append_vals(ranges, &(TimeRange){.start = time}, 1);
            }
            g_array_index(ranges, TimeRange, ranges->len - 1).end = time + 1;
        }
    }
}

void accesses_add_series(GPtrArray *access_traces, Frame *frame) {
    g_autoptr(GHashTable) keys = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < access_traces->len; i++) {
        Accesses *trace = access_traces->pdata[i];
        g_autofree char *name =
            series_name_format("cache_footprint_keys", &(Label){"component", trace->component}, 1);
        if (frame_find_series(frame, name, &trace->series)) {
            continue;
        }
        trace->series = frame_add_series(frame, series_info_new(name));
        for (size_t epoch = 0; epoch < frame_epoch_count(frame); epoch++) {
            TimeMs start = frame_epoch_start(frame, epoch);
            size_t end = accesses_from(trace, start + frame_step(frame));
            for (size_t at = accesses_from(trace, start); at < end; at++) {
                g_hash_table_add(keys,
                                 GSIZE_TO_POINTER(g_array_index(trace->accesses, Access, at).key));
            }
            uint64_t count = g_hash_table_size(keys) * trace->sampling;
            frame_set(frame, trace->series, epoch, count > 0 ? (float)count : NAN);
            g_hash_table_remove_all(keys);
        }
    }
}
