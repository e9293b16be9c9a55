/* With a document a line, each thread takes a block of lines, decodes it into a batch of its own,
 * and hands that to the spool in the file's order. One large document is read by one thread. */
#include "ingest/files/span_file.h"

#include <omp.h>
#include <unistd.h>

#include "base/error.h"
#include "base/limits.h"
#include "ingest/files/scratch_file.h"
#include "ingest/jaeger/jaeger_json.h"
#include "ingest/otlp/otlp_json.h"
#include "ingest/otlp/otlp_metrics.h"
#include "ingest/zipkin/zipkin_json.h"

/* Reading the file and filling the spool take a third of the time, and are not shared. */
enum { MOST_THREADS = 4 };

#define KEY(name) "\"" name "\"\\s*+:\\s*+"
#define HAS(pattern) "(?=(?s:.*?)" pattern ")"

static const struct {
    const char *pattern;
    void (*read)(JsonCursor *json, const SpanSink *sink);
} FORMATS[] = {
    [SPANS_OTLP] = {"^[\\s[]*+(\\{\\s*+\\}\\s*+)*+\\{\\s*+(" KEY("(result|trace)") "\\{\\s*+)?" KEY(
                        "(resource_?(?i:spans|logs|metrics)|batches)") "\\[",
                    otlp_json_read},
    [SPANS_JAEGER] = {"^[\\s[]*+\\{\\s*+(" KEY(
                          "data") "(\\[\\s*+\\]|null)\\s*+,\\s*+\"total\"|" HAS(KEY("spans") "\\[")
                          HAS(KEY("spanID")) HAS(KEY("operationName")) ")",
                      jaeger_json_read},
    [SPANS_ZIPKIN] = {"^(?=[\\s[]*+\\{)" HAS(KEY("traceId") "\"")
                          HAS(KEY("id") "\"[[:xdigit:]]++\"")
                              HAS(KEY("(localEndpoint|binaryAnnotations)")),
                      zipkin_json_read},
};

typedef struct {
    InputStream *stream;
    SpanFormat format;
    SpanFileTargets targets;
    Notices *notices;
    GError *error;
    GHashTable *tracks; /* by name */
    int log_file;       /* -1 until there is a log record */

    size_t accepted; /* spans */
    size_t rejected;
    size_t rejected_records;
    size_t line_count;
    size_t sound_lines;
    size_t damaged_lines;
    GError *damage; /* the first */

    GMutex input_lock; /* for `stream`, `read_error` and `taken` */
    GError *read_error;
    size_t taken;      /* blocks */
    GMutex spool_lock; /* for all else */
    GCond turn;
    size_t spooled; /* blocks */
    int has_failed; /* atomic */
} SpanFileReader;

/* Whole lines, and what a thread made of them. */
typedef struct {
    GByteArray *text;
    size_t size;
    size_t number;
    SpanSink sink;
    size_t line_count;
    size_t sound_lines;
    size_t damaged_lines;
    JsonCursor damage; /* at the first damaged line, counted within the block */
} Block;

SpanFormat span_file_recognise(InputBlock head) {
    Slice start = {head.text, head.text + head.size};
    slice_take_all(&start, G_ASCII_SPACE);
    if (slice_peek(start, 0) != '{' && slice_peek(start, 0) != '[') {
        return SPANS_NONE;
    }
    g_autofree char *text = g_strndup(head.text, head.size);
    for (SpanFormat format = SPANS_OTLP; format < G_N_ELEMENTS(FORMATS); format++) {
        if (g_regex_match_simple(FORMATS[format].pattern, text, G_REGEX_RAW, 0)) {
            return format;
        }
    }
    return SPANS_NONE;
}

static bool samples_collect(SpanFileReader *reading, const OtlpSamples *samples) {
    Collection *collection = reading->targets.collection;
    for (guint i = 0; i < samples->samples->len; i++) {
        const OtlpSample *sample = &g_array_index(samples->samples, OtlpSample, i);
        const char *name = string_table_text(samples->names, sample->name).at;
        Track *track = g_hash_table_lookup(reading->tracks, name);
        if (!track) {
            track = collection_add_track(collection, name, input_stream_name(reading->stream),
                                         &reading->error);
            if (!track) {
                return false;
            }
            track->counter_hint =
                sample->kind == OTLP_TOTAL ? COUNTER_HINT_COUNTER : COUNTER_HINT_GAUGE;
            track->info->unit.per_second |= sample->kind == OTLP_RATE;
            g_hash_table_insert(reading->tracks, g_strdup(name), track);
        }
        if (!collection_add_sample(collection, track, sample->sample, &reading->error)) {
            return false;
        }
    }
    return true;
}

static void sink_drain(const SpanSink *sink) {
    SpanFileReader *reading = sink->data;
    SpanFileTargets *targets = &reading->targets;
    reading->accepted += sink->batch->spans->len;
    reading->rejected += sink->batch->rejected;
    reading->rejected_records += sink->batch->rejected_records;
    if (reading->error || !samples_collect(reading, sink->samples) ||
        (sink->log_lines->len > 0 && !scratch_file_append(&reading->log_file, sink->log_lines->str,
                                                          sink->log_lines->len, &reading->error))) {
        return;
    }
    if (sink->batch->spans->len > 0) {
        *targets->spans = *targets->spans ? *targets->spans : span_spool_new();
        span_spool_add(*targets->spans, sink->batch, targets->keep, reading->notices,
                       &reading->error);
    }
}

static SpanSink sink_make(SpanFileReader *reading) {
    return (SpanSink){span_batch_new(), g_string_new(NULL), otlp_samples_new(), .data = reading};
}

static void sink_free(SpanSink *sink) {
    span_batch_free(sink->batch);
    g_string_free(sink->log_lines, true);
    otlp_samples_free(sink->samples);
}

static void documents_read(SpanFileReader *reading) {
    SpanSink sink = sink_make(reading);
    sink.drain = sink_drain;
    g_auto(JsonCursor) json = json_cursor_of_stream(reading->stream);
    while (!reading->error && json_has_more(&json)) {
        FORMATS[reading->format].read(&json, &sink);
    }
    if (!reading->error &&
        json_cursor_check(&json, input_stream_name(reading->stream), &reading->error)) {
        sink_drain(&sink);
    }
    sink_free(&sink);
}

/* False at the end. */
static bool block_take(SpanFileReader *reading, Block *block) {
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&reading->input_lock);
    InputBlock lines;
    if (reading->read_error || g_atomic_int_get(&reading->has_failed) ||
        !input_stream_next_lines(reading->stream, &lines, &reading->read_error) ||
        lines.size == 0) {
        return false;
    }
    g_byte_array_set_size(block->text, (guint)(lines.size + INPUT_PADDING));
    memcpy(block->text->data, lines.text, lines.size);
    memset(block->text->data + lines.size, 0, INPUT_PADDING);
    *block = (Block){block->text, lines.size, reading->taken++, .sink = block->sink};
    return true;
}

static void block_decode(Block *block, SpanFormat format) {
    span_sink_clear(&block->sink);
    for (InputBlock lines = {(char *)block->text->data, block->size}; lines.size > 0;) {
        InputBlock line = input_block_take_line(&lines);
        JsonCursor json = json_cursor_of_text(line.text, line.size - 1);
        json.line = ++block->line_count;
        size_t before = block->sink.batch->spans->len;
        bool is_blank = !json_has_more(&json);
        while (json_has_more(&json)) {
            FORMATS[format].read(&json, &block->sink);
        }
        if (json.problem) {
            span_batch_truncate(block->sink.batch, before);
            block->damage = block->damaged_lines++ == 0 ? json : block->damage;
        }
        block->sound_lines += !json.problem && !is_blank;
    }
}

static void block_spool(SpanFileReader *reading, Block *block) {
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&reading->spool_lock);
    while (reading->spooled != block->number) {
        g_cond_wait(&reading->turn, &reading->spool_lock);
    }
    sink_drain(&block->sink);
    if (block->damaged_lines > 0 && !reading->damage) {
        block->damage.line += reading->line_count;
        json_cursor_check(&block->damage, input_stream_name(reading->stream), &reading->damage);
    }
    reading->line_count += block->line_count;
    reading->sound_lines += block->sound_lines;
    reading->damaged_lines += block->damaged_lines;
    reading->spooled++;
    g_atomic_int_set(&reading->has_failed, reading->error != NULL);
    g_cond_broadcast(&reading->turn);
}

static void lines_read(SpanFileReader *reading, bool is_large) {
#pragma omp parallel num_threads(MIN(omp_get_max_threads(), MOST_THREADS)) if (is_large)
    {
        g_autoptr(GByteArray) text = g_byte_array_new();
        Block block = {.text = text, .sink = sink_make(reading)};
        while (block_take(reading, &block)) {
            block_decode(&block, reading->format);
            block_spool(reading, &block);
        }
        sink_free(&block.sink);
    }
    if (!reading->error) {
        reading->error = g_steal_pointer(&reading->read_error);
    }
    if (reading->error || !reading->damage) {
        return;
    }
    if (reading->damaged_lines > reading->sound_lines) {
        reading->error = g_steal_pointer(&reading->damage);
    } else {
        notices_warn(reading->notices, "%s. %zu damaged %s left out", reading->damage->message,
                     reading->damaged_lines, reading->damaged_lines == 1 ? "line is" : "lines are");
    }
}

/* Whether the first line is a whole document, and not all that there is. */
static bool has_document_lines(InputBlock head) {
    Slice rest = {head.text, head.text + head.size};
    slice_take_all(&rest, G_ASCII_SPACE);
    Slice line = slice_take_until(&rest, '\n');
    if (slice_is_empty(rest)) {
        return false;
    }
    g_autofree char *copy = g_malloc0(slice_length(line) + INPUT_PADDING + 1);
    JsonCursor json = json_cursor_of_text(copy, slice_copy(line, copy, slice_length(line)));
    json_skip(&json);
    return !json.problem;
}

static bool counts_check(const SpanFileReader *reading, GError **error) {
    const char *name = input_stream_name(reading->stream);
    const char *unit = reading->format == SPANS_OTLP ? "nanoseconds" : "microseconds";
    if (reading->rejected > 0 && reading->accepted == 0) {
        return error_set(error, ERROR_INPUT,
                         "%s: no span has both its ids and its times; ids must be hexadecimal, and "
                         "times in %s since 1970",
                         name, unit);
    }
    if (reading->rejected > 0) {
        notices_warn(
            reading->notices,
            "%s: %zu of %zu spans are left out: they lack an id, end before they start, or "
            "have no time in %s since 1970",
            name, reading->rejected, reading->rejected + reading->accepted, unit);
    } else if (reading->accepted == 0 && reading->log_file < 0 &&
               g_hash_table_size(reading->tracks) == 0) {
        notices_warn(reading->notices, "%s has no spans", name);
    }
    if (reading->rejected_records > 0) {
        notices_warn(
            reading->notices,
            "%s: %zu log records and data points are left out: they lack a name or a time in "
            "nanoseconds since 1970, or their labels are too long",
            name, reading->rejected_records);
    }
    return true;
}

/* Logs are read last, when the metrics' times are known. */
static bool logs_hand_on(SpanFileReader *reading, GError **error) {
    if (reading->log_file < 0) {
        return true;
    }
    lseek(reading->log_file, 0, SEEK_SET);
    InputStream *log =
        input_stream_from_descriptor(input_stream_name(reading->stream), reading->log_file, error);
    reading->log_file = -1;
    if (log) {
        g_ptr_array_add(reading->targets.logs, log);
    }
    return log != NULL;
}

bool span_file_read(InputStream *stream, SpanFormat format, SpanFileTargets targets,
                    Notices *notices, GError **error) {
    InputBlock head;
    if (!input_stream_peek(stream, LIMIT_SPAN_BYTES, &head, error)) {
        return false;
    }
    g_autoptr(GHashTable) tracks = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    SpanFileReader reading = {stream, format, targets, notices, .tracks = tracks, .log_file = -1};
    g_mutex_init(&reading.input_lock);
    g_mutex_init(&reading.spool_lock);
    g_cond_init(&reading.turn);
    if (has_document_lines(head)) {
        lines_read(&reading, head.size == LIMIT_SPAN_BYTES);
    } else {
        documents_read(&reading);
    }
    g_mutex_clear(&reading.input_lock);
    g_mutex_clear(&reading.spool_lock);
    g_cond_clear(&reading.turn);
    g_clear_error(&reading.damage);
    g_clear_error(&reading.read_error);
    bool ok = !reading.error && counts_check(&reading, error) && logs_hand_on(&reading, error);
    if (reading.error) {
        g_propagate_error(error, reading.error);
    }
    if (reading.log_file >= 0) {
        close(reading.log_file);
    }
    return ok;
}
