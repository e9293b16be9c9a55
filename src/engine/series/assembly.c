/* Each series is gathered, turned into rates if it is a counter, and resampled, all in double
 * precision. Threads take whole blocks of the frame, and free the inputs behind them. */
#include "engine/series/assembly.h"

#include "base/error.h"
#include "base/limits.h"
#include "base/text.h"
#include "base/time_text.h"
#include "engine/series/conversion.h"
#include "engine/series/footprint.h"
#include "engine/series/histogram_series.h"
#include "engine/series/label_secrets.h"
#include "engine/series/sample_times.h"

enum { PARALLEL_CELLS = 1 << 20 };

typedef struct {
    Track *track;
    SeriesInfo *info; /* the track's, until the frame takes it */
    Cadence cadence;
    bool is_guessed; /* see TOTALS_GUESSED */
    Conflicts conflicts;
} Series;

typedef struct {
    Series *series;
    size_t series_count;
    Epochs epochs;
    Frame *frame;
    const char *const *objectives;
} Assembly;

static void compute_values(const Assembly *assembly, Series *series, GArray *buffer,
                           float *values) {
    Epochs epochs = assembly->epochs;
    Samples sampled = track_gather(series->track, buffer, &series->conflicts);
    track_release(series->track);
    infinite_settle(series->info, series->track->counter_hint, &sampled, assembly->objectives);
    TimeMs own_step = cadence_own_step(series->cadence, epochs.step_ms);
    TotalsVerdict totals =
        totals_recognise(series->info, series->track->counter_hint, sampled, assembly->objectives);
    series->is_guessed = totals == TOTALS_GUESSED;
    if (totals != TOTALS_NO) {
        own_step = totals_to_rates(&sampled, series->cadence, epochs.step_ms,
                                   epochs.starts[0] + epochs.step_ms);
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
    bool totals = counter_recognise(
        leader->info, leader->counter_hint ? leader->counter_hint : COUNTER_HINT_EXPECTED,
        track_gather(leader, buffer, NULL));
    CounterHint counter_hint = totals ? COUNTER_HINT_COUNTER : COUNTER_HINT_GAUGE;
    for (guint i = 0; i < bucket_count; i++) {
        assembly->series[buckets[i].series].track->counter_hint = counter_hint;
    }
    if (histogram->has_sum) {
        assembly->series[histogram->sum].track->counter_hint = counter_hint;
    }
    if (histogram->has_count) {
        assembly->series[histogram->count].track->counter_hint = counter_hint;
    }
}

static void add_read_series(Assembly *assembly) {
    size_t count = assembly->series_count;
    for (size_t i = 0; i < count; i++) {
        frame_add_series(assembly->frame, g_steal_pointer(&assembly->series[i].track->info));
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
                compute_values(assembly, &assembly->series[first + i], buffer,
                               values + i * epochs.count);
            }
            for (size_t i = 0; i < width; i++) {
                frame_write_series(assembly->frame, first + i, 0, epochs.count,
                                   values + i * epochs.count);
            }
        }
    }
}

static GPtrArray *histograms_settle(Assembly *assembly) {
    g_autoptr(GPtrArray) infos = g_ptr_array_sized_new((guint)assembly->series_count);
    for (size_t i = 0; i < assembly->series_count; i++) {
        g_ptr_array_add(infos, assembly->series[i].info);
    }
    GPtrArray *histograms = histograms_find(infos);
    g_autoptr(GArray) buffer = g_array_new(false, false, sizeof(Sample));
    for (guint i = 0; i < histograms->len; i++) {
        settle_parts(assembly, histograms->pdata[i], buffer);
    }
    return histograms;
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
    g_autoptr(LabelSecrets) secrets = label_secrets_new(options);
    for (guint i = 0; i < tracks->len && !options->keeps_secrets; i++) {
        Track *track = tracks->pdata[i];
        track->info = label_secrets_mask(secrets, track->info);
    }
}

static GArray *choose_epochs(const GArray *empty_times, const SampleTimes *sample_times,
                             ExtraTimes extra, TimeMs step_ms, TimeRange keep, GError **error) {
    g_autoptr(Timeline) timeline = timeline_new(step_ms);
    sample_times_mark(sample_times, timeline, step_ms);
    for (size_t i = 0; i < extra.range_count; i++) {
        timeline_cover(timeline, extra.ranges[i]);
    }
    for (guint i = 0; i < empty_times->len; i++) {
        TimeMs centre = g_array_index(empty_times, TimeMs, i) + step_ms / 2;
        timeline_cover(timeline, (TimeRange){centre, centre + 1});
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
    g_autoptr(SampleTimes) sample_times = sample_times_new(tracks);
    TimeMs step_ms = options->step_ms ? options->step_ms : sample_times_step(sample_times);
    if (step_ms == 0) {
        step_ms = extra.step_ms ? extra.step_ms : MINUTE_MS;
    }
    g_autoptr(GArray) starts = choose_epochs(collection_empty_times(collection), sample_times,
                                             extra, step_ms, options->keep, error);
    if (!starts) {
        return NULL;
    }
    if (!check_size(tracks, extra, starts->len, options->memory_limit, error)) {
        return NULL;
    }
    g_autofree Series *series = g_new0(Series, tracks->len);
    for (guint i = 0; i < tracks->len; i++) {
        Track *track = tracks->pdata[i];
        series[i] = (Series){track, track->info, .cadence = sample_times_cadence(sample_times, i)};
    }
    Assembly assembly = {series,
                         tracks->len,
                         {(TimeMs *)starts->data, starts->len, step_ms},
                         frame_new(step_ms),
                         options->objectives};
    for (guint i = 0; i < starts->len; i++) {
        frame_add_epoch(assembly.frame, assembly.epochs.starts[i]);
    }
    g_autoptr(GPtrArray) histograms = histograms_settle(&assembly);
    add_read_series(&assembly);
    warn_of_conflicts(&assembly, notices);
    warn_of_guesses(&assembly, notices);
    return histograms_summarise(assembly.frame, histograms, options->objectives);
}
