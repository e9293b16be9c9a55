/* Only what hid something of this incident is listed: not a missed scrape, nor a workload that was
 * gone before the baseline ended, nor one of which nothing is known but its host. */
#include "engine/diagnosis/unseen.h"

#include <math.h>

#include "base/time_text.h"

static const double LEAST_SHARE = 0.2;  /* of the incident, for a target's outages together */
static const double USUALLY_SEEN = 0.5; /* of the baseline */
enum { MOST_SPOTS = 100, FEW_UNFETCHED = 3 };

/* One target's outages of one kind make one spot. */
static void outages_note(const SensorInput *input, GArray *spots) {
    const GArray *known = input->observations->blind_spots;
    TimeRange incident = epoch_set_span(input->incident, input->observations->frame);
    TimeMs whole = incident.end - incident.start;
    for (guint next = 0; next < known->len;) {
        Outages outages = blind_spots_take_outages(known, &next, incident);
        const BlindSpot *spot = outages.first;
        TimeMs length = outages.length;
        g_autofree char *duration = duration_format(length);
        if (spot->kind == BLIND_PARTIAL && (length > 0 || time_range_is_empty(spot->time))) {
            blind_spots_add(spots, spot->kind, spot->component, outages.hull, "%s", spot->text);
        } else if ((double)length >= LEAST_SHARE * (double)whole) {
            blind_spots_add(spots, spot->kind, spot->component, outages.hull, "%s %s%s", spot->text,
                            length < whole ? "for " : "throughout", length < whole ? duration : "");
        }
    }
}

static void component_note(const SensorInput *input, const Component *component, GArray *spots) {
    bool seen = false;
    bool judged = false;
    bool unmeasured_host = component->series.count == 0 && component->tenants.count > 0;
    bool expected = unmeasured_host || component_is_placed(component);
    for (size_t i = 0; i < component->series.count; i++) {
        const Shift *shift = &input->shifts[component->series.items[i]];
        seen |= shift->incident_coverage > 0;
        judged |= !isnan(shift->score);
        expected |= shift->baseline_coverage >= USUALLY_SEEN;
    }
    if (!seen && expected) {
        blind_spots_add(spots, BLIND_NO_DATA, component->name, (TimeRange){0}, "%s has no data%s",
                        component->name, component->series.count > 0 ? " in the incident" : "");
    } else if (seen && !judged && input->baseline->count >= LEAST_BASELINE_EPOCHS) {
        blind_spots_add(spots, BLIND_NO_BASELINE, component->name, (TimeRange){0},
                        "%s has no healthy data to compare with", component->name);
    }
}

static int gravest_first(const void *a, const void *b) {
    return (int)((const BlindSpot *)a)->kind - (int)((const BlindSpot *)b)->kind;
}

/* After a fetch that was cut short, many components have nothing, all for the one reason. */
static bool unfetched_note(const CallGraph *graph, GArray *spots) {
    bool is_partial = false;
    for (guint i = 0; i < spots->len; i++) {
        is_partial |= g_array_index(spots, BlindSpot, i).kind == BLIND_PARTIAL;
    }
    size_t count = 0;
    for (size_t c = 0; is_partial && c < graph->count; c++) {
        count += graph->components[c].series.count == 0;
    }
    if (count > FEW_UNFETCHED) {
        blind_spots_add(spots, BLIND_NO_DATA, NULL, (TimeRange){0},
                        "%zu of the %zu components have no data", count, graph->count);
    }
    return count > FEW_UNFETCHED;
}

void unseen_note(const SensorInput *input, GArray *spots) {
    outages_note(input, spots);
    const CallGraph *graph = input->graph;
    bool are_summed_up = unfetched_note(graph, spots);
    for (int hosts = 0; hosts < 2; hosts++) {
        for (size_t c = 0; c < graph->count; c++) {
            if ((graph->components[c].tenants.count > 0) == hosts &&
                (!are_summed_up || graph->components[c].series.count > 0)) {
                component_note(input, &graph->components[c], spots);
            }
        }
    }
    g_array_sort(spots, gravest_first);
    if (spots->len > MOST_SPOTS) {
        guint more = spots->len - (MOST_SPOTS - 1);
        BlindKind kind = g_array_index(spots, BlindSpot, MOST_SPOTS - 1).kind;
        g_array_set_size(spots, MOST_SPOTS - 1);
        blind_spots_add(spots, kind, NULL, (TimeRange){0}, "%u more targets and components", more);
    }
}

void unseen_callees_note(const SensorInput *input, const char *suspect, GArray *spots) {
    size_t c = 0;
    if (!call_graph_find(input->graph, suspect, &c)) {
        return;
    }
    const Component *component = &input->graph->components[c];
    bool serves = false;
    for (size_t i = 0; i < component->series.count; i++) {
        const Meaning *meaning = &input->observations->meanings[component->series.items[i]];
        serves |= meaning->role == ROLE_SYMPTOM && !meaning->exclusive;
    }
    if (serves && component->callees.count == 0) {
        blind_spots_add(spots, BLIND_NO_DATA, NULL, (TimeRange){0},
                        "whether %s calls anything, and waits for that", component->name);
    }
}
