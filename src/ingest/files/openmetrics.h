/* ingest/files/openmetrics.h: OpenMetrics and Prometheus text, with a timestamp on every sample. */
#pragma once

#include "base/input_stream.h"
#include "engine/series/collection.h"

/* `head` is the start of an input. */
bool openmetrics_recognise(InputBlock head);

/* One exposition, or several one after another. Timestamps may be seconds or milliseconds. */
bool openmetrics_read(InputStream *stream, Collection *collection, GError **error);
