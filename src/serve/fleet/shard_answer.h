/* serve/fleet/shard_answer.h: a shard's answer to its lead's question, from what its service has
 * read.
 */
#pragma once

#include "serve/fleet/shard_records.h"
#include "serve/watch/service.h"

/* Whether it has read that far, or has failed to. */
bool answer_is_due(Service *service, const ShardQuestion *question);

/* ShardFindings, or an excuse. `shard` is interned; `stop` is as in HttpOptions. */
ShardAnswer answer_find(Service *service, const char *shard, const ShardQuestion *question,
                        const int *stop);
