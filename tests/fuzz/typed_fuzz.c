/* What is typed after a flag: an SLO, a time, a length, a zone; and a number or a series' name. */
#include "base/number.h"
#include "engine/slo/objective.h"
#include "fuzz/shop.h"

static void read_objective(const char *text) {
    static Observations *shop;
    shop = shop ? shop : fuzz_shop(fuzz_config(), NULL);
    GError *error = NULL;
    g_autoptr(Objective) objective = objective_new(text, shop, NULL, &error);
    if (fuzz_settle(objective, &error) && !objective_is_learned(objective)) {
        g_free(objective_states(objective));
    }
}

static void read_times(const char *text) {
    GError *error = NULL;
    TimeRange range;
    if (fuzz_settle(time_range_parse(text, &fuzz_config()->time, &range, &error), &error)) {
        g_autofree char *start = instant_format(range.start);
        TimeMs again = 0;
        g_assert_true(instant_parse(start, &fuzz_config()->time, &again, NULL));
        g_assert_true(again == range.start && range.start < range.end);
    }
    TimeMs length = 0;
    if (fuzz_settle(duration_parse(text, &length, &error), &error)) {
        g_free(duration_format(length));
    }
    g_autoptr(GTimeZone) zone = time_zone_parse(text, &error);
    fuzz_settle(zone, &error);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autofree char *text = g_strndup(size ? (const char *)data : "", size);
    read_objective(text);
    read_times(text);

    double number = 0;
    if (number_parse((const char *)data, size, &number)) {
        g_assert_true(number == g_ascii_strtod(text, NULL));
    }

    g_autoptr(SeriesInfo) info = series_info_new(text);
    g_free(series_name_format(info->metric, info->labels, info->label_count));
    return 0;
}
