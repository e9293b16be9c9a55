/* engine/diagnosis/shard_merge.h: every shard's findings on an incident, as one situation for the
 * network. */
#pragma once

#include "engine/diagnosis/daily_cycle.h"
#include "engine/diagnosis/shard_findings.h"

typedef struct ShardMerge ShardMerge;

/* Asks the options' peers about the lead's `sensed`, which has its readings, and makes that the
 * situation of the whole instance; their rows join its table. What it pointed to must outlive the
 * merge. `objective` is the SLO's text, or NULL. */
ShardMerge *shard_merge_new(const DiagnoseOptions *options, const char *objective,
                            const EpochSet *recent, const Cycle *cycle, const EpochSet *lead_in,
                            SensorResults *sensed, GError **error);
void shard_merge_free(ShardMerge *merge);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ShardMerge, shard_merge_free)

/* For AffectedQuery's `elsewhere`. Where shards share a component, the first one's slices count. */
const GArray *shard_merge_affected(const ShardMerge *merge);

/* Once the symptoms are chosen: gives them what only their shards knew, and gives `sensed`
 * the lead's series back, to draw. Returns what the window taught all shards; the caller frees it.
 */
Ensemble *shard_merge_finish(ShardMerge *merge, Diagnosis *diagnosis);
