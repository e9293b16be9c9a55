/* O(n log n) for n requests. */
#include "ingest/files/request_rows.h"

#include "base/array.h"
#include "base/statistics.h"

enum {
    ENOUGH_REQUESTS = 20, /* in a step, of the busiest series: one of them is the 95% quantile */
    ENOUGH_STEPS = 30,    /* for a baseline and an incident */
    IDLE_STEPS = 60,      /* without any row: a longer pause lies between two runs */
};

static const TimeMs STEPS[] = {SECOND_MS, 5 * SECOND_MS, 10 * SECOND_MS, 30 * SECOND_MS, MINUTE_MS};

static const struct {
    const char *suffix;
    double fraction;
} QUANTILES[] = {{"_p50", 0.5}, {"_p95", 0.95}, {"_p99", 0.99}};

/* By value too, so that a sum does not depend on the order of the rows. */
static int sample_compare(const void *a, const void *b) {
    const Sample *x = a;
    const Sample *y = b;
    return x->time != y->time ? int64_compare(&x->time, &y->time)
                              : (x->value > y->value) - (x->value < y->value);
}

/* The seconds that have a row, in order. */
static GArray *busy_seconds(const GArray *all) {
    GArray *seconds = g_array_new(false, false, sizeof(TimeMs));
    for (guint s = 0; s < all->len; s++) {
        GArray *samples = g_array_index(all, RequestSeries, s).track->samples;
        g_array_sort(samples, sample_compare);
        for (guint i = 0; i < samples->len; i++) {
            TimeMs second = time_floor(g_array_index(samples, Sample, i).time, SECOND_MS);
            g_array_append_vals(seconds, &second,
                                i == 0 ||
                                    second != g_array_index(seconds, TimeMs, seconds->len - 1));
        }
    }
    g_array_sort(seconds, int64_compare);
    return seconds;
}

/* TimeRange: the stretches in which requests were made. */
static GArray *runs_of(const GArray *seconds, TimeMs step_ms) {
    GArray *runs = g_array_new(false, false, sizeof(TimeRange));
    for (guint i = 0; i < seconds->len; i++) {
        TimeMs second = g_array_index(seconds, TimeMs, i);
        TimeRange *last = runs->len > 0 ? &g_array_index(runs, TimeRange, runs->len - 1) : NULL;
        if (last && second - last->end <= IDLE_STEPS * step_ms) {
            last->end = second + SECOND_MS;
        } else {
            g_array_append_vals(runs, &(TimeRange){second, second + SECOND_MS}, 1);
        }
    }
    return runs;
}

static TimeMs choose_step(const GArray *all, const GArray *seconds) {
    TimeMs busiest = 0;
    for (guint s = 0; s < all->len; s++) {
        busiest = MAX(busiest, g_array_index(all, RequestSeries, s).track->samples->len);
    }
    g_autoptr(GArray) runs = runs_of(seconds, STEPS[G_N_ELEMENTS(STEPS) - 1] / 10);
    TimeMs length = 0;
    for (guint i = 0; i < runs->len; i++) {
        length += time_range_length(g_array_index(runs, TimeRange, i));
    }
    size_t choice = 0;
    while (choice + 1 < G_N_ELEMENTS(STEPS) && busiest * STEPS[choice] < ENOUGH_REQUESTS * length &&
           length >= ENOUGH_STEPS * STEPS[choice + 1]) {
        choice++;
    }
    return STEPS[choice];
}

typedef struct {
    const GArray *runs;
    TimeMs step_ms;
    Collection *collection;
} Steps;

/* A step that a run barely touches would have a rate that is mostly chance. */
static bool add_rates(const Steps *steps, const GArray *requests, Track *track, GError **error) {
    const Sample *next = (const Sample *)requests->data;
    const Sample *end = next + requests->len;
    for (guint r = 0; r < steps->runs->len; r++) {
        TimeRange run = g_array_index(steps->runs, TimeRange, r);
        for (TimeMs start = time_floor(run.start, steps->step_ms); start < run.end;
             start += steps->step_ms) {
            TimeRange step = {start, start + steps->step_ms};
            double sum = 0;
            for (; next < end && next->time < step.end; next++) {
                sum += next->value;
            }
            TimeMs covered = time_range_length(time_range_intersection(step, run));
            if (2 * covered >= steps->step_ms &&
                !collection_add_sample(steps->collection, track,
                                       (Sample){start, sum * SECOND_MS / (double)covered}, error)) {
                return false;
            }
        }
    }
    return true;
}

static bool add_quantile_tracks(const Steps *steps, const Track *mean, Track **tracks,
                                GError **error) {
    const SeriesInfo *info = mean->info;
    for (size_t q = 0; q < G_N_ELEMENTS(QUANTILES); q++) {
        g_autofree char *metric = g_strconcat(info->metric, QUANTILES[q].suffix, NULL);
        g_autofree char *name = series_name_format(metric, info->labels, info->label_count);
        if (!(tracks[q] = collection_add_track(steps->collection, name, info->input, error))) {
            return false;
        }
        tracks[q]->counter_hint = COUNTER_HINT_GAUGE;
        tracks[q]->is_zone_assumed = mean->is_zone_assumed;
        tracks[q]->info->kind = SERIES_QUANTILE;
        tracks[q]->info->unit = info->unit;
        tracks[q]->info->means = info->means;
    }
    return true;
}

/* These are fewer than the requests, whose memory has been charged. */
static bool add_means(const Steps *steps, const GArray *requests, RequestSeries series,
                      GError **error) {
    Track *quantiles[G_N_ELEMENTS(QUANTILES)] = {0};
    if (series.reading == READING_DISTRIBUTION &&
        !add_quantile_tracks(steps, series.track, quantiles, error)) {
        return false;
    }
    const Sample *samples = (const Sample *)requests->data;
    g_autofree float *values = g_new(float, requests->len);
    for (size_t first = 0, count = 0; first < requests->len; first += count) {
        TimeMs start = time_floor(samples[first].time, steps->step_ms);
        double sum = 0;
        for (count = 0;
             first + count < requests->len && samples[first + count].time < start + steps->step_ms;
             count++) {
            sum += samples[first + count].value;
            values[count] = (float)samples[first + count].value;
        }
        track_add(series.track, start, sum / (double)count);
        for (size_t q = 0; q < G_N_ELEMENTS(QUANTILES) && quantiles[q]; q++) {
            track_add(quantiles[q], start,
                      statistics_quantile(values, count, QUANTILES[q].fraction));
        }
    }
    return true;
}

bool request_rows_summarise(const GArray *all, TimeMs step_ms, Collection *collection,
                            GError **error) {
    g_autoptr(GArray) seconds = busy_seconds(all);
    step_ms = step_ms ? MAX(step_ms, SECOND_MS) : choose_step(all, seconds);
    g_autoptr(GArray) runs = runs_of(seconds, step_ms);
    Steps steps = {runs, step_ms, collection};
    for (guint s = 0; s < all->len; s++) {
        RequestSeries series = g_array_index(all, RequestSeries, s);
        g_autoptr(GArray) requests = g_steal_pointer(&series.track->samples);
        series.track->counter_hint = COUNTER_HINT_GAUGE;
        series.track->info->unit.per_second |= series.reading == READING_RATE;
        if (!(series.reading == READING_RATE ? add_rates(&steps, requests, series.track, error)
                                             : add_means(&steps, requests, series, error))) {
            return false;
        }
    }
    return true;
}
