#include "engine/logs/access_line.h"

#include <math.h>

#include "base/number.h"
#include "base/unit.h"

int access_status(Span text) {
    int status = span_length(text) == 3 && span_is_all(text, G_ASCII_DIGIT) ? span_number(text) : 0;
    return status >= 100 && status < 600 ? status : 0;
}

void access_split_request(Span text, Request *request) {
    request->method = span_take_until(&text, ' ');
    request->path = span_take_until(&text, ' ');
    if (span_take(&request->path, "http://") || span_take(&request->path, "https://")) {
        request->path.at = span_find(request->path, '/');
    }
}

double access_duration(Span text, double seconds_each) {
    double number = NAN;
    size_t length = number_scan(text.at, span_length(text), &number);
    Unit unit;
    if (length == 0 || !isfinite(number)) {
        return NAN;
    }
    if (length == span_length(text)) {
        return number * seconds_each;
    }
    bool timed = unit_parse(text.at + length, span_length(text) - length, &unit) &&
                 unit.dimension == DIMENSION_TIME;
    return timed ? number * unit.scale : NAN;
}

/* Of those in quotes, only a decimal number counts. */
static double find_duration(Span text, bool *assumed_microseconds) {
    Span last = {0};
    size_t bare_fields = 0;
    while (!span_is_empty(text)) {
        if (span_take(&text, "\"")) {
            Span quoted = span_take_quoted(&text);
            bool numeric = g_ascii_isdigit(span_peek(quoted, 0)) && span_has(quoted, '.');
            double seconds = numeric ? access_duration(quoted, 1) : NAN;
            if (!isnan(seconds)) {
                return seconds;
            }
            span_take(&text, " ");
            last = (Span){0};
            continue;
        }
        last = span_take_until(&text, ' ');
        bare_fields++;
        Span value = last;
        if (span_take(&value, "rt=") || span_take(&value, "request_time=")) {
            span_take(&value, "\"");
            return access_duration(span_take_until(&value, '"'), 1);
        }
        double seconds = access_duration(value, span_has(value, '.') ? 1 : NAN);
        if (!isnan(seconds)) {
            return seconds;
        }
    }
    if (bare_fields != 1 || !span_is_all(last, G_ASCII_DIGIT)) {
        return NAN;
    }
    *assumed_microseconds = true;
    return access_duration(last, 1e-6);
}

/* Envoy has flags in place of the size, and then "RECEIVED SENT MILLISECONDS UPSTREAM" before a
 * quoted field. */
static double find_envoy_duration(Span text) {
    size_t numbers = 0;
    while (!span_is_empty(text)) {
        Span word = span_take_until(&text, ' ');
        numbers = span_is_all(word, G_ASCII_DIGIT) ? numbers + 1 : 0;
        if (numbers == 3) {
            span_take_until(&text, ' ');
            return span_take(&text, "\"") ? access_duration(word, 1e-3) : NAN;
        }
    }
    return NAN;
}

bool access_line_read(Span text, Request *request, bool *assumed_microseconds) {
    /* A virtual host may come first. */
    if (span_peek(text, 0) != '"' && !span_has(span_take_until(&text, ' '), '.')) {
        return false;
    }
    if (!span_take(&text, "\"")) {
        return false;
    }
    Span quoted = span_take_quoted(&text);
    int status = !span_is_empty(span_take_all(&text, G_ASCII_SPACE))
                     ? access_status(span_take_until(&text, ' '))
                     : 0;
    if (status == 0) {
        return false;
    }
    bool has_size = g_ascii_isdigit(span_peek(span_take_until(&text, ' '), 0));
    double seconds = has_size ? NAN : find_envoy_duration(text);
    *request =
        (Request){.status = status,
                  .seconds = isnan(seconds) ? find_duration(text, assumed_microseconds) : seconds};
    access_split_request(quoted, request);
    return true;
}
