/* engine/diagnosis/expert_query.h: the suspects, and each verdict's probability, by an expert's
 * network. */
#pragma once

#include "base/notices.h"
#include "engine/belief/beliefs.h"
#include "engine/belief/network_spec.h"
#include "engine/diagnosis/diagnosis.h"
#include "engine/diagnosis/sensor_results.h"

/* In place of ranking_query. A tier is the graph's component of the same name;
 * `beliefs` holds the other components innocent. */
bool expert_query(const NetworkSpec *network_spec, const GArray *labelled_examples,
                  const SensorResults *sensed, Beliefs *beliefs, Diagnosis *diagnosis,
                  Notices *notices, GError **error);
