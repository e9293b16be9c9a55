#include <math.h>

#include "base/error.h"
#include "engine/diagnosis/added_time.h"
#include "serve/mcp/tool_call.h"

enum { MOST_PARTS = 5, MOST_HOPS = 20 };

static void milliseconds_write(JsonWriter *writer, const char *key, double seconds) {
    if (!isnan(seconds)) {
        rounded_write(writer, key, seconds * SECOND_MS);
    }
}

static void parts_write(JsonWriter *writer, const GArray *parts) {
    json_begin_array(writer, "added_time");
    for (guint i = 0; i < MIN(parts->len, MOST_PARTS); i++) {
        const TimePart *part = &g_array_index(parts, TimePart, i);
        json_begin_object(writer, NULL);
        json_write_string(writer, "kind", wait_kind_name(part->kind));
        text_write(writer, "caller", part->caller);
        text_write(writer, "callee", part->callee);
        text_write(writer, "operation", part->operation);
        milliseconds_write(writer, "baseline_ms", part->baseline);
        milliseconds_write(writer, "incident_ms", part->incident);
        json_end_object(writer);
    }
    json_end_array(writer);
}

/* Those that failed, and then the longest. A slow hop's callers are slower, so they come too. */
static bool is_shown(const GArray *hops, guint index) {
    const ShownHop *own = &g_array_index(hops, ShownHop, index);
    size_t ahead = 0;
    for (guint i = 0; i < hops->len; i++) {
        const ShownHop *hop = &g_array_index(hops, ShownHop, i);
        ahead += hop->failed != own->failed     ? hop->failed
                 : hop->seconds != own->seconds ? hop->seconds > own->seconds
                                                : i < index;
    }
    return ahead < MOST_HOPS;
}

static void trace_write(JsonWriter *writer, const char *key, const ShownTrace *trace) {
    if (!trace->id) {
        return;
    }
    json_begin_object(writer, key);
    text_write(writer, "id", trace->id);
    time_write(writer, "time", trace->time);
    text_write(writer, "url", trace->url);
    text_write(writer, "untrusted_log_line", trace->log_line);
    json_begin_array(writer, "spans");
    for (guint i = 0, shown = 0; i < trace->hops->len && shown < MOST_HOPS; i++) {
        const ShownHop *hop = &g_array_index(trace->hops, ShownHop, i);
        if (is_shown(trace->hops, i)) {
            shown++;
            json_begin_object(writer, NULL);
            json_write_integer(writer, "depth", hop->depth);
            text_write(writer, "component", hop->component);
            text_write(writer, "operation", hop->operation);
            milliseconds_write(writer, "ms", hop->seconds);
            milliseconds_write(writer, "server_ms", hop->served_seconds);
            json_write_bool(writer, "failed", hop->failed);
            json_end_object(writer);
        }
    }
    json_end_array(writer);
    omitted_write(writer, "more_spans", trace->hops->len + trace->left_out,
                  MIN(trace->hops->len, MOST_HOPS));
    json_end_object(writer);
}

bool example_traces_tool(const ToolCall *call, GError **error) {
    g_autoptr(Diagnosis) diagnosis = call_incident(call, NULL, error);
    if (!diagnosis) {
        return false;
    }
    const AddedTime *added = diagnosis->added_time;
    if (!added) {
        return error_set(error, ERROR_INPUT,
                         "this incident has no traces, or none became slower or failed more");
    }
    JsonWriter *writer = call->answer;
    text_write(writer, "component", added->component);
    text_write(writer, "operation", added->operation);
    milliseconds_write(writer, "baseline_ms", added->baseline);
    milliseconds_write(writer, "incident_ms", added->incident);
    rounded_write(writer, "baseline_error_ratio", added->baseline_failures);
    rounded_write(writer, "incident_error_ratio", added->incident_failures);
    parts_write(writer, added->parts);
    trace_write(writer, "incident_trace", &added->bad);
    trace_write(writer, "baseline_trace", &added->healthy);
    return true;
}
