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

static TimeMs settled_until(const Outlook *outlook, Advance advance) {
    TimeRange troubled = outlook->options.troubled;
    return time_range_is_empty(troubled) ? advance.late : MIN(advance.late, troubled.start);
}

bool tracking_is_due(const Outlook *outlook, Advance advance) {
    g_autoptr(GArray) incidents = outlook_incidents(outlook);
    bool is_due = false;
    for (guint i = 0; i < incidents->len; i++) {
        is_due |= g_array_index(incidents, TimeRange, i).end > settled_until(outlook, advance);
    }
    return is_due;
}

GPtrArray *tracking_diagnose(const Outlook *outlook, Advance advance, Store *store,
                             GError **error) {
    DiagnoseOptions options = outlook->options;
    options.settled = settled_until(outlook, advance);
    return tracking_is_due(outlook, advance)
               ? outlook_diagnose(outlook, options, store, NULL, error)
               : g_ptr_array_new();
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

/* One that `is_over` is not opened, nor told again if it has been. */
static void incident_keep(const Outlook *outlook, Diagnosis *diagnosis, bool is_over,
                          Store *store) {
    g_autoptr(GPtrArray) one = g_ptr_array_new();
    g_ptr_array_add(one, diagnosis);
    outlook_record(outlook, one, false, store, NULL, NULL);
    Case known = case_find(store, diagnosis->id);
    if (!known.id || (!known.open && !is_over)) {
        case_write(store, &(Case){.id = diagnosis->id, .open = !is_over});
    }
    g_autoptr(GArray) bounds =
        objective_bounds(outlook_slo(outlook, diagnosis->objective.text)->objective);
    learned_bounds_keep(store, diagnosis->id, bounds);
}

/* At the window's start, a stored incident had more of a baseline than it would have now. */
static void past_incident_track(const Outlook *outlook, Diagnosis *diagnosis, Store *store) {
    if (outlook_covers(outlook, diagnosis->time) ||
        !case_around(store, config_instance(outlook->config), diagnosis->time)) {
        incident_keep(outlook, diagnosis, true, store);
    }
}

static void diagnosis_track(const Outlook *outlook, Advance advance, Diagnosis *diagnosis,
                            Store *store) {
    const LiveSlo *slo = outlook_slo(outlook, diagnosis->objective.text);
    g_autoptr(GArray) cases = cases_read(store, config_instance(outlook->config));
    Case open = cases_open_under(cases, slo->text);
    if (diagnosis->time.end <= advance.late && (!open.id || diagnosis->time.end < open.time.end)) {
        return;
    }
    TimeRange since = {diagnosis->time.end, open.id ? open.time.start : outlook->window.end};
    if (diagnosis->time.end <= advance.progress && has_recovered(outlook, slo, since)) {
        past_incident_track(outlook, diagnosis, store);
        return;
    }
    if (open.id && diagnosis->time.end < open.time.start) {
        return; /* only missing data lies between the two */
    }
    if (!open.id) {
        incident_keep(outlook, diagnosis, false, store);
    } else if (has_recovered(outlook, slo, (TimeRange){open.time.end, diagnosis->time.start})) {
        open.open = false;
        case_write(store, &open);
        incident_keep(outlook, diagnosis, false, store);
    } else if (open.time.start <= outlook_span(outlook).start ||
               (advance.is_cramped && !outlook_covers(outlook, open.time))) {
        /* Its baseline is leaving the window: the evidence that it has is the better. */
        store_extend(store, open.id, diagnosis->time.end, NULL);
    } else {
        diagnosis->time.start = MIN(diagnosis->time.start, open.time.start);
        incident_keep(outlook, diagnosis, false, store);
    }
}

void tracking_record(const Outlook *outlook, Advance advance, const GPtrArray *diagnoses,
                     Store *store) {
    for (guint i = 0; i < diagnoses->len; i++) {
        diagnosis_track(outlook, advance, diagnoses->pdata[i], store);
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
