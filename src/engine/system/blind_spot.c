#include "engine/system/blind_spot.h"

static void blind_spot_clear(void *data) {
    BlindSpot *spot = data;
    g_free(spot->component);
    g_free(spot->text);
}

GArray *blind_spots_new(void) {
    GArray *spots = g_array_new(false, true, sizeof(BlindSpot));
    g_array_set_clear_func(spots, blind_spot_clear);
    return spots;
}

void blind_spots_add(GArray *spots, BlindKind kind, const char *component, TimeRange time,
                     const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    BlindSpot spot = {kind, g_strdup(component), g_strdup_vprintf(format, arguments), time};
    va_end(arguments);
    g_array_append_val(spots, spot);
}

const char *blind_kind_name(BlindKind kind) {
    static const char *const names[BLIND_KIND_COUNT] = {
        [BLIND_PARTIAL] = "partial", [BLIND_DEAD_TARGET] = "dead_target", [BLIND_STALE] = "stale",
        [BLIND_NO_DATA] = "no_data", [BLIND_NO_BASELINE] = "no_baseline",
    };
    return names[kind];
}
