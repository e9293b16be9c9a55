/* report/diagnosis_text.h: diagnoses for a person. The answer comes first, and fits a screen. */
#pragma once

#include "engine/diagnosis/diagnosis.h"
#include "report/page.h"

/* The answer in a few words: "db, disk  94%", "the load rose". The caller frees it. */
char *diagnosis_headline(const Diagnosis *diagnosis);

void diagnosis_write_text(Page *page, const Diagnosis *diagnosis);

/* What that writes before its evidence, calls the evidence, and writes after it. */
void diagnosis_write_answer(Page *page, const Diagnosis *diagnosis);
const char *diagnosis_evidence_label(const Diagnosis *diagnosis);
void diagnosis_write_context(Page *page, const Diagnosis *diagnosis);

/* At least one Diagnosis, in order of time. Several get a line each, and the latest its details. */
void diagnoses_write_text(Page *page, const GPtrArray *diagnoses);
