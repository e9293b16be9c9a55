/* report/explanation_report.h: the answer to "why this component?", as text and as JSON. */
#pragma once

#include "engine/diagnosis/explanation.h"
#include "report/page.h"

/* The caller frees it. */
char *explanation_json(const Explanation *explanation);

void explanation_write_text(Page *page, const Explanation *explanation, const Diagnosis *diagnosis);
