/* The silence sensor: a component that reported steadily until the incident, and then stopped while
 * others went on. One replica that gives way to another is no silence, since any series will do;
 * but one whose scrapes fail is, as a slice of its component.
 * Nor is a machine silent while a tenant works on it: only its exporter is. */
#include "engine/sensors/sensor.h"

#include <math.h>

static const double STEADY_COVERAGE = 0.9;
static const double SILENT_COVERAGE = 0.34;
static const double LEAST_DOWN = 1.0 / 3; /* of the incident: more than a restart takes */
/* Clear, yet below a strained resource: a broken exporter looks the same. */
static const double SILENCE_SCORE = 30;
/* How long before the incident it must still have reported; a crash precedes its effects. */
enum { RECENT_EPOCHS = 10, MOST_LISTED = 20 };

static bool reported_recently(const SensorInput *input, size_t series) {
    const Frame *frame = input->observations->frame;
    size_t onset = input->incident->epochs[0];
    TimeMs since = frame_epoch_start(frame, onset) - RECENT_EPOCHS * frame_step(frame);
    for (size_t epoch = frame_epoch_from(frame, since); epoch <= onset; epoch++) {
        if (!isnan(frame_get(frame, series, epoch))) {
            return true;
        }
    }
    return false;
}

static bool is_heard(const SensorInput *input, const Component *component) {
    bool heard = false;
    for (size_t i = 0; i < component->series.count && !heard; i++) {
        const Shift *shift = &input->shifts[component->series.items[i]];
        heard = !shift->counts_messages && shift->incident_coverage > SILENT_COVERAGE;
    }
    return heard;
}

/* Steadily, until the incident. */
static bool was_heard(const SensorInput *input, size_t series, GHashTable *live_inputs) {
    const Shift *shift = &input->shifts[series];
    return !shift->counts_messages && shift->baseline_coverage >= STEADY_COVERAGE &&
           g_hash_table_contains(live_inputs,
                                 frame_series(input->observations->frame, series)->input) &&
           reported_recently(input, series);
}

static bool tenant_works(const SensorInput *input, const Component *host) {
    const Observations *observations = input->observations;
    g_autoptr(GHashTable) replicas = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < observations->placements->len; i++) {
        const Placement *placement = &g_array_index(observations->placements, Placement, i);
        if (placement->host == host->name && time_range_overlaps(placement->time, input->time)) {
            g_hash_table_add(replicas, (char *)placement->replica);
        }
    }
    bool works = false;
    for (size_t t = 0; t < host->tenants.count; t++) {
        IndexList series = input->graph->components[host->tenants.items[t]].series;
        for (size_t i = 0; i < series.count && !works; i++) {
            const Meaning *meaning = &observations->meanings[series.items[i]];
            works = (meaning->role == ROLE_RESOURCE || meaning->role == ROLE_LOAD) &&
                    input->shifts[series.items[i]].incident_coverage > 1 - SILENT_COVERAGE &&
                    g_hash_table_contains(replicas, meaning->replica);
        }
    }
    return works;
}

/* A file that ends early is a short export, not a dead component. */
static GHashTable *live_inputs_find(const SensorInput *input) {
    const Frame *frame = input->observations->frame;
    GHashTable *live_inputs = g_hash_table_new(NULL, NULL);
    for (size_t series = 0; series < frame_series_count(frame); series++) {
        if (input->shifts[series].incident_coverage > SILENT_COVERAGE) {
            g_hash_table_add(live_inputs, (char *)frame_series(frame, series)->input);
        }
    }
    return live_inputs;
}

/* The names of the components with a target whose scrapes failed for long, at once or again and
 * again. */
static GHashTable *dead_targets_find(const SensorInput *input) {
    const GArray *known = input->observations->blind_spots;
    GHashTable *components = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint next = 0; next < known->len;) {
        Outages outages = blind_spots_take_outages(known, &next, input->time);
        if (outages.first->kind == BLIND_DEAD_TARGET && outages.first->component &&
            (double)outages.length >= LEAST_DOWN * (double)time_range_length(input->time)) {
            g_hash_table_add(components, outages.first->component);
        }
    }
    return components;
}

void silence_sense(const SensorInput *input, Readings *readings) {
    g_autoptr(GHashTable) live_inputs = NULL;
    g_autoptr(GHashTable) unscraped = dead_targets_find(input);
    for (size_t c = 0; c < input->graph->count; c++) {
        const Component *component = &input->graph->components[c];
        bool is_partly = is_heard(input, component);
        if (is_partly && !g_hash_table_contains(unscraped, component->name)) {
            continue;
        }
        live_inputs = live_inputs ? live_inputs : live_inputs_find(input);
        size_t listed = tenant_works(input, component) ? MOST_LISTED : 0;
        for (size_t i = 0; i < component->series.count && listed < MOST_LISTED; i++) {
            size_t series = component->series.items[i];
            /* Only a replica that served requests is missed. */
            bool is_missed = !is_partly || input->observations->meanings[series].role == ROLE_LOAD;
            if (is_missed && input->shifts[series].incident_coverage <= 1 - LEAST_DOWN &&
                was_heard(input, series, live_inputs)) {
                Evidence evidence =
                    evidence_of_score(input, series, SIGNAL_SILENCE, -SILENCE_SCORE);
                evidence.incident = NAN;
                evidence.size = 1;
                evidence.of_slice = is_partly;
                readings_report(readings, input, evidence);
                listed++;
            }
        }
    }
}
