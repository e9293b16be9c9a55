/* engine/slo/spelling.h: whether two texts state one SLO. */
#pragma once

#include <stdbool.h>

/* True if they differ at most in spacing outside quotes, and in && and || for "and" and "or".
 * NULL, for no SLO, is the same only as NULL. */
bool objective_is_same(const char *a, const char *b);
