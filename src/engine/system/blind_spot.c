#include "engine/system/blind_spot.h"

#include "base/array.h"

static void blind_spot_clear(void *data) {
    BlindSpot *spot = data;
    g_free(spot->component);
    g_free(spot->text);
}

GArray *blind_spots_new(void) {
    return array_new(sizeof(BlindSpot), blind_spot_clear);
}

void blind_spots_add(GArray *spots, BlindKind kind, const char *component, TimeRange time,
                     const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    BlindSpot spot = {kind, g_strdup(component), g_strdup_vprintf(format, arguments), time};
    va_end(arguments);
    g_array_append_val(spots, spot);
}

Outages blind_spots_take_outages(const GArray *spots, guint *next, TimeRange within) {
    const BlindSpot *all = (const void *)spots->data;
    Outages outages = {.first = &all[*next]};
    for (; *next < spots->len && g_str_equal(all[*next].text, outages.first->text); ++*next) {
        if (time_range_overlaps(all[*next].time, within)) {
            outages.hull = time_range_hull(outages.hull, all[*next].time);
            outages.length += time_range_length(time_range_intersection(all[*next].time, within));
        }
    }
    return outages;
}

const char *blind_kind_name(BlindKind kind) {
    static const char *const names[BLIND_KIND_COUNT] = {
        [BLIND_PARTIAL] = "partial", [BLIND_DEAD_TARGET] = "dead_target", [BLIND_STALE] = "stale",
        [BLIND_NO_DATA] = "no_data", [BLIND_NO_BASELINE] = "no_baseline",
    };
    return names[kind];
}
