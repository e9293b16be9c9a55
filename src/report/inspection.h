/* report/inspection.h: how each series was read, so that a wrong guess can be seen. */
#pragma once

#include "base/notices.h"
#include "engine/system/observations.h"
#include "report/page.h"

/* A row per series, by component; then how to override a guess. */
void inspection_write_text(Page *page, const Observations *observations, const Notices *notices);

/* The series are in the order of the inputs. The caller frees it. */
char *inspection_json(const Observations *observations, const Notices *notices);
