/* engine/series/histogram.h: series that together describe a distribution, as Prometheus has them.
 */
#pragma once

#include "engine/series/series_info.h"

typedef struct {
    double bound; /* it counts the observations up to this */
    size_t series;
} Bucket;

/* By their bounds, for sorting. */
int bucket_compare(const void *a, const void *b);

/* The value of a label `le`. */
bool histogram_parse_bound(const char *text, double *bound);

/* Buckets up to +Inf, a count with a sum or other buckets, or both. Series are indexes into what
 * histograms_find was given.
 */
typedef struct {
    SeriesInfo *family; /* the name without the parts' suffixes and the label `le` */
    GArray *buckets;    /* Bucket, by bound, the last infinite; or empty */
    bool has_sum;
    bool has_count;
    size_t sum;
    size_t count;
} Histogram;

/* The histograms among an array of SeriesInfo, in order of appearance. The array owns them. */
GPtrArray *histograms_find(const GPtrArray *infos);

/* Linear within a bucket, as Prometheus' histogram_quantile: the first starts at 0, and a quantile
 * in the last is the highest finite bound. `counts` are cumulative, one per bucket, `stride` apart.
 * NaN if one is missing or there were no observations. */
double histogram_quantile(const Histogram *histogram, const float *counts, size_t stride,
                          double fraction);

/* The caller frees these. */
SeriesInfo *histogram_quantile_info(const Histogram *histogram, const char *fraction);
SeriesInfo *histogram_mean_info(const Histogram *histogram);
