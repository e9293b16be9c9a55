/* Each result is worked out at once, in O(terms x epochs) whatever the window. */
#include "engine/slo/functions.h"

#include <math.h>

#include "base/error.h"
#include "engine/series/histogram.h"

static const SeriesInfo *labels_new(TermPool *pool, const Grouping *grouping, const Term *term) {
    g_autofree char *labels = grouping_labels(grouping, term);
    if (!*labels) {
        return NULL;
    }
    SeriesInfo *info = series_info_new(labels);
    g_ptr_array_add(pool->memory, info);
    return info;
}

/* Like `model`, but for its values. */
static Term *column_term(TermPool *pool, const Term *model, const float *column) {
    Term term = *model;
    term.kind = TERM_AGGREGATE;
    term.left = term.right = NULL;
    term.column = column;
    return term_add(pool, term);
}

static double accumulate(Aggregate aggregate, double so_far, double value) {
    return aggregate == AGGREGATE_MIN   ? fmin(so_far, value)
           : aggregate == AGGREGATE_MAX ? fmax(so_far, value)
                                        : so_far + value;
}

/* Of the values that are not missing. */
typedef struct {
    double total;
    size_t count;
} Partial;

static Partial partial_of(double value) {
    return (Partial){value, isnan(value) ? 0U : 1U};
}

static Partial partials_join(Aggregate aggregate, Partial a, Partial b) {
    return a.count == 0   ? b
           : b.count == 0 ? a
                          : (Partial){accumulate(aggregate, a.total, b.total), a.count + b.count};
}

static float partial_result(Aggregate aggregate, Partial partial) {
    double divisor = aggregate == AGGREGATE_MEAN ? (double)partial.count : 1;
    return partial.count > 0 ? (float)(partial.total / divisor) : NAN;
}

static Term *group_aggregate(TermPool *pool, Aggregate aggregate, const GPtrArray *terms,
                             GError **error) {
    const Frame *frame = pool->observations->frame;
    size_t epoch_count = frame_epoch_count(frame);
    g_autofree Partial *partials = g_new0(Partial, epoch_count);
    const Term *first = terms->pdata[0];
    for (guint i = 0; i < terms->len; i++) {
        const Term *member = terms->pdata[i];
        if (!terms_align(pool, &first, &member, error)) {
            return NULL;
        }
        for (size_t epoch = 0; epoch < epoch_count; epoch++) {
            partials[epoch] = partials_join(aggregate, partials[epoch],
                                            partial_of(term_value(member, frame, epoch)));
        }
    }
    float *column = term_column_new(pool, error);
    for (size_t epoch = 0; column && epoch < epoch_count; epoch++) {
        column[epoch] = partial_result(aggregate, partials[epoch]);
    }
    return column ? column_term(pool, first, column) : NULL;
}

GPtrArray *terms_aggregate(TermPool *pool, Aggregate aggregate, const Grouping *grouping,
                           const GPtrArray *terms, GError **error) {
    g_autoptr(GPtrArray) groups = terms_group(terms, grouping);
    g_autoptr(GPtrArray) result = g_ptr_array_new();
    for (guint i = 0; i < groups->len; i++) {
        const GPtrArray *group = groups->pdata[i];
        Term *term = group_aggregate(pool, aggregate, group, error);
        if (!term) {
            return NULL;
        }
        term->labels = labels_new(pool, grouping, group->pdata[0]);
        g_ptr_array_add(result, term);
    }
    return g_steal_pointer(&result);
}

/* The window is an older part, for which `tails` has the result from each epoch on, and a newer
 * one. Nothing is ever subtracted, so an infinite value leaves no trace once it is past. An epoch
 * without a value of its own stays unknown. */
static void window_slide(const Frame *frame, const Term *term, Aggregate aggregate,
                         TimeMs window_ms, Partial *tails, float *column) {
    Partial newer = {0};
    for (size_t epoch = 0, first = 0, seam = 0; epoch < frame_epoch_count(frame); epoch++) {
        double value = term_value(term, frame, epoch);
        newer = partials_join(aggregate, newer, partial_of(value));
        TimeMs since = frame_epoch_start(frame, epoch) - window_ms + frame_step(frame) / 2;
        while (first < epoch && frame_epoch_start(frame, first) < since) {
            first++;
        }
        if (first >= seam) {
            Partial tail = {0};
            for (size_t i = epoch + 1; i-- > first;) {
                tail = partials_join(aggregate, partial_of(term_value(term, frame, i)), tail);
                tails[i] = tail;
            }
            seam = epoch + 1;
            newer = (Partial){0};
        }
        column[epoch] =
            isnan(value) ? NAN
                         : partial_result(aggregate, partials_join(aggregate, tails[first], newer));
    }
}

GPtrArray *terms_over_time(TermPool *pool, Aggregate aggregate, TimeMs window_ms,
                           const GPtrArray *terms, GError **error) {
    const Frame *frame = pool->observations->frame;
    g_autofree Partial *tails = g_new0(Partial, frame_epoch_count(frame));
    g_autoptr(GPtrArray) result = g_ptr_array_new();
    for (guint i = 0; i < terms->len; i++) {
        float *column = term_column_new(pool, error);
        if (!column) {
            return NULL;
        }
        window_slide(frame, terms->pdata[i], aggregate, window_ms, tails, column);
        g_ptr_array_add(result, column_term(pool, terms->pdata[i], column));
    }
    return g_steal_pointer(&result);
}

GPtrArray *terms_increase(TermPool *pool, TimeMs window_ms, const GPtrArray *rates) {
    GPtrArray *result = g_ptr_array_new();
    const Term *seconds = term_constant(pool, (double)window_ms / SECOND_MS, UNIT_NONE);
    for (guint i = 0; i < rates->len; i++) {
        Term increase = *(const Term *)rates->pdata[i];
        increase.kind = TERM_MULTIPLY;
        increase.left = rates->pdata[i];
        increase.right = seconds;
        increase.unit.per_second = false;
        g_ptr_array_add(result, term_add(pool, increase));
    }
    return result;
}

static bool buckets_find(const GPtrArray *terms, GArray *buckets, GError **error) {
    bool has_infinite = false;
    for (guint i = 0; i < terms->len; i++) {
        const SeriesInfo *labels = ((const Term *)terms->pdata[i])->labels;
        const char *bound = labels ? series_info_label(labels, "le") : NULL;
        Bucket bucket = {.series = i};
        if (bound && histogram_parse_bound(bound, &bucket.bound)) {
            g_array_append_val(buckets, bucket);
            has_infinite |= isinf(bucket.bound) != 0;
        }
    }
    g_array_sort(buckets, bucket_compare);
    return (has_infinite && buckets->len > 1) ||
           error_set(error, ERROR_INPUT,
                     "histogram_quantile needs buckets with the label le, up to +Inf; keep that "
                     "label, as in sum by (le) (rate(x_bucket[5m]))");
}

static Term *group_quantile(TermPool *pool, double fraction, const GPtrArray *terms,
                            GError **error) {
    g_autoptr(GArray) buckets = g_array_new(false, false, sizeof(Bucket));
    float *column = buckets_find(terms, buckets, error) ? term_column_new(pool, error) : NULL;
    if (!column) {
        return NULL;
    }
    const Frame *frame = pool->observations->frame;
    g_autofree float *counts = g_new(float, buckets->len);
    for (size_t epoch = 0; epoch < frame_epoch_count(frame); epoch++) {
        for (guint i = 0; i < buckets->len; i++) {
            const Term *bucket = terms->pdata[g_array_index(buckets, Bucket, i).series];
            counts[i] = (float)term_value(bucket, frame, epoch);
        }
        column[epoch] =
            (float)histogram_quantile(&(Histogram){.buckets = buckets}, counts, 1, fraction);
    }
    Term *term = column_term(pool, terms->pdata[0], column);
    const char *metric = frame_series(frame, term->series)->metric;
    const char *suffix = g_strrstr(metric, "_bucket");
    g_autofree char *family =
        g_strndup(metric, suffix ? (size_t)(suffix - metric) : strlen(metric));
    term->unit = unit_from_metric(family);
    term->rescaled = false;
    term->worse = WORSE_HIGHER;
    return term;
}

GPtrArray *terms_quantile(TermPool *pool, double fraction, const GPtrArray *buckets,
                          GError **error) {
    g_auto(Grouping) grouping = {.keys = g_ptr_array_new()};
    g_ptr_array_add(grouping.keys, "le");
    g_autoptr(GPtrArray) groups = terms_group(buckets, &grouping);
    g_autoptr(GPtrArray) result = g_ptr_array_new();
    for (guint i = 0; i < groups->len; i++) {
        Term *term = group_quantile(pool, fraction, groups->pdata[i], error);
        if (!term) {
            return NULL;
        }
        term->labels = labels_new(pool, &grouping, term);
        g_ptr_array_add(result, term);
    }
    return g_steal_pointer(&result);
}

static Term *pair_fill(TermPool *pool, TermPair pair, GError **error) {
    const Frame *frame = pool->observations->frame;
    float *column =
        terms_align(pool, &pair.left, &pair.right, error) ? term_column_new(pool, error) : NULL;
    for (size_t epoch = 0; column && epoch < frame_epoch_count(frame); epoch++) {
        double value = term_value(pair.left, frame, epoch);
        column[epoch] = (float)(isnan(value) ? term_value(pair.right, frame, epoch) : value);
    }
    return column ? column_term(pool, pair.left, column) : NULL;
}

GPtrArray *terms_or(TermPool *pool, const GPtrArray *left, const GPtrArray *right, GError **error) {
    g_autoptr(GPtrArray) all = g_ptr_array_copy((GPtrArray *)left, NULL, NULL);
    g_ptr_array_extend(all, (GPtrArray *)right, NULL, NULL);
    g_autoptr(GPtrArray) groups = terms_group(all, &(Grouping){0});
    g_autoptr(GPtrArray) result = g_ptr_array_new();
    for (guint i = 0; i < groups->len; i++) {
        const GPtrArray *group = groups->pdata[i];
        const Term *term = group->pdata[0];
        if (group->len > 1 && !(term = pair_fill(pool, (TermPair){term, group->pdata[1]}, error))) {
            return NULL;
        }
        /* Beside series with labels, vector(0) would be one more that says nothing. */
        if (!term->is_constant || result->len == 0) {
            g_ptr_array_add(result, (Term *)term);
        }
    }
    return g_steal_pointer(&result);
}
