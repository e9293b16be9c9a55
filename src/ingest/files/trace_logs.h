/* ingest/files/trace_logs.h: for each example of a trace, a log line that bears its id. */
#pragma once

#include "base/input_stream.h"
#include "engine/traces/trace_digest.h"

/* For reading logs a second time, since the examples are known only after the first. `logs` is of
 * InputStream, not yet read; those from a pipe are left out. */
GPtrArray *trace_logs_keep(const GPtrArray *logs);

/* Gives each example the first line that tells of a failure, or else the first. */
void trace_logs_search(const GPtrArray *kept, TraceDigest *digest, bool keeps_secrets);
