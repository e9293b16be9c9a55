#include "engine/sensors/sensor.h"

#include <math.h>

#include "engine/sensors/change_timing.h"
#include "engine/sensors/move.h"
#include "engine/sensors/replicas.h"
#include "engine/system/bystanders.h"

static Sensor *const sensors[] = {
    deviation_sense, slow_slice_sense, saturation_sense,  ensemble_sense,   silence_sense,
    log_mix_sense,   load_mix_sense,   correlation_sense, miss_ratio_sense, confidence_sense,
};

Readings readings_new(void) {
    return (Readings){.table = evidence_table_new(),
                      .evidence = g_array_new(false, false, sizeof(Evidence))};
}

Readings sensors_read(const SensorInput *input) {
    Readings readings = readings_new();
    for (size_t i = 0; i < G_N_ELEMENTS(sensors); i++) {
        sensors[i](input, &readings);
    }
    evidence_table_settle(readings.table);
    evidence_sort(&readings, input->graph);
    return readings;
}

void readings_clear(Readings *readings) {
    g_clear_pointer(&readings->table, evidence_table_free);
    g_clear_pointer(&readings->evidence, g_array_unref);
    g_clear_pointer(&readings->allowances, g_free);
}

Evidence evidence_of_score(const SensorInput *input, size_t series, Signal signal, double score) {
    const Shift *shift = &input->shifts[series];
    return (Evidence){.series = series,
                      .signal = signal,
                      .score = score,
                      .baseline = shift->baseline,
                      .incident = shift->incident,
                      .standing = fabs(score),
                      .surprise = fabs(score),
                      .rarity = fabs(score),
                      .size = move_size(input, series, shift->baseline, shift->incident),
                      .onset = NAN};
}

/* "latency_ms" of "web_latency_ms", with the label that says which quantile it is. */
static char *metric_key(const SeriesInfo *info, const char *component) {
    GString *key = g_string_new(info->metric);
    const char *own = info->label_count == 0 ? strcasestr(key->str, component) : NULL;
    if (own) {
        g_string_erase(key, own - key->str, (gssize)strlen(component));
    }
    const char *quantile = series_info_label(info, "quantile");
    return g_string_free(g_string_append(key, quantile ? quantile : ""), false);
}

void readings_report(Readings *readings, const SensorInput *input, Evidence evidence) {
    const SeriesInfo *info = frame_series(input->observations->frame, evidence.series);
    const Meaning *meaning = &input->observations->meanings[evidence.series];
    EvidenceRow row = {.component = meaning->component,
                       .caller = meaning->caller,
                       .callee = meaning->callee,
                       .signal = evidence.signal,
                       .exclusive = meaning->exclusive,
                       .of_slice = evidence.of_slice,
                       .unit = UNIT_NONE,
                       .baseline = NAN,
                       .incident = NAN,
                       .onset = NAN};
    if (evidence.standing > SCORE_QUIET) {
        const Occurrences *messages = observations_messages(input->observations, evidence.series);
        row.replica = meaning->replica;
        row.series = g_strdup(messages ? messages->template->text : info->name);
        row.metric = messages ? NULL : metric_key(info, meaning->component);
        row.unit = info->unit;
        row.baseline = evidence.baseline;
        row.incident = evidence.incident;
        row.standing = evidence.standing;
        row.surprise = evidence.surprise;
        row.rarity = evidence.rarity;
        row.size = evidence.size;
        row.support = evidence.support;
        row.onset = evidence.onset;
    }
    g_array_append_val(readings->table->rows, row);
    readings_show(readings, evidence);
}

void readings_show(const Readings *readings, Evidence evidence) {
    if (fabs(evidence.score) >= SCORE_NOTABLE) {
        g_array_append_val(readings->evidence, evidence);
    }
}

static void load_add(EvidenceTable *table, LoadMove load) {
    double moved = fabs(log(load.ratio));
    double recent = fabs(log(load.recent_ratio));
    double surprise = fabs(load.score) * (recent < moved ? recent / moved : 1);
    if (load.measured || load.score != 0) {
        evidence_table_add(
            table, &(EvidenceRow){.signal = SIGNAL_LOAD,
                                  .series = load.measured ? NULL : (char *)"guessed from all CPUs",
                                  .unit = UNIT_NONE,
                                  .baseline = 1,
                                  .incident = load.ratio,
                                  .standing = fabs(load.score),
                                  .surprise = surprise,
                                  .rarity = surprise,
                                  .size = 1 - exp(-moved),
                                  .onset = NAN});
    }
}

static void changes_tabulate(EvidenceTable *table, const SensorInput *input) {
    g_autoptr(GArray) timings = change_timings_find(input);
    for (guint i = 0; i < timings->len; i++) {
        const ChangeTiming *found = &g_array_index(timings, ChangeTiming, i);
        const Change *change = found->change;
        if (found->fit > 0 && (found->placed || !change->component)) {
            g_autofree char *text = g_strjoin(*change->text ? ": " : "",
                                              change_kind_name(change->kind), change->text, NULL);
            EvidenceRow row = {
                .component = found->placed ? input->graph->components[found->component].name : NULL,
                .signal = SIGNAL_CHANGE,
                .series = text,
                .unit = UNIT_NONE,
                .baseline = NAN,
                .incident = NAN,
                .size = found->placed ? found->fit : change_timing_on(found, input->graph, 0),
                .onset = (double)(change->time.start - input->time.start) / SECOND_MS};
            evidence_table_add(table, &row);
        }
    }
}

/* Without an SLO nothing says that all was well just before the incident: it may have been marked
 * late. So if nothing is new, what was so already counts. */
static void late_mark_allow_for(EvidenceTable *table) {
    EvidenceRow *rows = (void *)table->rows->data;
    double news = 0;
    for (guint i = 0; i < table->rows->len; i++) {
        news = fmax(news, rows[i].rarity * rows[i].size);
    }
    if (table->objective.outcome != SLO_ABSENT || news >= SCORE_NOTABLE) {
        return;
    }
    for (guint i = 0; i < table->rows->len; i++) {
        EvidenceRow *row = &rows[i];
        row->rarity = row->standing * (row->surprise > 0 ? row->rarity / row->surprise : 1);
        row->surprise = row->standing;
    }
}

void evidence_table_complete(EvidenceTable *table, const SensorInput *input,
                             const Meaning *watched) {
    const CallGraph *graph = input->graph;
    const Observations *observations = input->observations;
    g_autofree bool *bystanders = bystanders_of_objective(observations, graph, watched);
    evidence_table_add_graph(table, graph, bystanders);
    table->calls_partial = observations->calls_partial &&
                           graph->call_count <= topology_call_count(observations->calls);
    for (guint i = 0; i < observations->placements->len; i++) {
        const Placement *placement = &g_array_index(observations->placements, Placement, i);
        g_array_append_vals(table->placements, placement,
                            time_range_overlaps(placement->time, input->time));
    }
    table->duration = (double)(input->time.end - input->time.start) / SECOND_MS;
    table->step = (double)frame_step(observations->frame) / SECOND_MS;
    late_mark_allow_for(table);
    load_add(table, input->load);
    changes_tabulate(table, input);
    evidence_table_settle(table);
}
