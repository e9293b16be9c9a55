/* base/quantity.h: a value and its unit, short enough to take in at a glance. */
#pragma once

#include "base/unit.h"

/* What a frame holds for +Inf: past any bound, and yet its square is finite. */
#define VALUE_INFINITE 1e18

/* Three significant digits, in the multiple of the unit that suits the value: "200 ms", "1.5 GiB",
 * "12.3k", "42/min". A ratio is a percentage, with the digits that tell it from 100%. NaN is
 * "no data". The same in any locale. The caller frees it. */
char *quantity_format(double value, Unit unit);
