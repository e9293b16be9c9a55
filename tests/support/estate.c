#include "support/estate.h"

#include <math.h>

#include "base/names.h"
#include "base/vector.h"
#include "engine/system/interpretation.h"

enum { HOURS = 36, ONSET_HOUR = 31, RECOVERY_HOUR = 34, VARIANTS = 5, FAN_OUT = 4 };
/* Of the values: one in so many is missing, and one in so many is three times as high. */
enum { MISSING_ONE_IN = 512, SPIKE_ONE_IN = 256 };
static const float INERTIA = 0.6F;

/* Each comes in VARIANTS, told apart by a label. */
static const struct {
    const char *metric;
    const char *label;
    float level;
    float spread; /* the noise's deviation, as a share of the level. Values stop at 0 */
    float swing;  /* likewise, the day's */
} METRICS[] = {
    {"latency_seconds", "route", 0.05F, 0.10F, 0.05F},
    {"disk_busy_percent", "device", 15, 0.15F, 0.1F},
    {"client_latency_seconds", "route", 0.03F, 0.15F, 0.05F},
    {"requests_per_second", "route", 200, 0.08F, 0.2F},
    {"errors_per_second", "route", 0.2F, 3, 0},
    {"cpu_usage_percent", "core", 30, 0.08F, 0.2F},
    {"memory_used_bytes", "pool", 4e8F, 0.01F, 0},
    {"network_receive_bytes", "device", 2e6F, 0.25F, 0.2F},
    {"queue_depth", "queue", 4, 0.6F, 0.1F},
    {"workers", "pool", 16, 0, 0},
};
enum { LATENCY, DISK, CLIENT_LATENCY, REPLICA_SERIES = VARIANTS * G_N_ELEMENTS(METRICS) };

/* The SLO is about the front component, whose series come first. */
static const size_t WATCHED = 0;

static const char *component_name(size_t component) {
    g_autofree char *name = g_strdup_printf("service%zu", component);
    return name_intern(name);
}

/* A tree, and for each component one more caller, from anywhere nearer the front. */
static Topology *calls_new(size_t count) {
    Topology *topology = topology_new();
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (size_t callee = 1; callee < count; callee++) {
        size_t parent = (callee - 1) / FAN_OUT;
        size_t other = (size_t)g_rand_int_range(random, 0, (gint32)parent + 1);
        topology_add_call(topology, component_name(parent), component_name(callee));
        topology_add_call(topology, component_name(other), component_name(callee));
    }
    return topology;
}

static Frame *frame_of(EstateShape shape) {
    Frame *frame = frame_new(HOURS * HOUR_MS / (TimeMs)shape.epoch_count);
    g_autoptr(GString) name = g_string_new(NULL);
    for (size_t pod = 0; pod < shape.component_count * shape.replica_count; pod++) {
        const char *component = component_name(pod / shape.replica_count);
        for (size_t i = 0; i < REPLICA_SERIES; i++) {
            g_string_printf(name, "%s{service=\"%s\",pod=\"%s-%zu\",%s=\"%zu\"}",
                            METRICS[i / VARIANTS].metric, component, component,
                            pod % shape.replica_count, METRICS[i / VARIANTS].label, i % VARIANTS);
            frame_add_series(frame, series_info_new(name->str));
        }
    }
    return frame;
}

static size_t faulty_of(EstateShape shape) {
    return shape.component_count * 2 / 3;
}

Estate *estate_new(EstateShape shape) {
    Estate *estate = g_new(Estate, 1);
    Frame *frame = frame_of(shape);
    *estate = (Estate){.shape = shape,
                       .onset = shape.epoch_count * ONSET_HOUR / HOURS,
                       .recovery = shape.epoch_count * RECOVERY_HOUR / HOURS,
                       .faulty = component_name(faulty_of(shape)),
                       .topology = calls_new(shape.component_count),
                       .values = g_new(float, frame_series_count(frame)),
                       .noise = g_new0(float, frame_series_count(frame)),
                       .slowed = g_new0(bool, shape.component_count)};
    estate->observations = observations_new(frame, NULL, 0, estate->topology);
    InstanceData feed = {"estate", estate->observations, &WATCHED, 1, NULL};
    estate->learner = learner_new(&feed, 1, shape.learner);
    for (size_t slow = faulty_of(shape); slow > 0; slow = (slow - 1) / FAN_OUT) {
        estate->slowed[slow] = estate->slowed[0] = true;
    }
    return estate;
}

void estate_free(Estate *estate) {
    learner_free(estate->learner);
    observations_free(estate->observations);
    topology_free(estate->topology);
    g_free(estate->values);
    g_free(estate->noise);
    g_free(estate->slowed);
    g_free(estate);
}

static bool is_troubled(const Estate *estate, size_t epoch) {
    return estate->shape.trouble != TROUBLE_NONE && epoch >= estate->onset &&
           epoch < estate->recovery;
}

static float trouble_factor(const Estate *estate, size_t component, size_t metric) {
    bool struck = component == faulty_of(estate->shape) ? metric == DISK : metric == CLIENT_LATENCY;
    return estate->shape.trouble == TROUBLE_STORM ||
                   (estate->slowed[component] && (struck || metric == LATENCY))
               ? 5
               : 1;
}

/* The finaliser of SplitMix64. */
VECTOR_INLINE uint64_t scramble(uint64_t bits) {
    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    return bits ^ bits >> 31;
}

VECTOR_CLONES
static void replica_measure(uint64_t seed, const float *levels, const float *spreads, float *noise,
                            float *values) {
#pragma omp simd
    for (size_t i = 0; i < REPLICA_SERIES; i++) {
        uint64_t bits = scramble((seed + i) * UINT64_C(0x9e3779b97f4a7c15));
        uint32_t low = (uint32_t)bits;
        uint32_t high = (uint32_t)(bits >> 32);
        /* Four bytes add up to about a Gaussian; its share keeps the deviation at 1. */
        int sum = (int)((low & 255) + (low >> 8 & 255) + (low >> 16 & 255) + (low >> 24));
        noise[i] = INERTIA * noise[i] + sqrtf(1 - INERTIA * INERTIA) / 147.8F * (float)(sum - 510);
        float value = levels[i] + spreads[i] * noise[i];
        float spike = (high >> 16) % SPIKE_ONE_IN ? 1 : 3;
        values[i] = high % MISSING_ONE_IN ? spike * MAX(value, 0) : NAN;
    }
}

void estate_measure(Estate *estate) {
    const Frame *frame = estate->observations->frame;
    size_t epoch = frame_epoch_count(frame);
    float day = sinf((float)(2 * M_PI * (double)epoch * (double)frame_step(frame) / DAY_MS));
    size_t first = 0;
    for (size_t component = 0; component < estate->shape.component_count; component++) {
        float levels[REPLICA_SERIES];
        float spreads[REPLICA_SERIES];
        for (size_t i = 0; i < REPLICA_SERIES; i++) {
            size_t m = i / VARIANTS;
            float factor = is_troubled(estate, epoch) ? trouble_factor(estate, component, m) : 1;
            levels[i] = METRICS[m].level * (1 + METRICS[m].swing * day) * factor;
            spreads[i] = METRICS[m].level * METRICS[m].spread;
        }
        for (size_t r = 0; r < estate->shape.replica_count; r++, first += REPLICA_SERIES) {
            replica_measure(epoch * frame_series_count(frame) + first, levels, spreads,
                            estate->noise + first, estate->values + first);
        }
    }
}

LearnerStep estate_step(Estate *estate) {
    Frame *frame = estate->observations->frame;
    TimeMs start = (TimeMs)frame_epoch_count(frame) * frame_step(frame);
    size_t epoch = frame_append(frame, start, estate->values);
    return learner_step(estate->learner, epoch,
                        is_troubled(estate, epoch) ? EPOCH_VIOLATING : EPOCH_HEALTHY);
}

Diagnosis *estate_diagnose(const Estate *estate, Comparison comparison) {
    g_autofree char *objective =
        g_strconcat(frame_series(estate->observations->frame, WATCHED)->name, " < 200ms", NULL);
    g_autoptr(Ensemble) learned = learner_ensemble(estate->learner);
    g_autoptr(Ensemble) models = ensemble_new();
    models_adopt(models, learned);
    g_autoptr(PastIncidents) past = past_incidents_new();
    DiagnoseOptions options = {.objectives = (const char *const[]){objective, NULL},
                               .incident = {ONSET_HOUR * HOUR_MS, RECOVERY_HOUR * HOUR_MS},
                               .topology = estate->topology,
                               .models = models,
                               .past = past};
    options.baseline.end = comparison == COMPARISON_ALL ? options.incident.start : 0;
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) diagnoses = diagnose(estate->observations, &options, NULL, &error);
    if (!diagnoses) {
        g_error("%s", error->message);
    }
    return g_ptr_array_steal_index(diagnoses, 0);
}

void models_adopt(Ensemble *models, const Ensemble *other) {
    for (size_t i = 0; i < ensemble_size(other); i++) {
        ensemble_add_member(models, ensemble_member(other, i), NULL);
    }
}
