/* report/confidences.h: what an expert's network adds to a diagnosis. */
#pragma once

#include "base/json_writer.h"
#include "engine/diagnosis/diagnosis.h"
#include "report/page.h"

/* An array of {"name": ..., `measure`: ...}. `probabilities` may be NULL. */
void json_write_probabilities(JsonWriter *writer, const char *key, const char *measure,
                              const GArray *probabilities);

/* "db", "db, disk" or "db, disk and network". The caller frees it. */
char *suspect_title(const Suspect *suspect);

/* The likely known problems and the sensors that fired, if there are any. */
void confidences_write_text(Page *page, const Diagnosis *diagnosis);
