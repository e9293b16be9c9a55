#include "engine/logs/access_line.h"

#include <math.h>

#include "base/number.h"
#include "base/unit.h"

int access_status(Slice text) {
    int status =
        slice_length(text) == 3 && slice_is_all(text, G_ASCII_DIGIT) ? slice_number(text) : 0;
    return status >= 100 && status < 600 ? status : 0;
}

void access_split_request(Slice text, Request *request) {
    request->method = slice_take_until(&text, ' ');
    request->path = slice_take_until(&text, ' ');
    if (slice_take(&request->path, "http://") || slice_take(&request->path, "https://")) {
        request->path.at = slice_find(request->path, '/');
    }
}

double access_duration(Slice text, double seconds_each) {
    double number = NAN;
    size_t length = number_scan(text.at, slice_length(text), &number);
    Unit unit;
    if (length == 0 || !isfinite(number)) {
        return NAN;
    }
    if (length == slice_length(text)) {
        return number * seconds_each;
    }
    bool timed = unit_parse(text.at + length, slice_length(text) - length, &unit) &&
                 unit.dimension == DIMENSION_TIME;
    return timed ? number * unit.scale : NAN;
}

/* Of those in quotes, only a decimal number counts. */
static double find_duration(Slice text, bool *assumed_microseconds) {
    Slice last = {0};
    size_t bare_fields = 0;
    while (!slice_is_empty(text)) {
        if (slice_take(&text, "\"")) {
            Slice quoted = slice_take_quoted(&text);
            bool numeric = g_ascii_isdigit(slice_peek(quoted, 0)) && slice_has(quoted, '.');
            double seconds = numeric ? access_duration(quoted, 1) : NAN;
            if (!isnan(seconds)) {
                return seconds;
            }
            slice_take(&text, " ");
            last = (Slice){0};
            continue;
        }
        last = slice_take_until(&text, ' ');
        bare_fields++;
        Slice value = last;
        if (slice_take(&value, "rt=") || slice_take(&value, "request_time=")) {
            slice_take(&value, "\"");
            return access_duration(slice_take_until(&value, '"'), 1);
        }
        double seconds = access_duration(value, slice_has(value, '.') ? 1 : NAN);
        if (!isnan(seconds)) {
            return seconds;
        }
    }
    if (bare_fields != 1 || !slice_is_all(last, G_ASCII_DIGIT)) {
        return NAN;
    }
    *assumed_microseconds = true;
    return access_duration(last, 1e-6);
}

/* Envoy has flags in place of the size, and then "RECEIVED SENT MILLISECONDS UPSTREAM" before a
 * quoted field. */
static double find_envoy_duration(Slice text) {
    size_t numbers = 0;
    while (!slice_is_empty(text)) {
        Slice word = slice_take_until(&text, ' ');
        numbers = slice_is_all(word, G_ASCII_DIGIT) ? numbers + 1 : 0;
        if (numbers == 3) {
            slice_take_until(&text, ' ');
            return slice_take(&text, "\"") ? access_duration(word, 1e-3) : NAN;
        }
    }
    return NAN;
}

bool access_line_read(Slice text, Request *request, bool *assumed_microseconds) {
    /* A virtual host may come first. */
    if (slice_peek(text, 0) != '"' && !slice_has(slice_take_until(&text, ' '), '.')) {
        return false;
    }
    if (!slice_take(&text, "\"")) {
        return false;
    }
    Slice quoted = slice_take_quoted(&text);
    int status = !slice_is_empty(slice_take_all(&text, G_ASCII_SPACE))
                     ? access_status(slice_take_until(&text, ' '))
                     : 0;
    if (status == 0) {
        return false;
    }
    bool has_size = g_ascii_isdigit(slice_peek(slice_take_until(&text, ' '), 0));
    double seconds = has_size ? NAN : find_envoy_duration(text);
    *request =
        (Request){.status = status,
                  .seconds = isnan(seconds) ? find_duration(text, assumed_microseconds) : seconds};
    access_split_request(quoted, request);
    return true;
}
