/* Rows gather as doubles in one band of 64. A full band is cut into tiles of 16 columns, the size
 * of the frame's own, so the frame can reuse each tile's memory as soon as it is released.
 *
 * A tile holds floats. If one of its columns moves mostly one way, as a running total does, a
 * second tile holds what rounding took from each value. */
#include "engine/series/sheet.h"

#include <float.h>
#include <math.h>

#include "base/array.h"
#include "base/vector.h"

enum {
    BAND_ROWS = 64,
    STRIPE_COLUMNS = 16,
    WANDERING_MOVES = 6,   /* this many rises and as many falls in a band make no running total */
    PARALLEL_STRIPES = 64, /* fewer are not worth waking a thread for */
};

typedef float TileRow[STRIPE_COLUMNS];

typedef struct {
    TileRow *rounded;
    TileRow *remainders; /* or NULL */
} Patch;

typedef struct {
    GArray *patches; /* Patch, one per band */
    uint32_t value_counts[STRIPE_COLUMNS];
    int unreleased;
} Stripe;

struct Sheet {
    size_t column_count;
    size_t stripe_count;
    Stripe *stripes;
    GArray *times;         /* TimeMs */
    double *band;          /* BAND_ROWS rows of whole stripes; NULL once finished */
    uint32_t *order;       /* the rows by time, once finished */
    size_t remainder_rows; /* in all patches */
};

static void patch_clear(void *data) {
    Patch *patch = data;
    g_free(patch->rounded);
    g_free(patch->remainders);
}

static size_t row_width(const Sheet *sheet) {
    return sheet->stripe_count * STRIPE_COLUMNS;
}

Sheet *sheet_new(size_t column_count) {
    Sheet *sheet = g_new0(Sheet, 1);
    sheet->column_count = column_count;
    sheet->stripe_count = (column_count + STRIPE_COLUMNS - 1) / STRIPE_COLUMNS;
    sheet->stripes = g_new0(Stripe, sheet->stripe_count);
    for (size_t i = 0; i < sheet->stripe_count; i++) {
        Stripe *stripe = &sheet->stripes[i];
        stripe->patches = array_new(sizeof(Patch), patch_clear);
        stripe->unreleased = (int)MIN(column_count - i * STRIPE_COLUMNS, STRIPE_COLUMNS);
    }
    sheet->times = g_array_new(false, false, sizeof(TimeMs));
    sheet->band = g_new0(double, BAND_ROWS *row_width(sheet));
    return sheet;
}

void sheet_free(Sheet *sheet) {
    if (sheet) {
        for (size_t i = 0; i < sheet->stripe_count; i++) {
            g_array_unref(sheet->stripes[i].patches);
        }
        g_free(sheet->stripes);
        g_array_unref(sheet->times);
        g_free(sheet->band);
        g_free(sheet->order);
        g_free(sheet);
    }
}

static size_t band_row_count(const Sheet *sheet) {
    return sheet->times->len % BAND_ROWS;
}

size_t sheet_draft_count(const Sheet *sheet) {
    return BAND_ROWS - band_row_count(sheet);
}

double *sheet_draft(Sheet *sheet, size_t index) {
    return sheet->band + (band_row_count(sheet) + index) * row_width(sheet);
}

/* Returns whether any column lost precision that a rate would need. */
VECTOR_CLONES
static bool round_tile(const double *band, size_t width, size_t rows, bool in_time_order,
                       Stripe *stripe, TileRow *tile) {
    uint32_t present[STRIPE_COLUMNS] = {0};
    uint32_t inexact[STRIPE_COLUMNS] = {0};
    uint32_t rises[STRIPE_COLUMNS] = {0};
    uint32_t falls[STRIPE_COLUMNS] = {0};
    float previous[STRIPE_COLUMNS] = {0};
    for (size_t row = 0; row < rows; row++) {
        const double *values = band + row * width;
#pragma omp simd
        for (size_t lane = 0; lane < STRIPE_COLUMNS; lane++) {
            float value = (float)values[lane];
            float remainder = (float)(values[lane] - value);
            bool finite = fabsf(value) <= FLT_MAX;
            present[lane] += finite;
            inexact[lane] += fabsf(remainder) > 0;
            rises[lane] += value > previous[lane];
            falls[lane] += value < previous[lane];
            previous[lane] = value;
            tile[row][lane] = finite ? value : NAN;
        }
    }
    bool lossy = false;
    for (size_t lane = 0; lane < STRIPE_COLUMNS; lane++) {
        stripe->value_counts[lane] += present[lane];
        bool wanders = in_time_order && MIN(rises[lane], falls[lane]) >= WANDERING_MOVES;
        lossy |= inexact[lane] > 0 && !wanders;
    }
    return lossy;
}

static TileRow *remainders_new(const double *band, size_t width, size_t rows, TileRow *rounded) {
    TileRow *tile = g_new(TileRow, rows);
    for (size_t row = 0; row < rows; row++) {
        for (size_t lane = 0; lane < STRIPE_COLUMNS; lane++) {
            tile[row][lane] = (float)(band[row * width + lane] - rounded[row][lane]);
        }
    }
    return tile;
}

/* Forwards or backwards. */
static bool is_monotonic(const TimeMs *times, size_t count) {
    bool rises = false;
    bool falls = false;
    for (size_t i = 1; i < count; i++) {
        rises |= times[i] > times[i - 1];
        falls |= times[i] < times[i - 1];
    }
    return !rises || !falls;
}

static void seal_band(Sheet *sheet, size_t rows) {
    bool in_time_order = is_monotonic(sheet_times(sheet) + sheet->times->len - rows, rows);
    size_t width = row_width(sheet);
    size_t lossy_count = 0;
#pragma omp parallel for schedule(static) reduction(+ : lossy_count) if (sheet->stripe_count >= PARALLEL_STRIPES)
    for (size_t i = 0; i < sheet->stripe_count; i++) {
        const double *band = sheet->band + i * STRIPE_COLUMNS;
        Patch patch = {g_new(TileRow, rows), NULL};
        if (round_tile(band, width, rows, in_time_order, &sheet->stripes[i], patch.rounded)) {
            patch.remainders = remainders_new(band, width, rows, patch.rounded);
            lossy_count++;
        }
        g_array_append_val(sheet->stripes[i].patches, patch);
    }
    sheet->remainder_rows += lossy_count * rows;
}

void sheet_append(Sheet *sheet, TimeMs time, const double *values) {
    double *row = sheet_draft(sheet, 0);
    if (row != values) {
        memcpy(row, values, sheet->column_count * sizeof *row);
    }
    g_array_append_val(sheet->times, time);
    if (band_row_count(sheet) == 0) {
        seal_band(sheet, BAND_ROWS);
    }
}

size_t sheet_bytes(const Sheet *sheet) {
    size_t rows = sheet->times->len;
    return (rows * sheet->stripe_count + sheet->remainder_rows) * sizeof(TileRow) +
           MIN(rows, BAND_ROWS) * row_width(sheet) * sizeof(double) + rows * sizeof(TimeMs);
}

size_t sheet_row_count(const Sheet *sheet) {
    return sheet->times->len;
}

TimeMs *sheet_times(Sheet *sheet) {
    return (TimeMs *)sheet->times->data;
}

static int row_compare(const void *a, const void *b, void *data) {
    const TimeMs *times = data;
    TimeMs x = times[*(const uint32_t *)a];
    TimeMs y = times[*(const uint32_t *)b];
    return (x > y) - (x < y);
}

void sheet_finish(Sheet *sheet) {
    if (band_row_count(sheet) > 0) {
        seal_band(sheet, band_row_count(sheet));
    }
    g_clear_pointer(&sheet->band, g_free);
    sheet->order = g_new(uint32_t, sheet->times->len);
    for (uint32_t row = 0; row < sheet->times->len; row++) {
        sheet->order[row] = row;
    }
    g_qsort_with_data(sheet->order, (int)sheet->times->len, sizeof *sheet->order, row_compare,
                      sheet_times(sheet));
}

size_t sheet_value_count(const Sheet *sheet, size_t column) {
    return sheet->stripes[column / STRIPE_COLUMNS].value_counts[column % STRIPE_COLUMNS];
}

void sheet_read_column(const Sheet *sheet, size_t column, Sample *samples) {
    const Patch *patches = (Patch *)sheet->stripes[column / STRIPE_COLUMNS].patches->data;
    const TimeMs *times = (TimeMs *)sheet->times->data;
    size_t lane = column % STRIPE_COLUMNS;
    for (size_t i = 0; i < sheet->times->len; i++) {
        uint32_t row = sheet->order[i];
        const Patch *patch = &patches[row / BAND_ROWS];
        double value = patch->rounded[row % BAND_ROWS][lane];
        if (patch->remainders) {
            value += patch->remainders[row % BAND_ROWS][lane];
        }
        if (!isnan(value)) {
            *samples++ = (Sample){times[row], value};
        }
    }
}

float sheet_first_value(const Sheet *sheet, size_t column) {
    const Patch *patches = (Patch *)sheet->stripes[column / STRIPE_COLUMNS].patches->data;
    float value = NAN;
    for (size_t row = 0; row < sheet->times->len && isnan(value); row++) {
        value = patches[row / BAND_ROWS].rounded[row % BAND_ROWS][column % STRIPE_COLUMNS];
    }
    return value;
}

void sheet_negate_column(Sheet *sheet, size_t column) {
    const Patch *patches = (Patch *)sheet->stripes[column / STRIPE_COLUMNS].patches->data;
    size_t lane = column % STRIPE_COLUMNS;
    for (size_t row = 0; row < sheet->times->len; row++) {
        const Patch *patch = &patches[row / BAND_ROWS];
        patch->rounded[row % BAND_ROWS][lane] = 0 - patch->rounded[row % BAND_ROWS][lane];
        if (patch->remainders) {
            patch->remainders[row % BAND_ROWS][lane] *= -1;
        }
    }
}

void sheet_release_column(Sheet *sheet, size_t column) {
    Stripe *stripe = &sheet->stripes[column / STRIPE_COLUMNS];
    if (g_atomic_int_dec_and_test(&stripe->unreleased)) {
        g_array_set_size(stripe->patches, 0);
    }
}
