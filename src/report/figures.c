#include "report/figures.h"

#include <math.h>
#include <stdbool.h>

#include "base/text.h"
#include "engine/logs/mask.h"
#include "engine/series/series_info.h"

static char *sparkline_from(double low, const float *values, size_t count) {
    static const char *const bars[] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    double high = -INFINITY;
    for (size_t i = 0; i < count; i++) {
        if (isfinite(values[i])) {
            low = fmin(low, values[i]);
            high = fmax(high, values[i]);
        }
    }
    size_t top = G_N_ELEMENTS(bars) - 1;
    double bars_per_unit = high > low ? (double)top / (high - low) : 0;
    GString *line = g_string_new(NULL);
    for (size_t i = 0; i < count; i++) {
        g_string_append(line, isfinite(values[i]) ? bars[lround((values[i] - low) * bars_per_unit)]
                                                  : "·");
    }
    return g_string_free(line, false);
}

char *sparkline_format(const float *values, size_t count) {
    return sparkline_from(INFINITY, values, count);
}

char *sparkline_format_rates(const float *values, size_t count) {
    return sparkline_from(0, values, count);
}

char *probability_format(double probability) {
    return probability < 0.005    ? g_strdup("<1%")
           : probability >= 0.995 ? g_strdup(">99%")
                                  : g_strdup_printf("%.0f%%", 100 * probability);
}

/* Labels that say where a replica runs or how it is scraped, which its name already settles. */
static bool is_placement(const char *key) {
    static const char *const keys[] = {"endpoint",   "id",           "image",     "instance",
                                       "job",        "metrics_path", "namespace", "node",
                                       "prometheus", "service",      "uid",       NULL};
    return g_strv_contains(keys, key);
}

char *series_title(const char *series, const char *component, const char *replica,
                   const char *message) {
    if (message) {
        return g_strdup_printf("%s log \"%s\"", component, message);
    }
    g_autoptr(SeriesInfo) info = series_info_new(series);
    GString *title = g_string_new(info->metric);
    const char *owner = replica ? replica : component;
    for (size_t i = 0; i < info->label_count; i++) {
        const Label *label = &info->labels[i];
        if (!g_str_equal(label->value, component) && !g_str_equal(label->value, owner) &&
            !(replica && is_placement(label->key))) {
            g_string_append_printf(title, " %s=%s", label->key, label->value);
        }
    }
    if (info->label_count > 0 && !g_str_has_prefix(info->metric, owner)) {
        g_string_prepend(g_string_prepend_c(title, ' '), owner);
    }
    return g_string_free(title, false);
}

char *symptom_title(const Symptom *symptom) {
    return symptom->phrase ? g_strdup(symptom->phrase)
                           : series_title(symptom->series, symptom->component, symptom->replica,
                                          symptom->message);
}

char *count_format(size_t count, const char *noun) {
    return g_strdup_printf("%zu %s%s", count, noun, count == 1 ? "" : "s");
}

char *log_record_format(const char *record, const char *template_text, size_t width) {
    enum { OPENING_BYTES = 16 };
    const char *opening = template_text + strspn(template_text, MASK " ");
    size_t length = MIN(strcspn(opening, MASK "\""), OPENING_BYTES);
    const char *message = memmem(record, strlen(record), opening, length);
    bool skips = message && strlen(record) > width && (size_t)(message - record) > width / 3;
    g_autofree char *shown = skips ? g_strconcat("…", message, NULL) : g_strdup(record);
    return text_fit(shown, width, TEXT_CUT_END);
}
