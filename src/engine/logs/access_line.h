/* engine/logs/access_line.h: the request in a web server's access log. */
#pragma once

#include "engine/logs/record.h"

/* `text` follows the time of the common log format: `"GET /path HTTP/1.1" 200 512`, and perhaps
 * more. The duration is Envoy's, or the first of: a field such as rt=0.012, a number with a decimal
 * point (seconds, as nginx has it), one with a unit, or a whole number alone after the user agent
 * or the size (microseconds, as Apache has it), which sets `*assumed_microseconds`. */
bool access_line_read(Slice text, Request *request, bool *assumed_microseconds);

/* Three digits, from 100 to 599; else 0. */
int access_status(Slice text);

/* Sets the method and the path from "GET /path HTTP/1.1". */
void access_split_request(Slice text, Request *request);

/* A number with a unit of time, or without one if `seconds_each` is not NaN. Else NaN. */
double access_duration(Slice text, double seconds_each);
