/* engine/slo/failures.h: series that count failures. An exporter makes one only at the first
 * failure, so before that it is not missing but zero. */
#pragma once

#include "engine/system/observations.h"

/* Whether a label of this name tells how requests ended: code, status, outcome. */
bool label_is_outcome(const char *key);

/* Whether such a label's value is a failure's: 503, DeadlineExceeded. */
bool outcome_is_failure(const char *outcome);

bool series_counts_failures(const Observations *observations, size_t series);
