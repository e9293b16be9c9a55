/* engine/logs/coverage.h: the stretches of time that a log covers. There, no record means that none
 * was written; elsewhere it means nothing. */
#pragma once

#include "engine/logs/tally.h"

/* Of TimeRange, ascending and apart. */
typedef GArray LogCoverage;

/* From the first record of one file to its last, but for holes: silences far longer than the
 * file's pace on both sides of them explains. `activity` is settled at `grain` seconds. */
LogCoverage *coverage_from_activity(const LogTally *activity, uint32_t grain);

LogCoverage *coverage_new(void);

/* Also closes short gaps, as between a file and the one that it was rotated to. */
void coverage_add(LogCoverage *coverage, const LogCoverage *other);

/* How much of `range` is covered. Logarithmic time. */
TimeMs coverage_within(const LogCoverage *coverage, TimeRange range);

/* From its start to its end. */
TimeRange coverage_span(const LogCoverage *coverage);
