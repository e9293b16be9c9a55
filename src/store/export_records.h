/* store/export_records.h: what an export holds besides incidents. */
#pragma once

#include "engine/system/change.h"
#include "store/diagnosis_record.h"
#include "store/template_rows.h"

/* The key that marks a document as an export. Its value is the format's version. */
#define EXPORT_MARK "culprit_store"

typedef struct {
    const char *instance;
    const char *origin;
    Model model;
    TrackRecord trust;
} ModelRecord;

ModelRecord model_record_of(const char *instance, const EnsembleMember *member);

Description model_record_describe;
Description template_row_describe; /* decoding, the caller frees the text */

typedef struct {
    const char *instance; /* interned */
    Change change;
} InstanceChange;

Description instance_change_describe;
