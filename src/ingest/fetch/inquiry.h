/* ingest/fetch/inquiry.h: all that one diagnosis needs, from whatever sources a Config names. */
#pragma once

#include "ingest/prometheus/harvest.h"

/* Asks the config's servers: first when the trouble was, by its alert (name and labels), its
 * incident or its SLOs, and then for the evidence around that time and on earlier days. Rewrites
 * the config's SLOs, times and step to suit the harvest, so use it once, and then diagnose with it.
 * `stop` is as in HttpOptions. With a `journal` (see api.h) the evidence is planned, and not
 * fetched. */
Harvest *inquiry_gather(Config *config, const int *stop, GArray *journal, Notices *notices,
                        GError **error);

/* The asking for times that are known: `windows` holds LabelledWindows, in order of time. */
Harvest *inquiry_gather_windows(Config *config, const GArray *windows, Notices *notices,
                                GError **error);
