/* engine/traces/span_tally.h: hops, added up per epoch for each operation and each of its callees.
 */
#pragma once

#include "engine/series/samples.h"
#include "engine/traces/duration_sketch.h"
#include "engine/traces/hops.h"

/* For an operation, "exclusive" is its own time and the errors that began in it. For a call, it is
 * the gap, and the errors that the callee did not report. */
typedef struct {
    DurationSketch latency;
    DurationSketch exclusive;
    uint32_t failures;
    uint32_t exclusive_failures;
    uint32_t made; /* calls by the requests that began in this epoch, queued ones too */
} SpanCell;

/* Interned. */
typedef struct {
    const char *service;
    const char *operation; /* NULL for calls whose request is missing */
    const char *callee;    /* NULL in the row of the operation's own requests */
} SpanKey;

typedef struct {
    SpanKey key;
    SpanCell **cells; /* per epoch; NULL where nothing happened */
    TimeMs last_seen;
} SpanRow;

/* Not thread-safe. Its result does not depend on the order of the hops. */
typedef struct SpanTally SpanTally;

SpanTally *span_tally_new(void);
void span_tally_free(SpanTally *tally);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SpanTally, span_tally_free)

/* Starts on new epochs, which are copied. Rows that were seen since `remembered` stay, empty. */
void span_tally_begin(SpanTally *tally, Epochs epochs, TimeMs remembered);

/* Hops outside the epochs are left out. False once the tally takes more than `memory_limit`. */
bool span_tally_add(SpanTally *tally, const Hop *hops, size_t count, size_t memory_limit);

Epochs span_tally_epochs(const SpanTally *tally);

/* From the first to the last hop of an epoch; empty if it has none. */
TimeRange span_tally_presence(const SpanTally *tally, size_t epoch);

/* SpanRow, sorted by service, callee and operation, NULL first. The caller frees the array. */
GPtrArray *span_tally_rows(const SpanTally *tally);
/* NULL if there is none. */
const SpanRow *span_tally_row(const SpanTally *tally, SpanKey key);

/* The epoch that a time counts in, or `epochs.count`. `guess` is tried first. An epoch runs up to
 * the next if that follows at once, so that jitter loses nothing. */
size_t epochs_find(Epochs epochs, TimeMs time, size_t guess);
