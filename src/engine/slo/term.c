#include "engine/slo/term.h"

#include <math.h>

#include "base/error.h"
#include "base/limits.h"
#include "base/text.h"
#include "engine/slo/failures.h"

TermPool term_pool_make(const Observations *observations, Notices *notices) {
    return (TermPool){observations, notices, g_ptr_array_new_with_free_func(g_free),
                      .recorded = g_hash_table_new(NULL, NULL)};
}

void term_pool_clear(TermPool *pool) {
    g_clear_pointer(&pool->memory, g_ptr_array_unref);
    g_clear_pointer(&pool->recorded, g_hash_table_unref);
}

Term *term_add(TermPool *pool, Term term) {
    Term *own = g_memdup2(&term, sizeof term);
    g_ptr_array_add(pool->memory, own);
    return own;
}

const Term *term_constant(TermPool *pool, double value, Unit unit) {
    if (unit.dimension == DIMENSION_NONE && !unit.per_second) {
        value *= unit.scale;
        unit = UNIT_NONE;
    }
    return term_add(pool, (Term){TERM_CONSTANT, unit, .is_constant = true, .constant = value});
}

float *term_column_new(TermPool *pool, GError **error) {
    size_t epoch_count = frame_epoch_count(pool->observations->frame);
    pool->column_bytes += epoch_count * sizeof(float);
    if (pool->column_bytes > LIMIT_MEMORY_BYTES / 4) {
        error_set(error, ERROR_LIMIT, "its functions need more than %zu bytes; select fewer series",
                  (size_t)LIMIT_MEMORY_BYTES / 4);
        return NULL;
    }
    float *column = g_new(float, epoch_count + 1);
    g_ptr_array_add(pool->memory, column);
    return column;
}

/* Zero in the epochs in which the input has any value, and NaN in the others. */
static const float *zeros_of(TermPool *pool, const char *input) {
    float *zeros = g_hash_table_lookup(pool->recorded, input);
    if (zeros) {
        return zeros;
    }
    const Frame *frame = pool->observations->frame;
    g_autoptr(GArray) members = g_array_new(false, false, sizeof(size_t));
    for (size_t series = 0; series < frame_series_count(frame); series++) {
        g_array_append_vals(members, &series, frame_series(frame, series)->input == input);
    }
    zeros = g_new(float, frame_epoch_count(frame));
    for (size_t epoch = 0; epoch < frame_epoch_count(frame); epoch++) {
        zeros[epoch] = NAN;
        for (guint i = 0; i < members->len && isnan(zeros[epoch]); i++) {
            zeros[epoch] = 0 * frame_get(frame, g_array_index(members, size_t, i), epoch);
        }
    }
    g_ptr_array_add(pool->memory, zeros);
    g_hash_table_insert(pool->recorded, (char *)input, zeros);
    return zeros;
}

/* The epoch of its first value, if that was the first failure; else 0. A rate has none in the first
 * epoch. */
static size_t birth_of(const Observations *observations, size_t series) {
    const Frame *frame = observations->frame;
    size_t first = 0;
    while (first < frame_epoch_count(frame) && isnan(frame_get(frame, series, first))) {
        first++;
    }
    bool is_born = first > 1 && first < frame_epoch_count(frame) &&
                   (frame_series(frame, series)->kind == SERIES_COUNTER ||
                    frame_get(frame, series, first) > 0);
    return is_born && series_counts_failures(observations, series) ? first : 0;
}

const Term *term_series(TermPool *pool, size_t series) {
    const SeriesInfo *info = frame_series(pool->observations->frame, series);
    size_t birth = birth_of(pool->observations, series);
    return term_add(
        pool, (Term){TERM_SERIES, info->unit, .worse = pool->observations->meanings[series].worse,
                     .series = series, .labels = info->label_count ? info : NULL,
                     .column = birth ? zeros_of(pool, info->input) : NULL, .birth = birth});
}

const Term *term_zero_beside(TermPool *pool, size_t series) {
    Term zero = *term_series(pool, series);
    zero.kind = TERM_MULTIPLY;
    zero.left = term_series(pool, series);
    zero.right = term_constant(pool, 0, UNIT_NONE);
    zero.worse = WORSE_HIGHER;
    return term_add(pool, zero);
}

char *term_labels(const Term *term) {
    const SeriesInfo *info = term->labels;
    return info ? series_name_format("", info->labels, info->label_count) : g_strdup("");
}

double term_value(const Term *term, const Frame *frame, size_t epoch) {
    if (!term->left) {
        return term->kind == TERM_CONSTANT ? term->constant
               : term->kind == TERM_AGGREGATE || epoch < term->birth
                   ? term->column[epoch]
                   : frame_get(frame, term->series, epoch);
    }
    double left = term_value(term->left, frame, epoch);
    double right = term_value(term->right, frame, epoch);
    return term->kind == TERM_ADD        ? left + right
           : term->kind == TERM_SUBTRACT ? left - right
           : term->kind == TERM_MULTIPLY ? left * right
                                         : left / right;
}

static bool has_unit(const Term *term) {
    return term->unit.dimension != DIMENSION_NONE || term->unit.per_second;
}

static bool is_plain_number(const Term *term) {
    return term->is_constant && !has_unit(term);
}

/* Seconds per second, as of a CPU, are a ratio. */
static Dimension dimension_of(Unit unit) {
    return unit.dimension == DIMENSION_TIME && unit.per_second ? DIMENSION_RATIO : unit.dimension;
}

static const Term *convert(TermPool *pool, const Term *term, Unit unit) {
    if (term->unit.scale == unit.scale) {
        return term;
    }
    Term converted = *term;
    converted.kind = TERM_MULTIPLY;
    converted.unit = unit;
    converted.left = term;
    converted.right = term_constant(pool, term->unit.scale / unit.scale, UNIT_NONE);
    return term_add(pool, converted);
}

static char *name_of(const TermPool *pool, const Term *term) {
    return text_excerpt(frame_series(pool->observations->frame, term->series)->metric, -1);
}

static bool looks_like_percent(const Term *term, const Frame *frame) {
    for (size_t epoch = 0; epoch < frame_epoch_count(frame); epoch++) {
        if (term_value(term, frame, epoch) > 1) {
            return true;
        }
    }
    return false;
}

/* For a term that states no unit, beside a number that does. */
static const Term *assume_unit(TermPool *pool, const Term *term, Unit stated) {
    static const char *const base_names[] = {
        [DIMENSION_NONE] = "events per second",
        [DIMENSION_TIME] = "seconds",
        [DIMENSION_BYTES] = "bytes",
        [DIMENSION_RATIO] = "a fraction of 1",
    };
    bool percent =
        stated.dimension == DIMENSION_RATIO && looks_like_percent(term, pool->observations->frame);
    g_autofree char *name = name_of(pool, term);
    notices_warn(pool->notices,
                 "%s states no unit, so the SLO reads it as %s; if that is wrong, give the bound "
                 "as a plain number",
                 name, percent ? "a percentage" : base_names[stated.dimension]);
    Term assumed = *term;
    assumed.unit =
        (Unit){stated.dimension, term->unit.scale * (percent ? 0.01 : 1), stated.per_second};
    return term_add(pool, assumed);
}

static bool refuse_units(const Term *a, const Term *b, GError **error) {
    g_autofree char *first = unit_symbol(a->unit);
    g_autofree char *second = unit_symbol(b->unit);
    return error_set(error, ERROR_INPUT,
                     "a value in %s does not go with one in %s; a plain number is always in the "
                     "series' own unit",
                     first, second);
}

bool terms_align(TermPool *pool, const Term **left, const Term **right, GError **error) {
    if ((*left)->is_constant && !(*right)->is_constant) {
        return terms_align(pool, right, left, error);
    }
    if (!has_unit(*right) || (!has_unit(*left) && (*left)->is_constant == (*right)->is_constant)) {
        return true;
    }
    if ((*left)->rescaled && (*right)->is_constant) {
        g_autofree char *name = name_of(pool, *left);
        return error_set(error, ERROR_INPUT,
                         "%s is scaled by a number, which leaves its unit unclear: drop either "
                         "that number or the bound's unit",
                         name);
    }
    if (!has_unit(*left)) {
        *left = assume_unit(pool, *left, (*right)->unit);
    }
    Unit unit = (*left)->unit;
    if (unit.dimension != (*right)->unit.dimension &&
        dimension_of(unit) != dimension_of((*right)->unit)) {
        return refuse_units(*left, *right, error);
    }
    *right = convert(pool, *right, unit);
    return true;
}

/* Sets the unit of a quotient of two terms that are not plain numbers. */
static void divide_units(TermPool *pool, Term *quotient) {
    Unit above = quotient->left->unit;
    Unit below = quotient->right->unit;
    if (above.dimension == below.dimension) {
        quotient->right = convert(pool, quotient->right, above);
        quotient->unit = (Unit){DIMENSION_RATIO, 1, false};
    } else if (below.dimension == DIMENSION_NONE) {
        quotient->unit = (Unit){above.dimension, above.scale / below.scale,
                                above.per_second && !below.per_second};
    }
}

static Worse opposite(Worse worse) {
    return worse == WORSE_EITHER ? worse : worse == WORSE_HIGHER ? WORSE_LOWER : WORSE_HIGHER;
}

const Term *term_combine(TermPool *pool, TermKind kind, const Term *left, const Term *right,
                         GError **error) {
    bool is_sum = kind == TERM_ADD || kind == TERM_SUBTRACT;
    if (is_sum && !terms_align(pool, &left, &right, error)) {
        return NULL;
    }
    const Term *first = left->is_constant ? right : left;
    bool inverts = left->is_constant && (kind == TERM_SUBTRACT || kind == TERM_DIVIDE);
    Term term = {
        .kind = kind,
        .unit = UNIT_NONE,
        .is_constant = first->is_constant,
        .rescaled = left->rescaled || right->rescaled,
        .worse = inverts ? opposite(first->worse) : first->worse,
        .series = first->series,
        .labels = left->labels ? left->labels : right->labels,
        .left = left,
        .right = right,
    };
    if (is_sum) {
        term.unit = has_unit(left) ? left->unit : right->unit;
    } else if (is_plain_number(right) || (is_plain_number(left) && kind == TERM_MULTIPLY)) {
        term.unit = is_plain_number(right) ? left->unit : right->unit;
        term.rescaled = !term.is_constant;
    } else if (kind == TERM_DIVIDE) {
        divide_units(pool, &term);
    } else if (first == left ? right->is_constant && right->unit.dimension == DIMENSION_RATIO
                             : left->unit.dimension == DIMENSION_RATIO) {
        /* As in 80% * limit. */
        const Term **share = first == left ? &term.right : &term.left;
        *share = convert(pool, *share, UNIT_NONE);
        term.unit = first->unit;
    }
    return term_add(pool, term);
}
