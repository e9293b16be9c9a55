#include "engine/series/histogram_series.h"

#include <math.h>

#include "engine/series/series_query.h"
#include "engine/series/slo_mention.h"

static const char *const QUANTILES[] = {"0.5", "0.9", "0.95", "0.99"};

/* Takes `info`. A series of that name that an input gave has the right of way. */
static void derived_add(Frame *frame, SeriesInfo *info, const SeriesInfo *source,
                        const float *values) {
    size_t series = 0;
    if (frame_find_series(frame, info->name, &series)) {
        series_info_free(info);
        return;
    }
    info->step_ms = source->step_ms;
    frame_write_series(frame, frame_add_series(frame, info), 0, frame_epoch_count(frame), values);
}

static void quantiles_add(Frame *frame, const Frame *parts, const Histogram *histogram) {
    const Bucket *buckets = (Bucket *)histogram->buckets->data;
    size_t length = frame_epoch_count(parts);
    g_autofree float *counts = g_new(float, histogram->buckets->len *length);
    for (guint i = 0; i < histogram->buckets->len; i++) {
        frame_read_series(parts, buckets[i].series, 0, length, counts + i * length);
    }
    g_autofree float *values = g_new(float, length);
    for (size_t i = 0; i < G_N_ELEMENTS(QUANTILES); i++) {
        double fraction = g_ascii_strtod(QUANTILES[i], NULL);
        for (size_t epoch = 0; epoch < length; epoch++) {
            values[epoch] = (float)histogram_quantile(histogram, counts + epoch, length, fraction);
        }
        derived_add(frame, histogram_quantile_info(histogram, QUANTILES[i]),
                    frame_series(parts, buckets[0].series), values);
    }
}

static void mean_add(Frame *frame, const Frame *parts, const Histogram *histogram) {
    size_t length = frame_epoch_count(parts);
    g_autofree float *values = g_new(float, length);
    g_autofree float *counts = g_new(float, length);
    frame_read_series(parts, histogram->sum, 0, length, values);
    frame_read_series(parts, histogram->count, 0, length, counts);
    for (size_t epoch = 0; epoch < length; epoch++) {
        values[epoch] = counts[epoch] > 0 ? values[epoch] / counts[epoch] : NAN;
    }
    const SeriesInfo *count = frame_series(parts, histogram->count);
    SeriesInfo *info = histogram_mean_info(histogram);
    info->query = query_quotient(frame_series(parts, histogram->sum)->query, count->query);
    derived_add(frame, info, count, values);
}

static Frame *frame_without_buckets(const Frame *parts, const GPtrArray *histograms,
                                    const char *const *objectives) {
    g_autofree bool *is_hidden = g_new0(bool, frame_series_count(parts));
    for (guint i = 0; i < histograms->len; i++) {
        const GArray *buckets = ((const Histogram *)histograms->pdata[i])->buckets;
        for (guint b = 0; b < buckets->len; b++) {
            Bucket bucket = g_array_index(buckets, Bucket, b);
            is_hidden[bucket.series] = !slo_mention_needs_bucket(
                objectives, frame_series(parts, bucket.series), bucket.bound);
        }
    }
    g_autofree size_t *kept = g_new(size_t, frame_series_count(parts));
    size_t count = 0;
    for (size_t series = 0; series < frame_series_count(parts); series++) {
        kept[count] = series;
        count += !is_hidden[series];
    }
    Frame *frame = frame_new_like(parts);
    frame_copy_series(frame, parts, kept, count);
    return frame;
}

Frame *histograms_summarise(Frame *frame, const GPtrArray *histograms,
                            const char *const *objectives) {
    if (histograms->len == 0) {
        return frame;
    }
    g_autoptr(Frame) parts = frame;
    Frame *summary = frame_without_buckets(parts, histograms, objectives);
    for (guint i = 0; i < histograms->len; i++) {
        const Histogram *histogram = histograms->pdata[i];
        if (histogram->buckets->len > 0) {
            quantiles_add(summary, parts, histogram);
        }
        if (histogram->has_sum && histogram->has_count) {
            mean_add(summary, parts, histogram);
        }
    }
    return summary;
}
