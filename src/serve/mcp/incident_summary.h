/* serve/mcp/incident_summary.h: an incident in the fewest tokens that still let a model act. What
 * is empty is left out, and every list is bounded. */
#pragma once

#include "base/json_writer.h"
#include "engine/diagnosis/explanation.h"

/* These write members of an open object. */
void incident_summary_write(JsonWriter *writer, const Diagnosis *diagnosis);
void explanation_summary_write(JsonWriter *writer, const Explanation *explanation);
void annotation_summary_write(JsonWriter *writer, const Annotation *annotation);
