/* support/loading.h: loading text as a user's files, and checking the series that come out. */
#pragma once

#include <math.h>

#include "ingest/files/csv_row.h"
#include "ingest/files/loader.h"
#include "support/check.h"

/* 2026-03-02T09:00:00Z, or 1772442000. */
#define MORNING_MS (INT64_C(1772442000) * SECOND_MS)

typedef struct {
    Observations *observations; /* these two are NULL after an error */
    const Frame *frame;
    GError *error;
    char *warnings; /* one a line */
} Loaded;

/* `files` is a name and a text for each, and then NULL. `options` may be NULL. */
Loaded *load_files(const ReadOptions *options, const char *const *files);
/* As the file metrics.csv. */
Loaded *load_text(const ReadOptions *options, const char *text);
void loaded_free(Loaded *loaded);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Loaded, loaded_free)

/* Both fail the test if there is no such series. */
const SeriesInfo *loaded_info(const Loaded *loaded, const char *name);
float loaded_value(const Loaded *loaded, const char *name, size_t epoch);

/* One value for every epoch, to a float's precision; NAN where it is missing. */
#define assert_series(loaded, name, ...)                                                           \
    check_series(loaded, name, (const double[]){__VA_ARGS__},                                      \
                 sizeof((const double[]){__VA_ARGS__}) / sizeof(double), __FILE__, __LINE__)
void check_series(const Loaded *loaded, const char *name, const double *expected, size_t count,
                  const char *file, int line);

void assert_refused(const char *text, const char *message_part);

/* The rows (CsvRow) of comma-separated text. */
GPtrArray *rows_of(const char *text);
