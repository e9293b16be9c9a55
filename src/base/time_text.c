#include "base/time_text.h"

#include <math.h>

#include "base/error.h"
#include "base/unit.h"

/* Longer than any recording, and short enough that sums of times cannot overflow. */
#define MAX_DURATION_MS (1000 * 365 * DAY_MS)

static bool period_seconds(const char *word, size_t length, double *seconds) {
    Unit unit;
    if (length == 1 && (*word == 'm' || *word == 'w')) {
        *seconds = *word == 'm' ? 60 : 7 * 86400;
        return true;
    }
    if (!unit_parse(word, length, &unit) || unit.dimension != DIMENSION_TIME || unit.per_second) {
        return false;
    }
    *seconds = unit.scale;
    return true;
}

bool duration_parse(const char *text, TimeMs *duration, GError **error) {
    double total = 0;
    const char *at = text + strspn(text, " ");
    bool valid = *at != '\0';
    while (valid && *at && strcmp(text, "0") != 0) {
        char *end;
        double count = g_ascii_strtod(at, &end);
        valid = end > at && end == at + strspn(at, "0123456789.");
        const char *word = end + strspn(end, " ");
        size_t length = strcspn(word, "0123456789 ");
        double seconds = 0;
        valid = valid && period_seconds(word, length, &seconds);
        total += count * seconds * (double)SECOND_MS;
        at = word + length + strspn(word + length, " ");
    }
    if (!valid || !(total <= (double)MAX_DURATION_MS)) {
        return error_set(error, ERROR_INPUT,
                         "\"%s\" is not a duration; write one such as 90s, 5m or 1h30m", text);
    }
    *duration = llround(total);
    return true;
}

GTimeZone *time_zone_parse(const char *text, GError **error) {
    if (g_ascii_strcasecmp(text, "local") == 0) {
        return g_time_zone_new_local();
    }
    if (g_ascii_strcasecmp(text, "utc") == 0) {
        return g_time_zone_new_utc();
    }
    /* GLib would read UTC+2 as POSIX does: two hours behind. People mean ahead. */
    const char *name = text;
    if ((g_str_has_prefix(text, "UTC") || g_str_has_prefix(text, "GMT")) && text[3] != '\0') {
        name += 3;
    }
    g_autofree char *padded = strlen(name) == 2 && strchr("+-", name[0])
                                  ? g_strdup_printf("%c0%c", name[0], name[1])
                                  : g_strdup(name);
    GTimeZone *zone = *padded ? g_time_zone_new_identifier(padded) : NULL;
    if (!zone) {
        error_set(error, ERROR_INPUT,
                  "\"%s\" is not a time zone; write one such as Europe/Berlin, UTC or +02:00",
                  text);
    }
    return zone;
}

static bool parse_relative(const char *text, TimeMs from, TimeMs *time, GError **error) {
    TimeMs distance = 0;
    if (*text && !duration_parse(text + 1, &distance, error)) {
        return false;
    }
    *time = *text == '-' ? from - distance : from + distance;
    return true;
}

bool instant_parse(const char *text, const TimeContext *context, TimeMs *time, GError **error) {
    bool from_now = g_ascii_strncasecmp(text, "now", 3) == 0;
    const char *rest = from_now ? text + 3 + strspn(text + 3, " ") : text;
    if (*rest == '-' || (from_now && (*rest == '+' || *rest == '\0'))) {
        return parse_relative(rest, context->now, time, error);
    }
    TimestampFields fields;
    if (!timestamp_parse(text, strlen(text), &fields)) {
        return error_set(error, ERROR_INPUT,
                         "\"%s\" is not a time; write one such as 2026-03-02T12:00:00Z, "
                         "1772452800, -2h or now",
                         text);
    }
    switch (timestamp_resolve(&fields, context->date_order, context->zone, time, NULL)) {
    case TIMESTAMP_OK:
        return true;
    case TIMESTAMP_AMBIGUOUS:
        return error_set(error, ERROR_INPUT,
                         "\"%s\" could have the day or the month first; write the year first, or "
                         "give --date-order dmy or mdy",
                         text);
    case TIMESTAMP_INVALID:
        return error_set(error, ERROR_INPUT, "\"%s\" is no date in the given --date-order", text);
    default:
        return error_set(error, ERROR_INPUT,
                         "the clocks changed at \"%s\"; add its offset, such as +01:00", text);
    }
}

/* As in ISO 8601, an end that is only a time of day has the start's date, and its zone unless it
 * names one. */
static char *with_date_of(const char *start, const char *end) {
#define CLOCK_AND_ZONE "(\\d\\d?:\\d\\d(?::[\\d.]+)?)( ?(?:[Zz]|UTC|[+-][\\d:]+)?)\\z"
    g_auto(GStrv) from = g_regex_split_simple("(?<=[ T])" CLOCK_AND_ZONE, start, G_REGEX_RAW, 0);
    g_auto(GStrv) to = g_regex_split_simple("^" CLOCK_AND_ZONE, end, G_REGEX_RAW, 0);
    return g_strv_length(from) > 2 && g_strv_length(to) > 2
               ? g_strconcat(from[0], to[1], *to[2] ? to[2] : from[2], NULL)
               : g_strdup(end);
}

bool time_range_parse(const char *text, const TimeContext *context, TimeRange *range,
                      GError **error) {
    const char *dots = strstr(text, "..");
    if (!dots) {
        return error_set(error, ERROR_INPUT,
                         "\"%s\" is not a range; write START..END, such as "
                         "2026-03-02T12:00Z..2026-03-02T12:30Z or -2h..now",
                         text);
    }
    g_autofree char *start = g_strstrip(g_strndup(text, (size_t)(dots - text)));
    g_autofree char *rest = g_strstrip(g_strdup(dots + 2));
    g_autofree char *end = with_date_of(start, rest);
    if (!instant_parse(start, context, &range->start, error) ||
        !(*end == '+' ? parse_relative(end, range->start, &range->end, error)
                      : instant_parse(end, context, &range->end, error))) {
        return false;
    }
    if (time_range_is_empty(*range)) {
        return error_set(error, ERROR_INPUT, "\"%s\" must end after it starts", text);
    }
    return true;
}

static TimeMs milliseconds_of(TimeMs time) {
    return (time % SECOND_MS + SECOND_MS) % SECOND_MS;
}

char *instant_format_in(TimeMs time, GTimeZone *zone, const char *format) {
    int64_t seconds = (time - milliseconds_of(time)) / SECOND_MS;
    g_autoptr(GDateTime) utc = g_date_time_new_from_unix_utc(seconds);
    g_autoptr(GDateTime) local = utc && zone ? g_date_time_to_timezone(utc, zone) : NULL;
    /* Outside the years 1 to 9999 there is only the number. */
    return utc ? g_date_time_format(local ? local : utc, format)
               : g_strdup_printf("%" G_GINT64_FORMAT, seconds);
}

/* %Y would leave out a year's leading zeros. */
char *instant_format(TimeMs time) {
    g_autofree char *seconds = instant_format_in(time, NULL, "%C%y-%m-%dT%H:%M:%S");
    int milliseconds = (int)milliseconds_of(time);
    return milliseconds ? g_strdup_printf("%s.%03dZ", seconds, milliseconds)
                        : g_strdup_printf("%sZ", seconds);
}

char *duration_format(TimeMs duration) {
    static const struct {
        TimeMs length;
        const char *symbol;
    } units[] = {{DAY_MS, "d"}, {HOUR_MS, "h"}, {MINUTE_MS, "min"}, {SECOND_MS, "s"}, {1, "ms"}};
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++) {
        if (duration >= units[i].length) {
            GString *text = g_string_new(NULL);
            g_string_printf(text, "%" G_GINT64_FORMAT " %s", duration / units[i].length,
                            units[i].symbol);
            TimeMs rest = duration % units[i].length;
            if (i + 1 < G_N_ELEMENTS(units) && rest >= units[i + 1].length) {
                g_string_append_printf(text, " %" G_GINT64_FORMAT " %s", rest / units[i + 1].length,
                                       units[i + 1].symbol);
            }
            return g_string_free(text, false);
        }
    }
    return g_strdup("0 s");
}

char *time_range_format(TimeRange range) {
    g_autofree char *start = instant_format(range.start);
    g_autofree char *end = instant_format(range.end);
    return g_strconcat(start, "..", end, NULL);
}
