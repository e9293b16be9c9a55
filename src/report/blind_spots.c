#include "report/blind_spots.h"

#include "engine/system/blind_spot.h"
#include "report/json_fields.h"

enum { MOST_LINES = 4 };

void blind_spots_write_text(Page *page, const GArray *spots) {
    guint shown = spots->len > MOST_LINES && !page->style.markdown ? MOST_LINES - 1 : spots->len;
    for (guint i = 0; i < shown; i++) {
        page_label(page, i == 0 ? "Not seen" : "");
        page_write(page, INK_PLAIN, "%s", g_array_index(spots, BlindSpot, i).text);
        page_end_line(page);
    }
    if (shown < spots->len) {
        page_label(page, "");
        page_write(page, INK_FAINT, "and %u more, which --json lists", spots->len - shown);
        page_end_line(page);
    }
}

void blind_spots_write_json(JsonWriter *writer, const GArray *spots) {
    json_begin_array(writer, "not_seen");
    for (guint i = 0; i < spots->len; i++) {
        const BlindSpot *spot = &g_array_index(spots, BlindSpot, i);
        json_begin_object(writer, NULL);
        json_write_string(writer, "kind", blind_kind_name(spot->kind));
        json_write_string(writer, "component", spot->component);
        json_write_string(writer, "text", spot->text);
        json_write_range(writer, spot->time);
        json_end_object(writer);
    }
    json_end_array(writer);
}
