/* Each series is gathered, turned into rates if it is a counter, and resampled, all in double
 * precision. Threads take whole blocks of the frame, and free the inputs behind them. */
#include "engine/series/assembly.h"

#include <math.h>

#include "base/error.h"
#include "base/limits.h"
#include "base/text.h"
#include "base/time_text.h"
#include "engine/series/footprint.h"
#include "engine/series/histogram.h"
#include "engine/series/label_secrets.h"
#include "engine/series/mention.h"
#include "engine/series/series_query.h"
#include "engine/series/survey.h"

enum { PARALLEL_CELLS = 1 << 20 };

static const char *const QUANTILES[] = {"0.5", "0.9", "0.95", "0.99"};

typedef struct {
    Track *track;
    SeriesInfo *info; /* the track's, until the frame takes it */
    Cadence cadence;
    bool is_hidden;  /* a bucket that no SLO reads, and so not in the frame */
    bool is_guessed; /* to be a counter by its shape alone, and an SLO reads it */
    size_t column;   /* in the frame */
    Conflicts conflicts;
} Series;

typedef struct {
    Series *series;
    size_t series_count;
    Epochs epochs;
    Frame *frame;
    const char *const *objectives;
} Assembly;

/* An SLO is about the values that its author sees if its bound is in their unit, or is nearer to
 * them, by ratio, than to their rate. `sampled` rises. */
static bool is_judged_as_written(Mention mention, Samples sampled) {
    double level = 0;
    double growth = 0;
    for (size_t i = 1; i < sampled.count; i++) {
        level += sampled.samples[i].value / (double)(sampled.count - 1);
        growth += MAX(sampled.samples[i].value - sampled.samples[i - 1].value, 0);
    }
    TimeMs length = sampled.samples[sampled.count - 1].time - sampled.samples[0].time;
    double rate = growth * SECOND_MS / (double)length;
    return mention.is_compared && !(mention.bound < sqrt(level * rate));
}

static bool is_counter(const Assembly *assembly, Series *series, Samples sampled) {
    const SeriesInfo *info = series->info;
    Tally tally = series->track->tally;
    bool by_shape = counter_recognise(info, tally, sampled);
    if (!assembly->objectives || tally != TALLY_UNKNOWN || counter_is_conventional(info) ||
        !(by_shape || counter_recognise(info, TALLY_EXPECTED, sampled))) {
        return by_shape;
    }
    Mention mention = mention_find(assembly->objectives, info);
    if (mention.is_rate) {
        return true;
    }
    by_shape &= !is_judged_as_written(mention, sampled);
    series->is_guessed = by_shape && mention.is_named;
    return by_shape;
}

/* To an SLO, infinity is past the bound. As evidence it is mostly a ratio whose divisor was 0. */
static void compute_values(const Assembly *assembly, Series *series, GArray *buffer,
                           float *values) {
    Epochs epochs = assembly->epochs;
    Samples sampled = track_gather(series->track, buffer, &series->conflicts);
    track_release(series->track);
    if (samples_have_infinite(sampled)) {
        samples_settle_infinite(&sampled,
                                series->track->tally != TALLY_COUNTER &&
                                    !counter_is_conventional(series->info) &&
                                    mention_find(assembly->objectives, series->info).is_named);
    }
    TimeMs own_step = cadence_own_step(series->cadence, epochs.step_ms);
    if (is_counter(assembly, series, sampled)) {
        own_step = counter_drop_repeats(&sampled, own_step);
        counter_to_rates(&sampled, MAX(own_step, series->cadence.step_ms),
                         epochs.count > 0 ? epochs.starts[0] + epochs.step_ms : INT64_MAX);
        series->info->kind = SERIES_COUNTER;
        series->info->unit.per_second = true;
    }
    series->info->step_ms = own_step == epochs.step_ms ? 0 : own_step;
    samples_resample(sampled, own_step, epochs, values);
}

/* A histogram's parts are all totals or all rates, and its busiest part shows which. */
static void settle_parts(Assembly *assembly, const Histogram *histogram, GArray *buffer) {
    const Bucket *buckets = (Bucket *)histogram->buckets->data;
    guint bucket_count = histogram->buckets->len;
    size_t busiest = bucket_count > 0 ? buckets[bucket_count - 1].series : histogram->count;
    const Track *leader = assembly->series[busiest].track;
    g_assert(leader);
    bool totals = counter_recognise(leader->info, leader->tally ? leader->tally : TALLY_EXPECTED,
                                    track_gather(leader, buffer, NULL));
    Tally tally = totals ? TALLY_COUNTER : TALLY_GAUGE;
    for (guint i = 0; i < bucket_count; i++) {
        Series *bucket = &assembly->series[buckets[i].series];
        bucket->track->tally = tally;
        bucket->is_hidden =
            !mention_needs_bucket(assembly->objectives, bucket->info, buckets[i].bound);
    }
    if (histogram->has_sum) {
        assembly->series[histogram->sum].track->tally = tally;
    }
    if (histogram->has_count) {
        assembly->series[histogram->count].track->tally = tally;
    }
}

static void add_plain_series(Assembly *assembly) {
    g_autofree Series **columns = g_new(Series *, assembly->series_count);
    size_t count = 0;
    for (size_t i = 0; i < assembly->series_count; i++) {
        Series *series = &assembly->series[i];
        if (!series->is_hidden) {
            series->column =
                frame_add_series(assembly->frame, g_steal_pointer(&series->track->info));
            columns[count++] = series;
        }
    }
    Epochs epochs = assembly->epochs;
    if (epochs.count == 0) {
        return;
    }
#pragma omp parallel if (count * epochs.count >= PARALLEL_CELLS)
    {
        g_autoptr(GArray) buffer = g_array_new(false, false, sizeof(Sample));
        g_autofree float *values = g_new(float, FRAME_BLOCK_SERIES *epochs.count);
#pragma omp for schedule(static)
        for (size_t first = 0; first < count; first += FRAME_BLOCK_SERIES) {
            size_t width = MIN(count - first, FRAME_BLOCK_SERIES);
            /* All are computed before any is written, so that the frame gets the freed memory. */
            for (size_t i = 0; i < width; i++) {
                compute_values(assembly, columns[first + i], buffer, values + i * epochs.count);
            }
            for (size_t i = 0; i < width; i++) {
                frame_write_series(assembly->frame, first + i, 0, epochs.count,
                                   values + i * epochs.count);
            }
        }
    }
}

/* Takes `info`. A series of that name that an input gave has the right of way. */
static void add_derived(Assembly *assembly, SeriesInfo *info, const Series *source,
                        const float *values) {
    size_t column;
    if (frame_find_series(assembly->frame, info->name, &column)) {
        series_info_free(info);
        return;
    }
    info->step_ms = source->info->step_ms;
    column = frame_add_series(assembly->frame, info);
    frame_write_series(assembly->frame, column, 0, assembly->epochs.count, values);
}

static void add_quantiles(Assembly *assembly, const Histogram *histogram, GArray *buffer) {
    const Bucket *buckets = (Bucket *)histogram->buckets->data;
    size_t length = assembly->epochs.count;
    g_autofree float *counts = g_new(float, histogram->buckets->len *length);
    for (guint i = 0; i < histogram->buckets->len; i++) {
        Series *bucket = &assembly->series[buckets[i].series];
        if (bucket->is_hidden) {
            compute_values(assembly, bucket, buffer, counts + i * length);
        } else {
            frame_read_series(assembly->frame, bucket->column, 0, length, counts + i * length);
        }
    }
    g_autofree float *values = g_new(float, length);
    for (size_t i = 0; i < G_N_ELEMENTS(QUANTILES); i++) {
        double fraction = g_ascii_strtod(QUANTILES[i], NULL);
        for (size_t epoch = 0; epoch < length; epoch++) {
            values[epoch] = (float)histogram_quantile(histogram, counts + epoch, length, fraction);
        }
        add_derived(assembly, histogram_quantile_info(histogram, QUANTILES[i]),
                    &assembly->series[buckets[0].series], values);
    }
}

static void add_mean(Assembly *assembly, const Histogram *histogram) {
    const Series *sum = &assembly->series[histogram->sum];
    const Series *count = &assembly->series[histogram->count];
    g_autofree float *values = g_new(float, assembly->epochs.count);
    for (size_t epoch = 0; epoch < assembly->epochs.count; epoch++) {
        float observations = frame_get(assembly->frame, count->column, epoch);
        values[epoch] =
            observations > 0 ? frame_get(assembly->frame, sum->column, epoch) / observations : NAN;
    }
    SeriesInfo *info = histogram_mean_info(histogram);
    info->query = query_quotient(sum->info->query, count->info->query);
    add_derived(assembly, info, count, values);
}

static void add_series(Assembly *assembly, const GPtrArray *tracks) {
    g_autoptr(GPtrArray) histograms = histograms_find(tracks);
    g_autoptr(GArray) buffer = g_array_new(false, false, sizeof(Sample));
    for (guint i = 0; i < histograms->len; i++) {
        settle_parts(assembly, histograms->pdata[i], buffer);
    }
    add_plain_series(assembly);
    for (guint i = 0; i < histograms->len; i++) {
        const Histogram *histogram = histograms->pdata[i];
        if (histogram->buckets->len > 0) {
            add_quantiles(assembly, histogram, buffer);
        }
        if (histogram->has_sum && histogram->has_count) {
            add_mean(assembly, histogram);
        }
    }
}

static void warn_of_conflicts(const Assembly *assembly, Notices *notices) {
    const Series *first = NULL;
    size_t count = 0;
    for (size_t i = 0; i < assembly->series_count; i++) {
        if (assembly->series[i].conflicts.count > 0 && count++ == 0) {
            first = &assembly->series[i];
        }
    }
    if (first) {
        g_autofree char *name = text_excerpt(first->info->name, -1);
        g_autofree char *time = instant_format(first->conflicts.first);
        notices_warn(notices,
                     "%s: \"%s\" has different values at one time, first at %s (%zu series in "
                     "all); their mean is used. If the clocks went back, give --timezone; if these "
                     "are different series, add a column that names them",
                     first->info->input, name, time, count);
    }
}

static void warn_of_guesses(const Assembly *assembly, Notices *notices) {
    for (size_t i = 0; i < assembly->series_count; i++) {
        if (assembly->series[i].is_guessed) {
            g_autofree char *name = text_excerpt(assembly->series[i].info->metric, -1);
            notices_warn(notices,
                         "%s only rises, so the SLO reads its rate per second; list it under "
                         "gauges: or counters: in the configuration to settle what it is",
                         name);
        }
    }
}

/* Every input and server comes this way. */
static void mask_secrets(const GPtrArray *tracks, const ReadOptions *options) {
    g_autoptr(LabelSecrets) secrets = label_secrets_new(options->objectives);
    for (guint i = 0; i < tracks->len && !options->keeps_secrets; i++) {
        Track *track = tracks->pdata[i];
        track->info = label_secrets_mask(secrets, track->info);
    }
}

static GArray *choose_epochs(const Survey *survey, ExtraTimes extra, TimeMs step_ms, TimeRange keep,
                             GError **error) {
    g_autoptr(Timeline) timeline = timeline_new(step_ms);
    survey_mark(survey, timeline, step_ms);
    for (size_t i = 0; i < extra.range_count; i++) {
        timeline_cover(timeline, extra.ranges[i]);
    }
    return timeline_epochs(timeline, keep, error);
}

static bool check_size(const GPtrArray *tracks, ExtraTimes extra, size_t epoch_count, size_t limit,
                       GError **error) {
    if (tracks->len > LIMIT_SERIES) {
        return error_set(error, ERROR_LIMIT,
                         "%u series are more than the limit of %zu; ignore some", tracks->len,
                         LIMIT_SERIES);
    }
    size_t bytes = extra.series_count * footprint_of_series("");
    for (guint i = 0; i < tracks->len; i++) {
        bytes += footprint_of_series(((const Track *)tracks->pdata[i])->info->name);
    }
    return footprint_check_frame(bytes, tracks->len + extra.series_count, epoch_count, limit,
                                 error);
}

Frame *assemble_frame(Collection *collection, ExtraTimes extra, const ReadOptions *options,
                      Notices *notices, GError **error) {
    g_autoptr(GPtrArray) tracks = collection_link(collection, options, notices);
    mask_secrets(tracks, options);
    g_autoptr(Survey) survey = survey_new(tracks);
    TimeMs step_ms = options->step_ms ? options->step_ms : survey_step(survey);
    if (step_ms == 0) {
        step_ms = extra.step_ms ? extra.step_ms : MINUTE_MS;
    }
    g_autoptr(GArray) starts = choose_epochs(survey, extra, step_ms, options->keep, error);
    if (!starts) {
        return NULL;
    }
    if (!check_size(tracks, extra, starts->len, options->memory_limit, error)) {
        return NULL;
    }
    g_autofree Series *series = g_new0(Series, tracks->len);
    for (guint i = 0; i < tracks->len; i++) {
        Track *track = tracks->pdata[i];
        series[i] = (Series){track, track->info, .cadence = survey_cadence(survey, i)};
    }
    Assembly assembly = {series,
                         tracks->len,
                         {(TimeMs *)starts->data, starts->len, step_ms},
                         frame_new(step_ms),
                         options->objectives};
    for (guint i = 0; i < starts->len; i++) {
        frame_add_epoch(assembly.frame, assembly.epochs.starts[i]);
    }
    add_series(&assembly, tracks);
    warn_of_conflicts(&assembly, notices);
    warn_of_guesses(&assembly, notices);
    return assembly.frame;
}
