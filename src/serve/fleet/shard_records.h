/* serve/fleet/shard_records.h: the bodies of the messages between the shards of one instance. */
#pragma once

#include "engine/diagnosis/shard_findings.h"
#include "store/codec.h"

/* Of a ShardQuestion, from question_make. */
Description question_describe;

typedef struct {
    const char *shard;       /* interned */
    ShardFindings *findings; /* with neither of these two, it says that they will follow */
    char *failure_text;      /* for having none */
} ShardAnswer;

void shard_answer_clear(ShardAnswer *answer);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ShardAnswer, shard_answer_clear)

/* Decoding refuses findings that refer to what they do not hold. */
Description shard_answer_describe;

/* A segmentation notice. */
typedef struct {
    const char *shard; /* interned */
    TimeMs end;
} Notice;

Description notice_describe;
