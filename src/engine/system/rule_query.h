/* engine/system/rule_query.h: the PromQL for a series that a profile's rule makes. */
#pragma once

#include "engine/system/profile.h"

/* A template, as SeriesInfo.query is, for a series that has `step_ms` between its samples.
 * `divisor` is the one of the rule's that had data, or NULL. Interned. */
const char *rule_query(const ProfileRule *rule, const SeriesFilter *divisor, TimeMs step_ms);

/* Likewise for the rate of one part of the rule's requests. `matchers` may be NULL. The caller
 * frees it. */
char *requests_query(const ProfileRule *rule, const char *metric, const char *matchers,
                     TimeMs step_ms);
