#include "ingest/files/loader.h"

#include "base/error.h"
#include "base/time_text.h"
#include "engine/series/assembly.h"
#include "engine/system/interpretation.h"
#include "ingest/files/access_file.h"
#include "ingest/files/change_file.h"
#include "ingest/files/log_file.h"
#include "ingest/files/log_findings.h"
#include "ingest/files/log_series.h"
#include "ingest/files/openmetrics.h"
#include "ingest/files/prometheus_json.h"
#include "ingest/files/span_file.h"
#include "ingest/files/table.h"
#include "ingest/files/time_mismatch.h"
#include "ingest/files/tool_table.h"
#include "ingest/files/trace_logs.h"

enum { HEAD_BYTES = 64 * 1024 };

Loader loader_make(const LoadOptions *options, Notices *notices) {
    Collection *collection = collection_new();
    collection_limit_memory(collection, options->read.memory_limit);
    return (Loader){.options = options,
                    .notices = notices,
                    .collection = collection,
                    .blind_spots = blind_spots_new(),
                    .changes = changes_new(),
                    .access_traces = g_ptr_array_new_with_free_func((GDestroyNotify)accesses_free),
                    .logs = g_ptr_array_new_with_free_func((GDestroyNotify)input_stream_free)};
}

void loader_clear(Loader *loader) {
    collection_free(loader->collection);
    frame_free(loader->frame);
    g_ptr_array_unref(loader->logs);
    g_array_unref(loader->changes);
    g_array_unref(loader->blind_spots);
    g_ptr_array_unref(loader->access_traces);
    log_digest_free(loader->digest);
    span_spool_free(loader->spans);
    span_details_clear(&loader->span_details);
}

static bool check_is_text(const char *input, InputBlock head, GError **error) {
    size_t spaces = 0;
    size_t zeros = 0;
    for (size_t i = 0; i < head.size; i++) {
        spaces += g_ascii_isspace(head.text[i]);
        zeros += head.text[i] == '\0';
    }
    if (spaces == head.size) {
        return error_set(error, ERROR_INPUT, "%s is empty; export it again", input);
    }
    if (head.size > 4 && memcmp(head.text, "PK\3\4", 4) == 0) {
        return error_set(error, ERROR_INPUT,
                         "%s is a workbook or a zip archive; save it as CSV, or unpack it", input);
    }
    /* A log may have a few where a crash cut it. */
    return 4 * zeros < head.size ||
           error_set(error, ERROR_INPUT,
                     "%s is not text, or is UTF-16 without a byte-order mark; save it as UTF-8",
                     input);
}

/* Whatever a server warned of, its answer may lack. */
static bool read_answer(Loader *loader, InputStream *stream, GError **error) {
    g_autoptr(Notices) doubts = notices_new(NULL, NULL);
    bool ok = prometheus_json_read(stream, loader->collection, doubts, error);
    for (size_t i = 0; i < notices_warning_count(doubts); i++) {
        const char *doubt = notices_warning(doubts, i);
        notices_warn(loader->notices, "%s", doubt);
        blind_spots_add(loader->blind_spots, BLIND_PARTIAL, NULL, (TimeRange){0}, "%s", doubt);
    }
    return ok;
}

bool loader_read(Loader *loader, const char *path, GError **error) {
    InputStream *stream = input_stream_open(path, error);
    return stream && loader_read_stream(loader, stream, error);
}

bool loader_read_stream(Loader *loader, InputStream *taken, GError **error) {
    g_autoptr(InputStream) stream = taken;
    InputBlock head;
    if (!input_stream_peek(stream, HEAD_BYTES, &head, error)) {
        return false;
    }
    /* Rotation leaves an empty log beside the full ones. */
    if (head.size == 0 && loader->has_several) {
        notices_warn(loader->notices, "%s is empty, and is left out", input_stream_name(stream));
        return true;
    }
    if (!check_is_text(input_stream_name(stream), head, error)) {
        return false;
    }
    input_stream_report_to(stream, loader->notices);
    SpanFormat format = span_file_recognise(head);
    if (format != SPANS_NONE) {
        SpanFileTargets targets = {loader->options->read.keep, &loader->spans, loader->collection,
                                   loader->logs};
        return span_file_read(stream, format, targets, loader->notices, error);
    }
    if (prometheus_json_recognise(head)) {
        notices_format(loader->notices, input_stream_name(stream), "an answer of Prometheus");
        return read_answer(loader, stream, error);
    }
    if (openmetrics_recognise(head)) {
        notices_format(loader->notices, input_stream_name(stream), "OpenMetrics");
        return openmetrics_read(stream, loader->collection, error);
    }
    bool has_accesses = false;
    bool is_changes = false;
    if (!access_file_recognise(stream, &has_accesses, error) ||
        !change_file_recognise(stream, &is_changes, error) ||
        !input_stream_peek(stream, HEAD_BYTES, &head, error)) {
        return false;
    }
    const ReadOptions *options = &loader->options->read;
    if (has_accesses) {
        return access_file_read(stream, options, loader->access_traces, loader->notices, error);
    }
    if (is_changes) {
        return change_file_read(stream, options, 0, loader->changes, loader->notices, error);
    }
    char separator = 0;
    const TableFormat *tool = table_formats_recognise(options, head, &separator);
    if (tool) {
        return tool_table_read(stream, tool, separator, options, loader->collection,
                               loader->notices, error);
    }
    if (log_file_recognise(head, &loader->options->logs)) {
        g_ptr_array_add(loader->logs, g_steal_pointer(&stream));
        return true;
    }
    if (!table_formats_check(options, input_stream_name(stream), head, error)) {
        return false;
    }
    g_autoptr(TableLayout) layout = NULL;
    if (!table_layout_detect(stream, options, &layout, error)) {
        return false;
    }
    if (layout) {
        return table_read(stream, layout, options, loader->collection, loader->notices, error);
    }
    g_ptr_array_add(loader->logs, g_steal_pointer(&stream));
    return true;
}

static LogDigest *read_logs(const Loader *loader, GError **error) {
    TimeRange metrics = collection_span(loader->collection);
    LogFileOptions options = {.digest = {&loader->options->logs, LOG_CELLS},
                              .read = &loader->options->read,
                              .reference = metrics.end ? metrics.end : loader->written,
                              .needs_times = true};
    return log_files_read(loader->logs, &options, loader->notices, error);
}

/* A watcher brings its frame and its digest along, and must go on whatever its window holds. */
static bool check_inputs(const Loader *loader, GError **error) {
    const LoadOptions *options = loader->options;
    return (loader->frame || time_mismatch_check(loader->collection, loader->digest, &options->read,
                                                 loader->notices, error)) &&
           (!loader->digest ||
            log_durations_check(loader->digest, loader->frame ? NULL : options->objectives,
                                loader->notices, error));
}

/* `digest` may be NULL. */
static Frame *assemble(Loader *loader, LogDigest *digest, GError **error) {
    const ReadOptions *options = &loader->options->read;
    g_autoptr(GArray) ranges =
        digest ? log_digest_coverage(digest) : g_array_new(false, false, sizeof(TimeRange));
    accesses_cover(loader->access_traces, ranges);
    TimeMs step_ms = loader->spans ? spooled_series_cover(loader->spans, ranges) : 0;
    ExtraTimes times = {(TimeRange *)ranges->data, ranges->len,
                        digest ? MAX(step_ms, log_series_step(digest)) : step_ms,
                        digest ? digest->occurrences->len : 0};
    ReadOptions read = *options;
    read.objectives = loader->options->objectives;
    read.keeps_secrets = loader->options->logs.keeps_secrets;
    g_autoptr(Frame) frame =
        loader->frame ? g_steal_pointer(&loader->frame)
                      : assemble_frame(loader->collection, times, &read, loader->notices, error);
    if (!frame ||
        (loader->spans && !spooled_series_add(frame, loader->spans, options, &loader->span_details,
                                              loader->notices, error))) {
        return NULL;
    }
    accesses_add_series(loader->access_traces, frame);
    if (digest) {
        log_series_add(frame, digest, options->ignore);
    }
    return g_steal_pointer(&frame);
}

/* `metrics` is their span before any was left out. */
static bool check_has_data(const Frame *frame, TimeRange metrics, const char *inputs,
                           const ReadOptions *options, GError **error) {
    if (frame_epoch_count(frame) > 0 && frame_series_count(frame) > 0) {
        return true;
    }
    if (!time_range_is_empty(metrics) && metrics.end <= options->keep.start) {
        g_autofree char *start = instant_format(options->keep.start);
        g_autofree char *end = instant_format(metrics.end - 1);
        return error_set(error, ERROR_INPUT,
                         "--since leaves out all before %s, but the last sample in %s is at %s",
                         start, inputs, end);
    }
    bool filtered = !time_range_is_empty(options->keep) || (options->ignore && *options->ignore);
    return error_set(error, ERROR_INPUT, "there are no samples in %s; %s", inputs,
                     filtered ? "check --since, and the series that are ignored"
                              : "choose a time range that has data");
}

/* A profile's counter may still be a dashboard's rate under the same name, so its values decide. */
static void tracks_type(const GPtrArray *tracks, const Profiles *profiles) {
    for (guint i = 0; profiles && i < tracks->len; i++) {
        Track *track = tracks->pdata[i];
        const char *metric = track->info->metric;
        CounterHint counter_hint = profiles_rules(profiles, metric)
                                       ? profiles_plan(profiles, metric).counter_hint
                                       : COUNTER_HINT_UNKNOWN;
        if (counter_hint == COUNTER_HINT_GAUGE) {
            track->counter_hint = COUNTER_HINT_GAUGE;
        } else if (counter_hint == COUNTER_HINT_COUNTER &&
                   track->counter_hint == COUNTER_HINT_UNKNOWN) {
            track->counter_hint = COUNTER_HINT_EXPECTED;
        }
    }
}

Observations *observations_of_frame(Frame *frame, const LoadOptions *options) {
    Interpretation how = {options->profiles, options->rules, options->rule_count, options->topology,
                          options->objectives};
    return how.profiles ? observations_interpret(frame, &how)
                        : observations_new(frame, how.rules, how.rule_count, how.topology);
}

Observations *loader_finish(Loader *loader, const char *name, GError **error) {
    const LoadOptions *options = loader->options;
    g_autoptr(GPtrArray) traced_logs = loader->spans ? trace_logs_keep(loader->logs) : NULL;
    if ((loader->logs->len > 0 && !(loader->digest = read_logs(loader, error))) ||
        !check_inputs(loader, error)) {
        return NULL;
    }
    TimeRange metrics = collection_span(loader->collection);
    tracks_type(collection_tracks(loader->collection), options->profiles);
    g_autoptr(Frame) frame = assemble(loader, loader->digest, error);
    if (!frame || !check_has_data(frame, metrics, name, &options->read, error)) {
        return NULL;
    }
    Observations *observations = observations_of_frame(g_steal_pointer(&frame), options);
    observations->logs = g_steal_pointer(&loader->digest);
    span_details_attach(&loader->span_details, observations, loader->notices);
    if (traced_logs) {
        trace_logs_search(traced_logs, observations->spans, options->logs.keeps_secrets);
    }
    changes_add_all(observations->changes, loader->changes);
    gsize count = 0;
    g_autofree BlindSpot *spots = g_array_steal(loader->blind_spots, &count);
    g_array_append_vals(observations->blind_spots, spots, (guint)count);
    g_ptr_array_unref(observations->access_traces);
    observations->access_traces = g_ptr_array_ref(loader->access_traces);
    return observations;
}

Observations *observations_load(const char *const *paths, const LoadOptions *options,
                                Notices *notices, GError **error) {
    g_auto(Loader) loader = loader_make(options, notices);
    loader.has_several = paths[0] && paths[1];
    for (const char *const *path = paths; *path; path++) {
        if (!loader_read(&loader, *path, error)) {
            return NULL;
        }
    }
    return loader_finish(&loader, paths[0] && !paths[1] ? paths[0] : "the inputs", error);
}
