/* report/change_text.h: an incident's changes in words. */
#pragma once

#include "engine/diagnosis/diagnosis.h"
#include "report/page.h"

/* "deploy of web: v2.4.1". The caller frees it. */
char *change_format(const Change *change);

/* "3 min before", "during it". The caller frees it. */
char *change_timing_format(const Change *change, TimeRange incident);

/* The section of the changes that are not blamed; nothing if there are none. */
void changes_write_text(Page *page, const Diagnosis *diagnosis);
