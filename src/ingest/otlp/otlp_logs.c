#include "ingest/otlp/otlp_logs.h"

#include "base/json_writer.h"
#include "base/time_text.h"

enum { SEVERITIES_PER_LEVEL = 4 };

OtlpLogRecord *otlp_log_record_new(void) {
    OtlpLogRecord *record = g_new0(OtlpLogRecord, 1);
    record->attributes = otlp_attributes_new();
    return record;
}

void otlp_log_record_free(OtlpLogRecord *record) {
    if (record) {
        g_free(record->severity_text);
        g_free(record->body);
        g_ptr_array_unref(record->attributes);
        g_free(record);
    }
}

static const char *level_of(const OtlpLogRecord *record) {
    static const char *const levels[] = {"trace", "debug", "info", "warn", "error", "fatal"};
    int64_t level = (record->severity - 1) / SEVERITIES_PER_LEVEL;
    return record->severity > 0 && level < (int64_t)G_N_ELEMENTS(levels) ? levels[level]
                                                                         : record->severity_text;
}

bool otlp_log_append(GString *lines, const OtlpAttributes *resource, const OtlpLogRecord *record) {
    static const char *const services[] = {"service.name",         "k8s.deployment.name",
                                           "k8s.statefulset.name", "k8s.daemonset.name",
                                           "k8s.container.name",   NULL};
    int64_t time_ns = record->time_ns > 0 ? record->time_ns : record->observed_ns;
    if (time_ns < EARLIEST_OTLP_NS) {
        return false;
    }
    g_autofree char *time = instant_format(time_ns / MILLISECOND_NS);
    g_autofree char *trace = trace_id_format(record->trace);
    const char *members[][2] = {
        {"time", time},
        {"level", level_of(record)},
        {"service", otlp_attributes_find(resource, services)},
        {"trace_id", record->trace.high | record->trace.low ? trace : NULL},
        {"message", record->body},
    };
    const char *written[G_N_ELEMENTS(members) + 1] = {0};
    JsonWriter *writer = json_writer_new_compact();
    json_begin_object(writer, NULL);
    for (size_t i = 0, count = 0; i < G_N_ELEMENTS(members); i++) {
        if (members[i][1] && *members[i][1]) {
            json_write_string(writer, members[i][0], members[i][1]);
            written[count++] = members[i][0];
        }
    }
    for (guint i = 0; i < record->attributes->len; i += 2) {
        if (!g_strv_contains(written, record->attributes->pdata[i])) {
            json_write_string(writer, record->attributes->pdata[i],
                              record->attributes->pdata[i + 1]);
        }
    }
    json_end_object(writer);
    g_autofree char *line = json_writer_finish(writer);
    g_string_append_c(g_string_append(lines, g_strchomp(line)), '\n');
    return true;
}
