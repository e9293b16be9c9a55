/* engine/diagnosis/plot_builder.h: choosing and sampling what to draw of an incident. */
#pragma once

#include "engine/belief/beliefs.h"
#include "engine/diagnosis/plot_data.h"
#include "engine/diagnosis/sensor_results.h"

/* Fills new plot data. `objective` may be NULL; `symptoms` is of Symptom. */
void plot_data_gather(PlotData *plot_data, const SensorResults *sensed, const Beliefs *beliefs,
                      const Objective *objective, const GArray *symptoms);
