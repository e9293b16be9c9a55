/* engine/series/sheet.h: the rows of a wide table, kept compactly until the frame's epochs are
 * known.
 *
 * Values come back as floats, except in columns that might be running totals: those keep 48 bits,
 * so that their differences survive. */
#pragma once

#include <glib.h>

#include "engine/series/samples.h"

/* Filled by one thread. After sheet_finish, any number may read and release columns. */
typedef struct Sheet Sheet;

Sheet *sheet_new(size_t column_count);
void sheet_free(Sheet *sheet);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sheet, sheet_free)

/* Room for the next rows, in which threads can prepare them: a draft that is appended in its turn
 * is not copied. There is always at least one, and all last until the last is appended. */
size_t sheet_draft_count(const Sheet *sheet);
double *sheet_draft(Sheet *sheet, size_t index);

/* Rows may come in any order. NaN is missing, and so is what a float cannot hold. */
void sheet_append(Sheet *sheet, TimeMs time, const double *values);

/* The memory that its rows have taken so far. */
size_t sheet_bytes(const Sheet *sheet);

size_t sheet_row_count(const Sheet *sheet);
/* In the order of appending. They may be changed until sheet_finish. */
TimeMs *sheet_times(Sheet *sheet);
void sheet_finish(Sheet *sheet);

size_t sheet_value_count(const Sheet *sheet, size_t column);

/* Writes the column's sheet_value_count samples, sorted by time. */
void sheet_read_column(const Sheet *sheet, size_t column, Sample *samples);

/* The first that was appended; NaN if it has none. After sheet_finish. */
float sheet_first_value(const Sheet *sheet, size_t column);

/* After sheet_finish, and before any other thread reads. */
void sheet_negate_column(Sheet *sheet, size_t column);

/* Promises not to read the column again, so that its memory can go to the frame. */
void sheet_release_column(Sheet *sheet, size_t column);
