/* support/past.h: made-up signatures, past incidents and stores. */
#pragma once

#include "engine/diagnosis/diagnosis.h"
#include "engine/logs/level.h"
#include "store/store.h"

/* 2026-03-02T00:00:00Z: minutes below count from here. */
#define PAST_START_MS INT64_C(1772409600000)

/* From scores in baseline deviations: "cpu=40 Free=-8". A capital marks a telling series. */
Signature *past_signature(const char *scores);

/* Appends an incident of the instance "default" that lasts 30 minutes; its id is its position,
 * from 1. `label` may be NULL. The result is valid until the next call. */
PastIncident *past_add(PastIncidents *past, int minute, const char *scores, const char *label);

/* A fault in "db" under the SLO "latency < 1", with every field set. */
Diagnosis *past_diagnosis(uint64_t id, int first_minute, int end_minute);

/* A model of one series, different for each `mean`. */
Model past_model(const char *series, float mean);

/* These fail the test on an error. */
Store *past_store(const char *path);
/* Takes the diagnosis, and returns the id that the store gave it. */
uint64_t past_record(Store *store, Diagnosis *diagnosis);
void past_save_template(Store *store, uint64_t id, const char *text, LogLevel level);
size_t past_count(Store *store);
/* The caller frees it. */
char *past_export(Store *store);
