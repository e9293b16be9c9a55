/* With a document a line, each thread takes a block of lines, decodes it into a batch of its own,
 * and hands that to the spool in the file's order. One large document is read by one thread. */
#include "ingest/files/span_file.h"

#include <omp.h>

#include "base/error.h"
#include "base/limits.h"
#include "ingest/jaeger/jaeger_json.h"
#include "ingest/otlp/otlp_json.h"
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
                        "(resource(Spans|_spans)|batches)") "\\[",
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
    TimeRange keep;
    SpanSpool *spool;
    Notices *notices;
    GError *error;

    size_t accepted; /* spans */
    size_t rejected;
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
} Reading;

/* Whole lines, and what a thread made of them. */
typedef struct {
    GByteArray *text;
    size_t size;
    size_t number;
    SpanBatch *batch;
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

static void batch_spool(SpanBatch *batch, void *data) {
    Reading *reading = data;
    reading->accepted += batch->spans->len;
    reading->rejected += batch->rejected;
    if (!reading->error) {
        span_spool_add(reading->spool, batch, reading->keep, reading->notices, &reading->error);
    }
}

static void documents_read(Reading *reading) {
    g_autoptr(SpanBatch) batch = span_batch_new();
    g_auto(JsonCursor) json = json_cursor_of_stream(reading->stream);
    while (!reading->error && json_has_more(&json)) {
        FORMATS[reading->format].read(&json, &(SpanSink){batch, batch_spool, reading});
    }
    if (!reading->error &&
        json_cursor_check(&json, input_stream_name(reading->stream), &reading->error)) {
        batch_spool(batch, reading);
    }
}

/* False at the end. */
static bool block_take(Reading *reading, Block *block) {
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
    *block = (Block){block->text, lines.size, reading->taken++, .batch = block->batch};
    return true;
}

static void block_decode(Block *block, SpanFormat format) {
    span_batch_clear(block->batch);
    for (InputBlock lines = {(char *)block->text->data, block->size}; lines.size > 0;) {
        InputBlock line = input_block_take_line(&lines);
        JsonCursor json = json_cursor_of_text(line.text, line.size - 1);
        json.line = ++block->line_count;
        size_t before = block->batch->spans->len;
        bool is_blank = !json_has_more(&json);
        while (json_has_more(&json)) {
            FORMATS[format].read(&json, &(SpanSink){.batch = block->batch});
        }
        if (json.problem) {
            span_batch_truncate(block->batch, before);
            block->damage = block->damaged_lines++ == 0 ? json : block->damage;
        }
        block->sound_lines += !json.problem && !is_blank;
    }
}

static void block_spool(Reading *reading, Block *block) {
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&reading->spool_lock);
    while (reading->spooled != block->number) {
        g_cond_wait(&reading->turn, &reading->spool_lock);
    }
    batch_spool(block->batch, reading);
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

static void lines_read(Reading *reading, bool is_large) {
#pragma omp parallel num_threads(MIN(omp_get_max_threads(), MOST_THREADS)) if (is_large)
    {
        g_autoptr(GByteArray) text = g_byte_array_new();
        g_autoptr(SpanBatch) batch = span_batch_new();
        for (Block block = {.text = text, .batch = batch}; block_take(reading, &block);) {
            block_decode(&block, reading->format);
            block_spool(reading, &block);
        }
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

static bool counts_check(const Reading *reading, GError **error) {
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
    } else if (reading->accepted == 0) {
        notices_warn(reading->notices, "%s has no spans", name);
    }
    return true;
}

bool span_file_read(InputStream *stream, SpanFormat format, TimeRange keep, SpanSpool *spool,
                    Notices *notices, GError **error) {
    InputBlock head;
    if (!input_stream_peek(stream, LIMIT_SPAN_BYTES, &head, error)) {
        return false;
    }
    Reading reading = {stream, format, keep, spool, .notices = notices};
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
    if (reading.error) {
        g_propagate_error(error, reading.error);
        return false;
    }
    return counts_check(&reading, error);
}
