/* report/survey_report.h: what a store holds. docs/memory.md lists the JSON members. */
#pragma once

#include "base/notices.h"
#include "engine/recall/survey.h"
#include "report/page.h"

/* The caller frees it. */
char *survey_json(const Survey *survey, const Notices *notices);

/* The problems that recurred, then the incidents; unless `all`, about a screen of them. */
void survey_write_text(Page *page, const Survey *survey, bool all);
