#include "report/confidences.h"

#include "report/figures.h"

enum { MOST_SHOWN = 8 };

void json_write_probabilities(JsonWriter *writer, const char *key, const char *measure,
                              const GArray *probabilities) {
    json_begin_array(writer, key);
    for (guint i = 0; probabilities && i < probabilities->len; i++) {
        const NamedProbability *named = &g_array_index(probabilities, NamedProbability, i);
        json_begin_object(writer, NULL);
        json_write_string(writer, "name", named->name);
        json_write_float(writer, measure, (float)named->value);
        json_end_object(writer);
    }
    json_end_array(writer);
}

char *suspect_title(const Suspect *suspect) {
    GString *title = g_string_new(suspect->component);
    if (suspect->part) {
        g_string_append_printf(title, ", %s", suspect->part);
        for (size_t i = 1; i < probabilities_likely(suspect->parts); i++) {
            g_string_append_printf(title, " and %s",
                                   g_array_index(suspect->parts, NamedProbability, i).name);
        }
    }
    return g_string_free(title, false);
}

static void likely_write(Page *page, const char *label, const GArray *probabilities) {
    size_t count = MIN(probabilities_likely(probabilities), MOST_SHOWN);
    if (count == 0) {
        return;
    }
    page_label(page, label);
    for (size_t i = 0; i < count; i++) {
        const NamedProbability *named = &g_array_index(probabilities, NamedProbability, i);
        g_autofree char *value = probability_format(named->value);
        page_write(page, INK_PLAIN, "%s%s %s", i ? ", " : "", named->name, value);
    }
    page_end_line(page);
}

void confidences_write_text(Page *page, const Diagnosis *diagnosis) {
    likely_write(page, "Known problem", diagnosis->problems);
    likely_write(page, "Sensors", diagnosis->confidences.sensors);
}
