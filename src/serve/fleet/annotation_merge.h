/* serve/fleet/annotation_merge.h: two versions of an annotation to one that loses neither's edits.
 *
 * Its label, its fault and its note each have a version vector: per worker, the time of the last
 * edit of it that the version has seen. */
#pragma once

#include "serve/fleet/shared_record.h"

/* Makes the table and the triggers that keep those vectors, unless they are there. With `enrols`,
 * the store's annotations count as its own edits, older than any other. */
void annotation_edits_open(Store *store, bool enrols);

/* As SharedRecord.edits. The caller frees it. */
char *annotation_edits_load(Store *store, const char *id);
void annotation_edits_put(Store *store, const char *id, const char *text);

typedef struct {
    bool differs_from_own;
    bool differs_from_received;
} MergeOutcome;

/* Turns `received` into the merger of both, which is the same on every worker. Of two edits of one
 * field, neither of which saw the other, both notes are kept; the later label or fault stands, and
 * the note gains a line with the earlier. `is_later` settles what the vectors cannot. */
MergeOutcome annotation_merge(SharedRecord *received, const SharedRecord *own, bool is_later);
