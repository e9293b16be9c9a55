/* store/incidents.h: keeping incidents and their annotations, and getting them back.
 *
 * An incident is the same as a stored one when instance and SLO match and the times overlap. If
 * the user marked either, the times must be equal: another range is another incident. */
#pragma once

#include "base/notices.h"
#include "engine/diagnosis/diagnosis.h"
#include "store/store.h"

/* What the run that made some diagnoses could see. Zero is the default for each field. */
typedef struct {
    TimeRange data;    /* the span of its inputs; empty for all of time */
    bool window_given; /* the user named the incident's times, rather than the SLO */
    bool watched;      /* the service has already counted these epochs in its models' trust */
} RunCoverage;

/* Records each Diagnosis; the models that a new one taught join its instance's. One that the store
 * has already is given the stored id and annotation, and replaces the evidence unless the stored
 * view is the better: that is a warning. `notices` may be NULL. */
bool store_record(Store *store, GPtrArray *diagnoses, RunCoverage coverage, Notices *notices,
                  GError **error);

/* Moves its end, and keeps its evidence. */
bool store_extend(Store *store, uint64_t id, TimeMs end, GError **error);

/* The id that starts with `prefix`. It is an error if there is none, or more than one. */
bool store_resolve(Store *store, const char *prefix, uint64_t *id, GError **error);

/* With its annotation and signature, but no recall result. */
Diagnosis *store_load_incident(Store *store, uint64_t id, GError **error);

/* Sets its recall result: what `past` holds that is like it. */
bool store_recall(Store *store, Diagnosis *diagnosis, const PastIncidents *past, GError **error);

/* Those two together. */
Diagnosis *store_recall_incident(Store *store, uint64_t id, const PastIncidents *past,
                                 GError **error);

/* The same without its plot data, for a list. */
Diagnosis *store_recall_brief(Store *store, uint64_t id, const PastIncidents *past, GError **error);

/* Every incident, in the order they were first recorded. */
PastIncidents *store_load_past_incidents(Store *store, GError **error);
