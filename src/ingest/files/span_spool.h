/* ingest/files/span_spool.h: the spans of all files, set aside until the last is read. A trace's
 * spans may lie anywhere, as when each service has a file of its own; memory is bounded all the
 * same. */
#pragma once

#include "engine/traces/span_catalog.h"
#include "engine/traces/trace_set.h"

/* Not thread-safe, but for span_spool_load. Past a few mebibytes it uses a file in TMPDIR that has
 * no name, and holds only ids, times and numbers: 64 bytes a span. */
typedef struct SpanSpool SpanSpool;

SpanSpool *span_spool_new(void);
void span_spool_free(SpanSpool *spool);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SpanSpool, span_spool_free)

/* Takes the batch's spans, but for those far outside `keep` if that is not empty. */
bool span_spool_add(SpanSpool *spool, SpanBatch *batch, TimeRange keep, Notices *notices,
                    GError **error);

const SpanCatalog *span_spool_catalog(const SpanSpool *spool);

/* TimeRange, in order: when spans started, to within a minute. The caller frees it. */
GArray *span_spool_coverage(const SpanSpool *spool);

/* The spans fall into parts, each of whole traces, and small enough to load. */
size_t span_spool_part_count(const SpanSpool *spool);
/* Replaces what `set` holds. */
bool span_spool_load(const SpanSpool *spool, size_t part, TraceSet *set, GError **error);
