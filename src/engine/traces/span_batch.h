/* engine/traces/span_batch.h: the spans of one request or of one piece of a file, on their way from
 * a decoder to the catalog. Threads decode at once, each into a batch of its own. */
#pragma once

#include "engine/traces/decoded_span.h"
#include "engine/traces/string_table.h"

/* What made some spans: a process, with its attributes. */
typedef struct {
    uint32_t service; /* in `texts`, plus one; 0 if it has no name */
    uint32_t attribute_count;
    uint32_t attributes[SPAN_ATTRIBUTES]; /* in `texts`, as "key\0value" */
} BatchResource;

/* What a span has in the batch's own numbering. */
typedef struct {
    uint32_t resource;
    uint32_t first_attribute; /* in the batch's `attributes` */
    uint32_t attribute_count;
} BatchOrigin;

/* Not thread-safe. A decoder uses only the functions. */
typedef struct {
    GArray *spans;   /* Span, whose `operation` is in `texts`, as "name\0address\0peer" */
    GArray *origins; /* BatchOrigin, one per span */
    GArray *resources;
    GArray *attributes; /* uint32_t, in `texts` */
    StringTable *texts;
    StringTable *spellings;  /* operations as the spans have them: cleaning each once is enough */
    GArray *cleaned;         /* uint32_t: per spelling, its number in `texts` */
    size_t rejected;         /* spans without an id, or without times that can be true */
    size_t rejected_records; /* likewise of the log records and data points that came with them */
} SpanBatch;

SpanBatch *span_batch_new(void);
void span_batch_free(SpanBatch *batch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SpanBatch, span_batch_free)

void span_batch_clear(SpanBatch *batch);

/* Returns its number. Its attributes may come before or after its spans. */
uint32_t span_batch_add_resource(SpanBatch *batch);
/* Returns whether the key is one that describes a resource. */
bool span_batch_describe_resource(SpanBatch *batch, uint32_t resource, Slice key, Slice value);

/* Whether the label is one that such a key becomes: "pod", "version". */
bool span_label_is_placement(Slice label);

/* Copies what it needs. False if the span is rejected. */
bool span_batch_add(SpanBatch *batch, uint32_t resource, const DecodedSpan *decoded);

/* Drops all but the first `count` spans. */
void span_batch_truncate(SpanBatch *batch, size_t count);

/* Empties the batch but for one resource, and returns that one's new number. */
uint32_t span_batch_restart(SpanBatch *batch, uint32_t resource);
