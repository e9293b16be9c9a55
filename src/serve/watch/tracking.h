/* serve/watch/tracking.h: opens, updates and closes the incidents of the SLOs.
 *
 * Only healthy epochs close an incident: more of them than the tolerated gap. A violation that
 * follows a stretch without data, however long, is the same incident. */
#pragma once

#include "serve/watch/outlook.h"

/* Of the instance's open incidents under an SLO, from the first's start to the last's end. It needs
 * an open transaction. */
TimeRange tracking_trouble(Store *store, const char *instance);

/* The diagnoses of the incidents that go on past `progress`, or that are still open. This is the
 * slow part, and writes nothing. */
GPtrArray *tracking_diagnose(const Outlook *outlook, TimeMs progress, Store *store, GError **error);

/* Records those, in the caller's transaction. `is_cramped` says that the window is not held back
 * for the open incidents. */
void tracking_record(const Outlook *outlook, TimeMs progress, bool is_cramped,
                     const GPtrArray *diagnoses, Store *store);
