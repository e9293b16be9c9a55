/* Everything here is one pass over the samples, apart from sorting those that are out of order. */
#include "engine/series/samples.h"

#include <glib.h>
#include <math.h>

#include "base/quantity.h"
#include "base/statistics.h"

/* Dashboards round to three digits, so two exports of one value can be this far apart. */
#define ROUNDING_TOLERANCE 0.01

/* A step is regular when REGULAR_SHARE of the gaps are within JITTER of it. */
#define JITTER 0.25
#define REGULAR_SHARE 0.75
enum { REGULAR_MIN_GAPS = 4 };

/* How far the median gap may be from the round step that was meant. */
#define ROUND_STEP_TOLERANCE 0.03

/* By value too, so that a mean does not depend on the order of the rows. */
static bool precedes(Sample a, Sample b) {
    return a.time != b.time ? a.time < b.time : a.value < b.value;
}

static size_t run_end(const Sample *samples, size_t first, size_t count) {
    size_t end = MIN(first + 1, count);
    while (end < count && !precedes(samples[end], samples[end - 1])) {
        end++;
    }
    return end;
}

/* Merges neighbouring runs that are in order. Two files, or two exports in one, take one pass. */
static void sort_samples(Sample *samples, size_t count) {
    g_autofree Sample *left = g_new(Sample, count);
    while (run_end(samples, 0, count) < count) {
        for (size_t first = 0, end = 0; first < count; first = end) {
            size_t right = run_end(samples, first, count);
            size_t left_count = right - first;
            end = run_end(samples, right, count);
            memcpy(left, samples + first, left_count * sizeof *left);
            for (size_t taken = 0, to = first; taken < left_count; to++) {
                bool from_right = right < end && precedes(samples[right], left[taken]);
                samples[to] = from_right ? samples[right++] : left[taken++];
            }
        }
    }
}

static bool is_increasing(Samples sampled) {
    for (size_t i = 1; i < sampled.count; i++) {
        if (sampled.samples[i].time <= sampled.samples[i - 1].time) {
            return false;
        }
    }
    return true;
}

Conflicts samples_order(Samples *sampled) {
    Conflicts conflicts = {0};
    if (is_increasing(*sampled)) {
        return conflicts;
    }
    Sample *samples = sampled->samples;
    sort_samples(samples, sampled->count);
    size_t kept = 0;
    for (size_t first = 0, end = 0; first < sampled->count; first = end) {
        Sample lowest = samples[first];
        double excess = 0;
        for (; end < sampled->count && samples[end].time == lowest.time; end++) {
            excess += samples[end].value - lowest.value;
        }
        if (samples[end - 1].value - lowest.value > ROUNDING_TOLERANCE * fabs(lowest.value) &&
            conflicts.count++ == 0) {
            conflicts.first = lowest.time;
        }
        samples[kept++] = (Sample){lowest.time, lowest.value + excess / (double)(end - first)};
    }
    sampled->count = kept;
    return conflicts;
}

/* Also after a mean with any number of others. */
static bool is_infinite(double value) {
    return fabs(value) >= SAMPLE_INFINITE / 1e6;
}

bool samples_have_infinite(Samples sampled) {
    bool found = false;
    for (size_t i = 0; i < sampled.count; i++) {
        found |= is_infinite(sampled.samples[i].value);
    }
    return found;
}

void samples_settle_infinite(Samples *sampled, bool keep) {
    size_t kept = 0;
    for (size_t i = 0; i < sampled->count; i++) {
        Sample sample = sampled->samples[i];
        if (!is_infinite(sample.value)) {
            sampled->samples[kept++] = sample;
        } else if (keep) {
            sampled->samples[kept++] =
                (Sample){sample.time, copysign(VALUE_INFINITE, sample.value)};
        }
    }
    sampled->count = kept;
}

static TimeMs round_step(double gap) {
    static const TimeMs units[] = {MINUTE_MS, 5 * SECOND_MS, SECOND_MS, 100, 10};
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++) {
        TimeMs step = llround(gap / (double)units[i]) * units[i];
        if (fabs((double)step - gap) <= ROUND_STEP_TOLERANCE * gap) {
            return step;
        }
    }
    return llround(gap);
}

Cadence samples_cadence(Samples sampled) {
    if (sampled.count < 2) {
        return (Cadence){0};
    }
    size_t count = sampled.count - 1;
    g_autofree float *gaps = g_new(float, count);
    for (size_t i = 0; i < count; i++) {
        gaps[i] = (float)(sampled.samples[i + 1].time - sampled.samples[i].time);
    }
    /* The lower of two middle gaps: their mean is a gap that may never have occurred. */
    size_t middle = (count - 1) / 2;
    double usual = statistics_quantile(gaps, count, (double)middle / (double)MAX(count - 1, 1));
    size_t near = 0;
    for (size_t i = 0; i < count; i++) {
        near += fabs(gaps[i] - usual) <= JITTER * usual;
    }
    return (Cadence){round_step(usual),
                     count >= REGULAR_MIN_GAPS && (double)near >= REGULAR_SHARE * (double)count};
}

/* What starts at `start` lasts until `next` if that is only late, and else for one step. */
static TimeMs cover_end(TimeMs start, TimeMs next, TimeMs step_ms) {
    return next < start + step_ms + step_ms / 2 ? next : start + step_ms;
}

/* The usual case, since the epochs were taken from such a series. */
static bool copy_if_aligned(Samples sampled, Epochs epochs, float *values) {
    if (sampled.count != epochs.count) {
        return false;
    }
    TimeMs differences = 0;
#pragma omp simd reduction(| : differences)
    for (size_t i = 0; i < sampled.count; i++) {
        differences |= sampled.samples[i].time ^ epochs.starts[i];
        values[i] = (float)sampled.samples[i].value;
    }
    return differences == 0;
}

void samples_resample(Samples sampled, TimeMs own_step_ms, Epochs epochs, float *values) {
    if (copy_if_aligned(sampled, epochs, values)) {
        return;
    }
    const Sample *samples = sampled.samples;
    TimeMs to_centre = sample_centre(0, own_step_ms, epochs.step_ms);
    size_t next = 0;
    for (size_t epoch = 0; epoch < epochs.count; epoch++) {
        TimeMs start = epochs.starts[epoch];
        TimeMs following = epoch + 1 < epochs.count ? epochs.starts[epoch + 1] : INT64_MAX;
        TimeMs end = cover_end(start, following, epochs.step_ms);
        while (next < sampled.count && samples[next].time + to_centre < start) {
            next++;
        }
        size_t first = next;
        double sum = 0;
        for (; next < sampled.count && samples[next].time + to_centre < end; next++) {
            sum += samples[next].value;
        }
        if (next > first) {
            values[epoch] = (float)(next == first + 1 ? sum : sum / (double)(next - first));
            continue;
        }
        TimeMs later = next < sampled.count ? samples[next].time : INT64_MAX;
        bool covered = next > 0 && start + epochs.step_ms / 2 <
                                       cover_end(samples[next - 1].time, later, own_step_ms);
        values[epoch] = covered ? (float)samples[next - 1].value : NAN;
    }
}
