#include "serve/watch/incident_tracking.h"

#include "store/incidents.h"
#include "store/learned_bounds.h"
#include "store/tracked_incidents.h"

TimeRange tracking_trouble(Store *store, const char *instance) {
    g_autoptr(GArray) tracked = tracked_incidents_read(store, instance);
    TimeRange trouble = {0};
    for (guint i = 0; i < tracked->len; i++) {
        const TrackedIncident *known = &g_array_index(tracked, TrackedIncident, i);
        trouble = known->open && known->objective ? time_range_hull(trouble, known->time) : trouble;
    }
    return trouble;
}

static TimeMs settled_until(const Snapshot *snapshot, PollProgress advance) {
    TimeRange troubled = snapshot->options.troubled;
    return time_range_is_empty(troubled) ? advance.late : MIN(advance.late, troubled.start);
}

bool tracking_is_due(const Snapshot *snapshot, PollProgress advance) {
    g_autoptr(GArray) incidents = snapshot_incidents(snapshot);
    bool is_due = false;
    for (guint i = 0; i < incidents->len; i++) {
        is_due |= g_array_index(incidents, TimeRange, i).end > settled_until(snapshot, advance);
    }
    return is_due;
}

GPtrArray *tracking_diagnose(const Snapshot *snapshot, PollProgress advance, Store *store,
                             GError **error) {
    DiagnoseOptions options = snapshot->options;
    options.settled = settled_until(snapshot, advance);
    return tracking_is_due(snapshot, advance)
               ? snapshot_diagnose(snapshot, options, store, NULL, error)
               : g_ptr_array_new();
}

static bool has_recovered(const Snapshot *snapshot, const LiveSlo *slo, TimeRange range) {
    if (!slo->states) {
        return false;
    }
    const Frame *frame = snapshot->observations->frame;
    TimeMs healthy = 0;
    for (size_t epoch = frame_epoch_from(frame, range.start);
         epoch < frame_epoch_from(frame, range.end); epoch++) {
        healthy += slo->states[epoch] == EPOCH_HEALTHY ? frame_step(frame) : 0;
    }
    return healthy > incidents_tolerated_gap(&snapshot->options.incidents, frame_step(frame));
}

/* One that `is_over` is not opened, nor told again if it has been. */
static void incident_keep(const Snapshot *snapshot, Diagnosis *diagnosis, bool is_over,
                          Store *store) {
    g_autoptr(GPtrArray) one = g_ptr_array_new();
    g_ptr_array_add(one, diagnosis);
    snapshot_record(snapshot, one, false, store, NULL, NULL);
    TrackedIncident known = tracked_incident_find(store, diagnosis->id);
    if (!known.id || (!known.open && !is_over)) {
        tracked_incident_write(store, &(TrackedIncident){.id = diagnosis->id, .open = !is_over});
    }
    g_autoptr(GArray) bounds =
        objective_bounds(snapshot_slo(snapshot, diagnosis->objective.text)->objective);
    learned_bounds_keep(store, diagnosis->id, bounds);
}

/* At the window's start, a stored incident had more of a baseline than it would have now. */
static void past_incident_track(const Snapshot *snapshot, Diagnosis *diagnosis, Store *store) {
    if (snapshot_covers(snapshot, diagnosis->time) ||
        !tracked_incident_around(store, config_instance(snapshot->config), diagnosis->time)) {
        incident_keep(snapshot, diagnosis, true, store);
    }
}

static void diagnosis_track(const Snapshot *snapshot, PollProgress advance, Diagnosis *diagnosis,
                            Store *store) {
    const LiveSlo *slo = snapshot_slo(snapshot, diagnosis->objective.text);
    g_autoptr(GArray) tracked = tracked_incidents_read(store, config_instance(snapshot->config));
    TrackedIncident open = tracked_incidents_open_under(tracked, slo->text);
    if (diagnosis->time.end <= advance.late && (!open.id || diagnosis->time.end < open.time.end)) {
        return;
    }
    TimeRange since = {diagnosis->time.end, open.id ? open.time.start : snapshot->window.end};
    if (diagnosis->time.end <= advance.progress && has_recovered(snapshot, slo, since)) {
        past_incident_track(snapshot, diagnosis, store);
        return;
    }
    if (open.id && diagnosis->time.end < open.time.start) {
        return; /* only missing data lies between the two */
    }
    if (!open.id) {
        incident_keep(snapshot, diagnosis, false, store);
    } else if (has_recovered(snapshot, slo, (TimeRange){open.time.end, diagnosis->time.start})) {
        open.open = false;
        tracked_incident_write(store, &open);
        incident_keep(snapshot, diagnosis, false, store);
    } else if (open.time.start <= snapshot_span(snapshot).start ||
               (advance.is_out_of_memory && !snapshot_covers(snapshot, open.time))) {
        /* Its baseline is leaving the window: the evidence that it has is the better. */
        store_extend(store, open.id, diagnosis->time.end, NULL);
    } else {
        diagnosis->time.start = MIN(diagnosis->time.start, open.time.start);
        incident_keep(snapshot, diagnosis, false, store);
    }
}

void tracking_record(const Snapshot *snapshot, PollProgress advance, const GPtrArray *diagnoses,
                     Store *store) {
    for (guint i = 0; i < diagnoses->len; i++) {
        diagnosis_track(snapshot, advance, diagnoses->pdata[i], store);
    }
    g_autoptr(GArray) tracked = tracked_incidents_read(store, config_instance(snapshot->config));
    for (guint i = 0; i < tracked->len; i++) {
        TrackedIncident *known = &g_array_index(tracked, TrackedIncident, i);
        if (!known->open || !known->objective) {
            continue;
        }
        const LiveSlo *slo = snapshot_slo(snapshot, known->objective); /* or it is one no longer */
        if (!slo ||
            has_recovered(snapshot, slo, (TimeRange){known->time.end, snapshot->window.end})) {
            known->open = false;
            tracked_incident_write(store, known);
        }
    }
}
