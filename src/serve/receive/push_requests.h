/* serve/receive/push_requests.h: decoded requests, into what has been pushed. Thread-safe.
 *
 * Samples that are repeated change nothing the second time. Those that are deferred may have been
 * taken in part. What is another shard's, or ignored, counts as neither taken nor dropped. */
#pragma once

#include "engine/traces/span_batch.h"
#include "ingest/otlp/otlp_metrics.h"
#include "ingest/remote_write/write_request.h"
#include "serve/receive/pushes.h"

PushReceipt pushes_take_write(Pushes *pushes, const WriteRequest *request, TimeMs now);

/* Of OTLP. `invalid` is how many points its decoder had to leave out. The first clears the batch.
 */
PushReceipt pushes_take_spans(Pushes *pushes, SpanBatch *batch, size_t invalid, TimeMs now);
PushReceipt pushes_take_samples(Pushes *pushes, const OtlpSamples *samples, size_t invalid,
                                TimeMs now);
PushReceipt pushes_take_lines(Pushes *pushes, const GString *lines, size_t invalid, TimeMs now);
