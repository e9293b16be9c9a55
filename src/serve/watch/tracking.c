#include "serve/watch/tracking.h"

#include "store/cases.h"
#include "store/incidents.h"
#include "store/learned_bounds.h"

TimeRange tracking_trouble(Store *store, const char *instance) {
    g_autoptr(GArray) cases = cases_read(store, instance);
    TimeRange trouble = {0};
    for (guint i = 0; i < cases->len; i++) {
        const Case *known = &g_array_index(cases, Case, i);
        trouble = known->open && known->objective ? time_range_hull(trouble, known->time) : trouble;
    }
    return trouble;
}

GPtrArray *tracking_diagnose(const Outlook *outlook, TimeMs progress, Store *store,
                             GError **error) {
    DiagnoseOptions options = outlook->options;
    options.settled =
        time_range_is_empty(options.troubled) ? progress : MIN(progress, options.troubled.start);
    g_autoptr(GArray) incidents = outlook_incidents(outlook);
    for (guint i = 0; i < incidents->len; i++) {
        if (g_array_index(incidents, TimeRange, i).end > options.settled) {
            return outlook_diagnose(outlook, options, store, NULL, error);
        }
    }
    return g_ptr_array_new();
}

static bool has_recovered(const Outlook *outlook, const LiveSlo *slo, TimeRange range) {
    if (!slo->states) {
        return false;
    }
    const Frame *frame = outlook->observations->frame;
    TimeMs healthy = 0;
    for (size_t epoch = frame_epoch_from(frame, range.start);
         epoch < frame_epoch_from(frame, range.end); epoch++) {
        healthy += slo->states[epoch] == EPOCH_HEALTHY ? frame_step(frame) : 0;
    }
    return healthy > incidents_tolerated_gap(&outlook->options.incidents, frame_step(frame));
}

static void incident_keep(const Outlook *outlook, Diagnosis *diagnosis, Store *store) {
    g_autoptr(GPtrArray) one = g_ptr_array_new();
    g_ptr_array_add(one, diagnosis);
    outlook_record(outlook, one, false, store, NULL, NULL);
    Case known = case_find(store, diagnosis->id);
    case_write(store, known.open ? &known : &(Case){.id = diagnosis->id, .open = true});
    g_autoptr(GArray) bounds =
        objective_bounds(outlook_slo(outlook, diagnosis->objective.text)->objective);
    learned_bounds_keep(store, diagnosis->id, bounds);
}

static void diagnosis_track(const Outlook *outlook, TimeMs progress, bool is_cramped,
                            Diagnosis *diagnosis, Store *store) {
    const LiveSlo *slo = outlook_slo(outlook, diagnosis->objective.text);
    g_autoptr(GArray) cases = cases_read(store, config_instance(outlook->config));
    Case open = cases_open_under(cases, slo->text);
    if (diagnosis->time.end <= progress && (!open.id || diagnosis->time.end < open.time.end)) {
        return;
    }
    if (!open.id) {
        incident_keep(outlook, diagnosis, store);
    } else if (has_recovered(outlook, slo, (TimeRange){open.time.end, diagnosis->time.start})) {
        open.open = false;
        case_write(store, &open);
        incident_keep(outlook, diagnosis, store);
    } else if (open.time.start <= outlook_span(outlook).start ||
               (is_cramped && !outlook_covers(outlook, open.time))) {
        /* Its baseline is leaving the window: the evidence that it has is the better. */
        store_extend(store, open.id, diagnosis->time.end, NULL);
    } else {
        diagnosis->time.start = MIN(diagnosis->time.start, open.time.start);
        incident_keep(outlook, diagnosis, store);
    }
}

void tracking_record(const Outlook *outlook, TimeMs progress, bool is_cramped,
                     const GPtrArray *diagnoses, Store *store) {
    for (guint i = 0; i < diagnoses->len; i++) {
        diagnosis_track(outlook, progress, is_cramped, diagnoses->pdata[i], store);
    }
    g_autoptr(GArray) cases = cases_read(store, config_instance(outlook->config));
    for (guint i = 0; i < cases->len; i++) {
        Case *known = &g_array_index(cases, Case, i);
        if (!known->open || !known->objective) {
            continue;
        }
        const LiveSlo *slo = outlook_slo(outlook, known->objective); /* or it is one no longer */
        if (!slo ||
            has_recovered(outlook, slo, (TimeRange){known->time.end, outlook->window.end})) {
            known->open = false;
            case_write(store, known);
        }
    }
}
