#include "engine/logs/proxy_line.h"

#include <math.h>

#include "engine/logs/access_line.h"

static void skip_words(Slice *text, int count) {
    for (int i = 0; i < count; i++) {
        slice_take_until(text, ' ');
    }
}

/* "frontend backend/server 10/0/30/69/109 200 ...": the last of the timers is the whole. */
static bool read_haproxy(Slice head, Request *request) {
    enum { EARLIER_TIMERS = 4 };
    skip_words(&head, 2);
    Slice timers = slice_take_until(&head, ' ');
    for (int i = 0; i < EARLIER_TIMERS; i++) {
        slice_take_until(&timers, '/');
    }
    request->seconds = access_duration(timers, 1e-3);
    request->status = isnan(request->seconds) ? 0 : access_status(slice_take_until(&head, ' '));
    return request->status != 0;
}

/* "balancer client target 0.001 0.2 0.001 200 200 34 366 ": a time is -1 if no target answered. */
static bool read_aws(Slice head, Request *request) {
    enum { TIMES = 3 };
    skip_words(&head, 3);
    request->seconds = 0;
    for (int i = 0; i < TIMES; i++) {
        double seconds = access_duration(slice_take_until(&head, ' '), 1);
        if (isnan(seconds)) {
            return false;
        }
        request->seconds += seconds < 0 ? NAN : seconds;
    }
    request->status = access_status(slice_take_until(&head, ' '));
    return request->status != 0;
}

static Slice take_cell(Slice *row) {
    Slice cell = slice_take_until(row, '|');
    slice_take_all(&cell, G_ASCII_SPACE);
    return slice_take_until(&cell, ' ');
}

/* "200 | 1.2ms | client | GET ", where a minute or more is written as 1m2s. */
static bool read_gin(Slice head, Request *request) {
    request->status = access_status(take_cell(&head));
    Slice duration = take_cell(&head);
    Slice rest = duration;
    Slice minutes = slice_take_all(&rest, G_ASCII_DIGIT);
    request->seconds = slice_take(&rest, "m") && g_ascii_isdigit(slice_peek(rest, 0))
                           ? access_duration(minutes, 60) + access_duration(rest, NAN)
                           : access_duration(duration, NAN);
    take_cell(&head);
    request->method = take_cell(&head);
    return request->status != 0;
}

bool proxy_line_read(Slice text, Request *request) {
    Slice head = slice_take_until(&text, '"');
    if (slice_is_empty(text)) {
        return false;
    }
    Request found = {.path = slice_take_quoted(&text)};
    if (read_haproxy(head, &found) || read_aws(head, &found)) {
        access_split_request(found.path, &found);
    } else if (!read_gin(head, &found)) {
        return false;
    }
    if (!slice_is_all(found.method, G_ASCII_UPPER) || !slice_starts_with(found.path, "/")) {
        return false;
    }
    *request = found;
    return true;
}
