#include "engine/diagnosis/plot_data.h"

#include <math.h>

#include "base/array.h"

static void shown_component_clear(void *component) {
    g_free(((ShownComponent *)component)->name);
}

static void shown_call_clear(void *data) {
    ShownCall *call = data;
    g_free(call->caller);
    g_free(call->callee);
}

PlotData plot_data_new(void) {
    return (PlotData){.objective.unit = UNIT_NONE,
                      .distant_baseline.unit = UNIT_NONE,
                      .allowed = {NAN, NAN},
                      .baseline = array_new(sizeof(TimeRange), NULL),
                      .evidence = array_new(sizeof(Curve), curve_clear),
                      .components = array_new(sizeof(ShownComponent), shown_component_clear),
                      .calls = array_new(sizeof(ShownCall), shown_call_clear)};
}

void plot_data_clear(PlotData *plot_data) {
    curve_clear(&plot_data->objective);
    curve_clear(&plot_data->distant_baseline);
    g_array_unref(plot_data->baseline);
    g_array_unref(plot_data->evidence);
    g_array_unref(plot_data->components);
    g_array_unref(plot_data->calls);
}
