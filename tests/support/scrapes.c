#include "support/scrapes.h"

#include <math.h>

#include "engine/series/series_info.h"

typedef struct {
    char *name;
    double total;
    GArray *values; /* double, one per time so far; NaN for none */
} Scraped;

struct Scrapes {
    TimeMs interval_ms;
    GArray *times;
    GPtrArray *series;
    GHashTable *by_name;
    GString *target;
    GRand *random;
};

static void scraped_free(void *data) {
    Scraped *scraped = data;
    g_free(scraped->name);
    g_array_unref(scraped->values);
    g_free(scraped);
}

Scrapes *scrapes_new(TimeMs interval_ms) {
    Scrapes *scrapes = g_new(Scrapes, 1);
    *scrapes = (Scrapes){interval_ms,
                         g_array_new(false, false, sizeof(TimeMs)),
                         g_ptr_array_new_with_free_func(scraped_free),
                         g_hash_table_new(g_str_hash, g_str_equal),
                         g_string_new(NULL),
                         g_rand_new_with_seed(6)};
    return scrapes;
}

void scrapes_free(Scrapes *scrapes) {
    g_array_unref(scrapes->times);
    g_hash_table_unref(scrapes->by_name);
    g_ptr_array_unref(scrapes->series);
    g_string_free(scrapes->target, true);
    g_rand_free(scrapes->random);
    g_free(scrapes);
}

void scrapes_begin(Scrapes *scrapes, TimeMs time) {
    g_array_append_val(scrapes->times, time);
}

void scrapes_target(Scrapes *scrapes, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_string_vprintf(scrapes->target, format, arguments);
    va_end(arguments);
}

/* With no value yet at this time. */
static Scraped *scraped_find(Scrapes *scrapes, const char *metric, const char *labels) {
    g_autofree char *name =
        g_strconcat(metric, "{", labels, *labels && scrapes->target->len ? "," : "",
                    scrapes->target->str, "}", NULL);
    Scraped *scraped = g_hash_table_lookup(scrapes->by_name, name);
    if (!scraped) {
        scraped = g_new(Scraped, 1);
        *scraped = (Scraped){g_steal_pointer(&name), 0, g_array_new(false, false, sizeof(double))};
        g_hash_table_insert(scrapes->by_name, scraped->name, scraped);
        g_ptr_array_add(scrapes->series, scraped);
    }
    while (scraped->values->len + 1 < scrapes->times->len) {
        g_array_append_vals(scraped->values, &(double){NAN}, 1);
    }
    return scraped;
}

void scrapes_set(Scrapes *scrapes, const char *metric, const char *labels, double value) {
    g_array_append_val(scraped_find(scrapes, metric, labels)->values, value);
}

void scrapes_count(Scrapes *scrapes, const char *metric, const char *labels, double rate) {
    Scraped *scraped = scraped_find(scrapes, metric, labels);
    scraped->total += rate * (double)scrapes->interval_ms / SECOND_MS;
    g_array_append_val(scraped->values, scraped->total);
}

double scrapes_vary(Scrapes *scrapes, double value) {
    return value * g_rand_double_range(scrapes->random, 0.95, 1.05);
}

static TimeMs time_at(const Scrapes *scrapes, guint index) {
    return g_array_index(scrapes->times, TimeMs, index);
}

/* The newest value that is at most `lookback_ms` old; else NaN. */
static double value_at(const Scrapes *scrapes, const Scraped *scraped, guint index,
                       TimeMs lookback_ms) {
    for (guint at = index + 1;
         at-- > 0 && time_at(scrapes, index) - time_at(scrapes, at) <= lookback_ms;) {
        double value = at < scraped->values->len ? g_array_index(scraped->values, double, at) : NAN;
        if (!isnan(value)) {
            return value;
        }
    }
    return NAN;
}

#define LOOKBACK_MS (5 * MINUTE_MS)
#define SECONDS "%" G_GINT64_FORMAT

char *scrapes_openmetrics(const Scrapes *scrapes) {
    GString *text = g_string_new(NULL);
    for (guint s = 0; s < scrapes->series->len; s++) {
        const Scraped *scraped = scrapes->series->pdata[s];
        for (guint i = 0; i < scraped->values->len; i++) {
            double value = value_at(scrapes, scraped, i, 0);
            if (!isnan(value)) {
                g_string_append_printf(text, "%s %.10g " SECONDS "\n", scraped->name, value,
                                       time_at(scrapes, i) / SECOND_MS);
            }
        }
    }
    return g_string_free(g_string_append(text, "# EOF\n"), false);
}

char *scrapes_json(const Scrapes *scrapes) {
    GString *text =
        g_string_new("{\"status\":\"success\",\"data\":{\"resultType\":\"matrix\",\"result\":[");
    for (guint s = 0; s < scrapes->series->len; s++) {
        const Scraped *scraped = scrapes->series->pdata[s];
        g_autoptr(SeriesInfo) info = series_info_new(scraped->name);
        g_string_append_printf(text, "%s{\"metric\":{\"__name__\":\"%s\"", s > 0 ? "," : "",
                               info->metric);
        for (size_t i = 0; i < info->label_count; i++) {
            g_string_append_printf(text, ",\"%s\":\"%s\"", info->labels[i].key,
                                   info->labels[i].value);
        }
        g_string_append(text, "},\"values\":[");
        const char *comma = "";
        for (guint i = 0; i < scrapes->times->len; i++) {
            double value = value_at(scrapes, scraped, i, LOOKBACK_MS);
            if (!isnan(value)) {
                g_string_append_printf(text, "%s[" SECONDS ",\"%.10g\"]", comma,
                                       time_at(scrapes, i) / SECOND_MS, value);
                comma = ",";
            }
        }
        g_string_append(text, "]}");
    }
    return g_string_free(g_string_append(text, "]}}\n"), false);
}

char *scrapes_csv(const Scrapes *scrapes) {
    GString *text = g_string_new("Time");
    for (guint s = 0; s < scrapes->series->len; s++) {
        g_autoptr(GString) name = g_string_new(((const Scraped *)scrapes->series->pdata[s])->name);
        g_string_replace(name, "\"", "\"\"", 0);
        g_string_append_printf(text, ",\"%s\"", name->str);
    }
    for (guint i = 0; i < scrapes->times->len; i++) {
        g_string_append_printf(text, "\n" SECONDS, time_at(scrapes, i) / SECOND_MS);
        for (guint s = 0; s < scrapes->series->len; s++) {
            double value = value_at(scrapes, scrapes->series->pdata[s], i, LOOKBACK_MS);
            g_string_append_c(text, ',');
            if (!isnan(value)) {
                g_string_append_printf(text, "%.10g", value);
            }
        }
    }
    return g_string_free(g_string_append_c(text, '\n'), false);
}
