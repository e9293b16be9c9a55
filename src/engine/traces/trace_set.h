/* engine/traces/trace_set.h: spans that came in any order, grouped by their trace. */
#pragma once

#include <glib.h>

#include "engine/traces/span.h"

/* Not thread-safe. */
typedef struct TraceSet TraceSet;

/* A view of one trace's spans, in the order they came. */
typedef struct {
    const Span *spans;
    const uint32_t *members; /* indexes into `spans` */
    size_t count;
    bool is_cut; /* it had more than LIMIT_TRACE_SPANS */
} TraceSpans;

TraceSet *trace_set_new(void);
void trace_set_free(TraceSet *set);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TraceSet, trace_set_free)

/* Keeps its memory for the next spans. */
void trace_set_clear(TraceSet *set);

void trace_set_add(TraceSet *set, const Span *span);
size_t trace_set_span_count(const TraceSet *set);

/* Returns how many traces there are. Call it after the last span, and before trace_set_trace. */
size_t trace_set_group(TraceSet *set);
TraceSpans trace_set_trace(const TraceSet *set, size_t index);
