#include "ingest/otlp/span_sink.h"

#include "base/limits.h"
#include "ingest/otlp/otlp_metrics.h"

enum { DRAINED_ITEMS = 8192, DRAINED_BYTES = 1 << 20, WORD_DIGITS = 16 };

static void others_clear(const SpanSink *sink) {
    if (sink->log_lines) {
        g_string_truncate(sink->log_lines, 0);
    }
    if (sink->samples) {
        otlp_samples_clear(sink->samples);
    }
}

void span_sink_clear(const SpanSink *sink) {
    span_batch_clear(sink->batch);
    others_clear(sink);
}

static bool is_large(const SpanSink *sink) {
    return sink->batch->spans->len + sink->batch->resources->len >= DRAINED_ITEMS ||
           (sink->log_lines && sink->log_lines->len >= DRAINED_BYTES) ||
           (sink->samples && sink->samples->samples->len >= DRAINED_ITEMS);
}

void span_sink_relieve(const SpanSink *sink, uint32_t *resource) {
    if (!sink->drain || !is_large(sink)) {
        return;
    }
    sink->drain(sink);
    others_clear(sink);
    if (resource) {
        *resource = span_batch_restart(sink->batch, *resource);
    } else {
        span_batch_clear(sink->batch);
    }
}

void span_sink_add(const SpanSink *sink, JsonCursor *json, uint32_t resource,
                   const DecodedSpan *span) {
    if (sink->batch->spans->len + sink->batch->resources->len >= LIMIT_BATCH_SPANS) {
        json->is_past_limit = true;
        json_fail(json, "over a million spans come in one batch or before their service's name, "
                        "which is the limit; export smaller batches");
    } else if (!json->problem) {
        span_batch_add(sink->batch, resource, span);
    }
}

/* Eight digits at once. A letter has bit 6 set, and its low four bits are its value less nine. */
static bool eight_digits(const char *at, uint64_t *value) {
    const uint64_t ones = UINT64_C(0x0101010101010101);
    uint64_t word = 0;
    memcpy(&word, at, sizeof word);
    word = GUINT64_FROM_BE(word);
    uint64_t digits = (word & 15 * ones) + 9 * (word >> 6 & ones);
    /* They are valid if writing them gives the same text, but for the letters' case. */
    uint64_t letters = (digits + 6 * ones) >> 4 & ones;
    uint64_t written = digits + '0' * ones + ('a' - '0' - 10) * letters;
    bool is_valid = written == (word | letters << 5) && !(digits & 16 * ones);
    digits = (digits | digits >> 4) & UINT64_C(0x00ff00ff00ff00ff);
    digits = (digits | digits >> 8) & UINT64_C(0x0000ffff0000ffff);
    *value = *value << 32 | (uint32_t)(digits | digits >> 16);
    return is_valid;
}

static bool word_parse(Slice text, uint64_t *value) {
    bool is_valid = true;
    for (; slice_length(text) >= 8; text.at += 8) {
        is_valid &= eight_digits(text.at, value);
    }
    for (; text.at < text.end; text.at++) {
        is_valid &= g_ascii_isxdigit(*text.at);
        *value = *value << 4 | (g_ascii_xdigit_value(*text.at) & 15);
    }
    return is_valid;
}

static TraceId base64_parse(Slice text) {
    guchar bytes[2 * WORD_DIGITS];
    int state = 0;
    guint saved = 0;
    size_t count = g_base64_decode_step(text.at, slice_length(text), bytes, &state, &saved);
    TraceId id = {0};
    for (size_t i = 0; (count == 8 || count == 16) && i < count; i++) {
        id = (TraceId){id.high << 8 | id.low >> 56, id.low << 8 | bytes[i]};
    }
    return id;
}

TraceId trace_id_parse(Slice text) {
    if (slice_length(text) > 2 * (size_t)WORD_DIGITS) {
        return (TraceId){0};
    }
    if (slice_last(text) == '=') {
        return base64_parse(text);
    }
    const char *middle = slice_length(text) > WORD_DIGITS ? text.end - WORD_DIGITS : text.at;
    TraceId id = {0};
    bool is_valid = word_parse((Slice){text.at, middle}, &id.high) &&
                    word_parse((Slice){middle, text.end}, &id.low);
    return is_valid ? id : (TraceId){0};
}
