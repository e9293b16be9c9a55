/* store/export_import.h: a whole store as one JSON document, and back. Both work a record at a
 * time. */
#pragma once

#include "base/input_stream.h"
#include "store/store.h"

/* Takes the next piece of an export. */
typedef void ExportSink(const char *text, void *data);

bool store_export(Store *store, ExportSink *sink, void *data, GError **error);

typedef struct {
    size_t added;    /* incidents */
    size_t present;  /* incidents that the store had already */
    size_t models;   /* in the export, */
    size_t examples; /* as these are: windows that drills or `train` labelled */
} ImportSummary;

/* Adds what the store lacks, and changes nothing that it has: where two annotations disagree, it
 * warns. Into an empty store, that restores exactly what was exported. */
bool store_import(Store *store, InputStream *input, ImportSummary *summary, Notices *notices,
                  GError **error);
