/* report/miss_ratios.h: a miss-ratio curve at some cache sizes, a GArray of size_t. */
#pragma once

#include "engine/sensors/miss_ratio_curve.h"
#include "report/page.h"

void miss_ratios_write_text(Page *page, const MissRatioCurve *curve, const GArray *sizes);

/* The caller frees it. */
char *miss_ratios_json(const MissRatioCurve *curve, const GArray *sizes);
