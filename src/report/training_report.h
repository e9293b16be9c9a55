/* report/training_report.h: what the network said of labelled windows, before and after. */
#pragma once

#include "base/notices.h"
#include "engine/diagnosis/diagnosis.h"
#include "report/page.h"

typedef struct {
    const GArray *windows;   /* LabelledWindow */
    const GPtrArray *before; /* a Diagnosis per window */
    const GPtrArray *after;  /* likewise; NULL if they were only checked */
} Training;

void training_write_text(Page *page, const Training *training);

/* The caller frees it. */
char *training_json(const Training *training, const Notices *notices);
