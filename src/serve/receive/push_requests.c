/* A sample costs two cache misses, in the index and at its series, and a third in the ring unless
 * its neighbour came just before. A request's look-ups are done ahead, so that the misses overlap.
 */
#include "serve/receive/push_requests.h"

#include <xxhash.h>

#include "base/limits.h"
#include "base/names.h"
#include "engine/logs/secrets.h"
#include "engine/series/appender.h"
#include "ingest/prometheus/schedule.h"
#include "serve/receive/pushes_private.h"
#include "serve/receive/segment_series.h"

#define FURTHEST_AHEAD_MS HOUR_MS
#define LEAST_RING_LIMIT (64 * MEBIBYTE) /* since even one series takes whole tiles */
#define SPAN_DELAY_MS (10 * SECOND_MS)   /* twice the time for which an SDK gathers a batch */
#define MOST_UNSAVED_BYTES (64 * MEBIBYTE)
enum { PREFETCH_SERIES = 8 };

/* One request, while it holds the lock. */
typedef struct {
    Pushes *pushes;
    Registry *registry;
    TimeMs now;
    size_t ring_limit;
    bool has_step;
    PushReceipt receipt;
} PushInProgress;

static PushInProgress delivery_begin(Pushes *pushes, TimeMs now) {
    Registry *registry = pushes_lock(pushes);
    return (PushInProgress){pushes, registry, now,
                            MAX(live_memory_limit(pushes->options->config), LEAST_RING_LIMIT),
                            .has_step = registry_grid(registry).step_ms > 0};
}

static PushReceipt delivery_end(PushInProgress *push) {
    Pushes *pushes = push->pushes;
    PushReceipt *receipt = &push->receipt;
    if (receipt->taken > 0) {
        pushes->fed = push->now;
        pushes->fed_monotonic = g_get_monotonic_time();
    }
    receipt->completes_epoch = pushes_advance(pushes, true);
    receipt_add(&pushes->receipts, receipt);
    for (DropReason reason = 0; reason < DROP_REASON_COUNT; reason++) {
        if (receipt->dropped[reason] > 0) {
            notices_warn(pushes->warnings, "dropped pushed data %s", drop_reason_text(reason));
        }
    }
    pushes_unlock(pushes);
    return *receipt;
}

/* Takes `info`. */
static SeriesRef series_admit(const PushInProgress *push, SeriesInfo *info,
                              CounterHint counter_hint, TimeMs time) {
    g_autoptr(SeriesInfo) taken = info;
    if (!series_match_admits(push->pushes->match, taken)) {
        return SERIES_IGNORED;
    }
    taken->input = name_intern(PUSHED_INPUT);
    SeriesRef ref = registry_resolve(push->registry, series_info_ref(taken), counter_hint);
    if (ref == SERIES_REFUSED && time > 0 && time <= push->now + FURTHEST_AHEAD_MS) {
        refusals_note(push->pushes->refusals, taken, time);
    }
    return ref;
}

/* The ring outgrows the limit only if data comes faster than it is judged, as in a long backfill.
 */
static void sample_take(PushInProgress *push, SeriesRef ref, Sample sample) {
    PushReceipt *receipt = &push->receipt;
    if (sample.time <= 0 || sample.time > push->now + FURTHEST_AHEAD_MS) {
        receipt->dropped[sample.time <= 0 ? DROP_INVALID : DROP_TOO_NEW]++;
    } else if (ring_bytes(registry_ring(push->registry)) > push->ring_limit) {
        receipt->deferrals = 1;
    } else if (sample_is_stale(sample)) {
        appender_end(push->registry, ref, sample.time);
        receipt->taken++;
    } else if (appender_add(push->registry, ref, sample)) {
        receipt->taken++;
    } else {
        receipt->dropped[DROP_TOO_OLD]++;
    }
    TimeMs step = push->has_step ? 0 : appender_suggest_step(push->registry);
    if (step) {
        pushes_start(push->pushes, step_round(step));
        push->has_step = true;
    }
}

static void samples_take(PushInProgress *push, SeriesRef ref, const Sample *samples, size_t count) {
    if (ref == SERIES_REFUSED || ref == SERIES_UNKNOWN) {
        push->receipt.dropped[ref == SERIES_REFUSED ? DROP_MEMORY_LIMIT : DROP_INVALID] += count;
    }
    for (size_t i = 0; i < count && series_ref_is_valid(ref); i++) {
        sample_take(push, ref, samples[i]);
    }
}

/* SERIES_UNKNOWN if its labels are invalid. */
static SeriesRef written_series_admit(const PushInProgress *push, const WrittenSeries *series,
                                      TimeMs time) {
    SeriesInfo *info = written_series_info(series);
    SeriesRef ref = info ? series_admit(push, info, series->counter_hint, time) : SERIES_UNKNOWN;
    if (info && series->key) {
        registry_add_alias(push->registry, series->key, ref);
    }
    return ref;
}

PushReceipt pushes_take_write(Pushes *pushes, const WriteRequest *request, TimeMs now) {
    const WrittenSeries *series = request->series;
    size_t count = request->series_count;
    g_autofree SeriesRef *refs = g_new(SeriesRef, count);
    PushInProgress push = delivery_begin(pushes, now);
    for (guint i = 0; i < request->types->len; i++) {
        const MetricType *type = &g_array_index(request->types, MetricType, i);
        registry_declare(push.registry, type->metric, type->counter_hint);
    }
    for (size_t i = 0; i < count; i++) {
        registry_prefetch_alias(push.registry, series[MIN(i + PREFETCH_SERIES, count - 1)].key);
        refs[i] =
            series[i].key ? registry_find_alias(push.registry, series[i].key) : SERIES_UNKNOWN;
    }
    const Sample *samples = request->samples;
    for (size_t i = 0; i < count && !push.receipt.deferrals; samples += series[i++].sample_count) {
        if (i + PREFETCH_SERIES < count && series_ref_is_valid(refs[i + PREFETCH_SERIES])) {
            appender_prefetch(push.registry, refs[i + PREFETCH_SERIES]);
        }
        SeriesRef ref = refs[i] == SERIES_UNKNOWN
                            ? written_series_admit(&push, &series[i], samples->time)
                            : refs[i];
        samples_take(&push, ref, samples, series[i].sample_count);
    }
    push.receipt.dropped[DROP_UNSUPPORTED] = request->unread_count;
    return delivery_end(&push);
}

static SeriesRef otlp_series_find(const PushInProgress *push, Slice name,
                                  const OtlpSample *sample) {
    uint64_t key = XXH3_64bits(name.at, slice_length(name));
    SeriesRef ref = registry_find_alias(push->registry, key);
    if (ref == SERIES_UNKNOWN) {
        SeriesInfo *info = series_info_new(name.at);
        info->unit.per_second |= sample->kind == OTLP_RATE;
        ref = series_admit(push, info,
                           sample->kind == OTLP_TOTAL ? COUNTER_HINT_COUNTER : COUNTER_HINT_GAUGE,
                           sample->sample.time);
        registry_add_alias(push->registry, key, ref);
    }
    return ref;
}

PushReceipt pushes_take_samples(Pushes *pushes, const OtlpSamples *samples, size_t invalid,
                                TimeMs now) {
    PushInProgress push = delivery_begin(pushes, now);
    push.receipt.dropped[DROP_INVALID] = invalid;
    for (guint i = 0; i < samples->samples->len && !push.receipt.deferrals; i++) {
        const OtlpSample *sample = &g_array_index(samples->samples, OtlpSample, i);
        Slice name = string_table_text(samples->names, sample->name);
        samples_take(&push, otlp_series_find(&push, name, sample), &sample->sample, 1);
    }
    return delivery_end(&push);
}

PushReceipt pushes_take_spans(Pushes *pushes, SpanBatch *batch, size_t invalid, TimeMs now) {
    PushInProgress push = delivery_begin(pushes, now);
    const Config *config = pushes->options->config;
    size_t count = batch->spans->len;
    if (count > 0 && !pushes->spans) {
        pushes_start(pushes, PUSHES_USUAL_STEP_MS);
        pushes->spans = pushed_spans_new(
            push.registry, config->serve.delay_ms ? config->serve.delay_ms : SPAN_DELAY_MS,
            live_memory_limit(config));
    }
    if (count == 0 || pushed_spans_add(pushes->spans, batch, now, pushes->warnings)) {
        push.receipt = (PushReceipt){count, .dropped[DROP_INVALID] = invalid};
    } else {
        push.receipt.deferrals = 1;
    }
    return delivery_end(&push);
}

/* They are going to a disk, so their secrets are masked now. */
static size_t lines_mask(Slice lines, bool keeps_secrets, GString *masked) {
    size_t count = 0;
    for (; !slice_is_empty(lines); count++) {
        Slice line = slice_take_until(&lines, '\n');
        while (!slice_is_empty(line)) {
            Slice piece = {line.at, line.at + MIN(slice_length(line), SECRETS_MOST_BYTES)};
            g_autofree char *hidden = keeps_secrets ? NULL : secrets_mask(piece, SECRET_MASK);
            g_string_append_len(masked, hidden ? hidden : piece.at,
                                hidden ? -1 : (gssize)slice_length(piece));
            line.at = piece.end;
        }
        g_string_append_c(masked, '\n');
    }
    return count;
}

PushReceipt pushes_take_lines(Pushes *pushes, const GString *lines, size_t invalid, TimeMs now) {
    Slice all = {lines->str, lines->str + lines->len};
    g_autoptr(GString) masked = g_string_sized_new(lines->len);
    size_t count = lines_mask(all, pushes->log_options->config->keeps_secrets, masked);
    PushInProgress push = delivery_begin(pushes, now);
    if (pushes->unsaved_lines->len > MOST_UNSAVED_BYTES) {
        push.receipt.deferrals = 1;
    } else {
        push.receipt = (PushReceipt){count, .dropped[DROP_INVALID] = invalid};
    }
    if (push.receipt.taken > 0) {
        pushes_add_lines(pushes, all, now);
        g_string_append_len(pushes->unsaved_lines, masked->str, (gssize)masked->len);
    }
    return delivery_end(&push);
}
