/* ingest/otlp/otlp_logs.h: a decoded log record, as a line of JSON that the log reader takes. */
#pragma once

#include <stdint.h>

#include "engine/traces/span.h"
#include "ingest/otlp/otlp_attributes.h"

/* Owns its members. */
typedef struct {
    int64_t time_ns;
    int64_t observed_ns;
    int64_t severity;
    char *severity_text; /* or NULL */
    char *body;          /* or NULL; a body that is a map goes among the attributes */
    TraceId trace;
    OtlpAttributes *attributes;
} OtlpLogRecord;

OtlpLogRecord *otlp_log_record_new(void);
void otlp_log_record_free(OtlpLogRecord *record);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OtlpLogRecord, otlp_log_record_free)

/* False, and nothing is appended, if it has no time. */
bool otlp_log_append(GString *lines, const OtlpAttributes *resource, const OtlpLogRecord *record);
