/* ingest/remote_write/write_request.h: a WriteRequest of Prometheus' remote write 1.0.
 *
 * Labels stay as they came, with a hash: they are read only for a series that is new. */
#pragma once

#include "engine/series/counter_hint.h"
#include "engine/series/samples.h"
#include "engine/series/series_info.h"

/* A native histogram becomes the series of a classic one. */
typedef enum { WRITTEN_WHOLE, WRITTEN_COUNT, WRITTEN_SUM, WRITTEN_BUCKET } WrittenPart;

typedef struct {
    const uint8_t *message; /* its TimeSeries, up to the end of the last label */
    uint32_t size;
    uint32_t sample_count; /* of the request's, which are in order of series */
    uint64_t key;          /* a hash of its labels as they are written; 0 if they lie apart */
    WrittenPart part;
    CounterHint counter_hint; /* of a part */
    double bound;             /* of a bucket */
} WrittenSeries;

/* What metadata says of the series that have one name. */
typedef struct {
    char *metric;
    CounterHint counter_hint;
} MetricType;

/* It borrows the bytes that it was read from. */
typedef struct {
    WrittenSeries *series;
    size_t series_count;
    Sample *samples;     /* a value may be NaN */
    GArray *types;       /* MetricType */
    size_t unread_count; /* native histograms whose buckets are not exponential */
} WriteRequest;

/* Of bytes that are no longer compressed, and fewer than 4 GiB. Clear it also after a failure. */
bool write_request_read(WriteRequest *request, const char *bytes, size_t size, GError **error);
void write_request_clear(WriteRequest *request);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WriteRequest, write_request_clear)

/* NULL if it has no name, a label twice, text that is not UTF-8, or too much of it. */
SeriesInfo *written_series_info(const WrittenSeries *series);

/* Whether it is the NaN that marks the end of a series. */
bool sample_is_stale(Sample sample);
