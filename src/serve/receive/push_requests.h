/* serve/receive/push_requests.h: decoded requests, into what has been pushed. Thread-safe.
 *
 * A request that is repeated changes nothing the second time. One that is deferred may have been
 * taken in part. What is another shard's, or ignored, counts as neither taken nor dropped. */
#pragma once

#include "ingest/remote_write/write_request.h"
#include "serve/receive/pushes.h"

PushReceipt pushes_take_write(Pushes *pushes, const WriteRequest *request, TimeMs now);
