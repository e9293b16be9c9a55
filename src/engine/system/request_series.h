/* engine/system/request_series.h: the rate, errors and duration of each family of requests. */
#pragma once

#include "engine/system/requests.h"

/* Named as recording rules are: the family's name, and then one of these. */
#define REQUEST_RATE ":rate"          /* of a server's, per operation, and of every outcome */
#define REQUEST_ERRORS ":error_ratio" /* if a label states an outcome */
#define REQUEST_LATENCY ":mean"       /* if they are timed */

/* Adds them to `frame`, whose epochs are the families', and a Meaning for each to `meanings`. */
void request_series_add(const GPtrArray *families, const Profiles *profiles, Frame *frame,
                        GArray *meanings);
