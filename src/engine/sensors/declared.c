/* Each kind gives a score on the common scale, or NaN, and that becomes a confidence. */
#include "engine/sensors/declared.h"

#include <math.h>

#include "base/text.h"
#include "engine/sensors/change_timing.h"
#include "engine/sensors/confidence.h"
#include "engine/sensors/correlation.h"
#include "engine/sensors/load_mix.h"
#include "engine/sensors/miss_ratio.h"
#include "engine/sensors/move.h"

/* A change that names no component is less surely a change of this one. */
static const double UNPLACED = 0.75;

typedef struct {
    const DeclaredSensor *sensor;
    const SensorInput *input;
    const Readings *readings;
    IndexList series;
} SensorTarget;

static bool has_patterns(const DeclaredSensor *sensor) {
    return sensor->series && sensor->series->len > 0;
}

static bool watches(const DeclaredSensor *sensor, const char *component) {
    if (!has_patterns(sensor)) {
        return !sensor->component || g_ascii_strcasecmp(sensor->component, component) == 0;
    }
    return text_matches_any(sensor->series, component);
}

/* What falls does so mostly because less is asked: that is no harm, unless it is the load. */
static double harm_of(const Meaning *meaning, double score) {
    Move move = move_of(meaning, score);
    return isnan(score) || (move.signal == SIGNAL_TRAFFIC_DROP && meaning->role != ROLE_LOAD)
               ? 0
               : move.score;
}

/* `residuals`, one per series, may be NULL. */
static double worst_departure(const SensorTarget *subject, const double *residuals) {
    const SensorInput *input = subject->input;
    double worst = NAN;
    for (size_t i = 0; i < subject->series.count; i++) {
        size_t series = subject->series.items[i];
        const Meaning *meaning = &input->observations->meanings[series];
        const Shift *shift = &input->shifts[series];
        if (!series_is_judged(input, series)) {
            continue;
        }
        Move move = {move_of(meaning, shift->score).signal, harm_of(meaning, shift->score)};
        if (residuals) {
            move.score =
                MAX(shift_beyond_load(input, series, move), harm_of(meaning, residuals[i]));
        }
        double score = move.score / subject->readings->allowances[series];
        readings_show(subject->readings,
                      evidence_of_score(input, series, move.signal, copysign(score, shift->score)));
        worst = fmax(worst, score);
    }
    return worst;
}

static double deviation_read(const SensorTarget *subject) {
    return confidence_of_score(worst_departure(subject, NULL));
}

/* A series that leaves its own range leaves every mixture that it is in, fit or not. */
static double correlation_read(const SensorTarget *subject) {
    g_autofree double *residuals = correlation_residuals(subject->input, subject->series);
    return confidence_of_score(worst_departure(subject, residuals));
}

static double miss_ratio_read(const SensorTarget *subject) {
    const SensorInput *input = subject->input;
    double worst = NAN;
    for (guint i = 0; i < input->observations->access_traces->len; i++) {
        const Accesses *trace = input->observations->access_traces->pdata[i];
        if (watches(subject->sensor, trace->component)) {
            worst = fmax(worst, miss_ratio_score(input, trace, subject->readings));
        }
    }
    return confidence_of_score(worst);
}

static double load_mix_read(const SensorTarget *subject) {
    return confidence_of_score(
        has_patterns(subject->sensor)
            ? load_mix_score(subject->input, subject->series, subject->readings)
            : evidence_table_surprise(subject->readings->table, NULL, SIGNAL_LOAD_MIX));
}

static double log_mix_read(const SensorTarget *subject) {
    double worst = NAN;
    for (guint i = 0; i < subject->readings->table->rows->len; i++) {
        const EvidenceRow *row = evidence_row(subject->readings->table, i);
        if ((row->signal == SIGNAL_MESSAGES || row->signal == SIGNAL_ERROR_MESSAGES) &&
            watches(subject->sensor, row->component)) {
            worst = fmax(worst, row->surprise);
        }
    }
    return confidence_of_score(worst);
}

static double own_read(const SensorTarget *subject) {
    double highest = NAN;
    for (size_t i = 0; i < subject->series.count; i++) {
        highest = fmax(
            highest, confidence_read(subject->input, subject->series.items[i], subject->readings));
    }
    return highest;
}

static double change_read(const SensorTarget *subject) {
    g_autoptr(GArray) timings = change_timings_find(subject->input);
    double highest = 0;
    for (guint i = 0; i < timings->len; i++) {
        const ChangeTiming *found = &g_array_index(timings, ChangeTiming, i);
        const char *component = found->change->component;
        double share = component ? (double)watches(subject->sensor, component) : UNPLACED;
        highest = MAX(highest, share * found->fit);
    }
    return highest;
}

static const char SOME_SERIES[] =
    "a series, outside the SLO, with data in the baseline and the incident";

static const struct {
    const char *name;
    double (*read)(const SensorTarget *subject);
    bool reads_series;
    const char *needs;
} KINDS[SENSOR_KIND_COUNT] = {
    [SENSOR_CORRELATION] = {"correlation", correlation_read, true, SOME_SERIES},
    [SENSOR_DEVIATION] = {"deviation", deviation_read, true, SOME_SERIES},
    [SENSOR_MISS_RATIO] = {"miss_ratio", miss_ratio_read, false,
                           "an access trace of its component, in the baseline and the incident"},
    [SENSOR_LOAD_MIX] = {"load_mix", load_mix_read, true, "a series each of two kinds of request"},
    [SENSOR_LOG_MIX] = {"log_mix", log_mix_read, false, "a log of its component"},
    [SENSOR_CONFIDENCE] = {"confidence", own_read, true, "a series with data in the incident"},
    [SENSOR_CHANGE] = {"change", change_read, false, "change events"},
};

void declared_sensor_clear(DeclaredSensor *sensor) {
    g_clear_pointer(&sensor->name, g_free);
    g_clear_pointer(&sensor->series, g_ptr_array_unref);
    g_clear_pointer(&sensor->component, g_free);
}

const char *sensor_kind_name(SensorKind kind) {
    return KINDS[kind].name;
}

bool sensor_kind_reads_series(SensorKind kind) {
    return KINDS[kind].reads_series;
}

const char *sensor_kind_needs(SensorKind kind) {
    return KINDS[kind].needs;
}

bool declared_sensor_names(const DeclaredSensor *sensor, const SeriesInfo *info) {
    bool matched = false;
    for (guint i = 0; sensor->series && i < sensor->series->len && !matched; i++) {
        matched = series_info_matches(info, sensor->series->pdata[i]);
    }
    return matched;
}

double declared_sense(const DeclaredSensor *sensor, const SensorInput *input,
                      const Readings *readings) {
    size_t total = frame_series_count(input->observations->frame);
    g_autofree size_t *items = g_new(size_t, total);
    SensorTarget subject = {sensor, input, readings, {items, 0}};
    for (size_t series = 0; series < total; series++) {
        if (declared_sensor_names(sensor, frame_series(input->observations->frame, series))) {
            items[subject.series.count++] = series;
        }
    }
    return KINDS[sensor->kind].read(&subject);
}
