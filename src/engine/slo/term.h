/* engine/slo/term.h: arithmetic on series, with units. A term has one value per epoch. */
#pragma once

#include "base/notices.h"
#include "engine/system/observations.h"

typedef enum {
    TERM_CONSTANT,
    TERM_SERIES,
    TERM_AGGREGATE,
    TERM_ADD,
    TERM_SUBTRACT,
    TERM_MULTIPLY,
    TERM_DIVIDE,
} TermKind;

typedef enum { AGGREGATE_SUM, AGGREGATE_MEAN, AGGREGATE_MIN, AGGREGATE_MAX } Aggregate;

typedef struct Term Term;
struct Term {
    TermKind kind;
    Unit unit;
    bool is_constant; /* it reads no series */
    bool rescaled;    /* by a plain number, as in 100 * x: `unit` may no longer be what is meant */
    Worse worse;
    size_t series;            /* the first that it reads */
    const SeriesInfo *labels; /* the series whose labels it goes by; NULL if it has none */
    double constant;
    const float *column; /* an aggregate's values, and a series' before its birth */
    size_t birth;        /* see engine/slo/failures.h */
    const Term *left;
    const Term *right;
};

/* Owns the terms made with it, and borrows the rest. */
typedef struct {
    const Observations *observations;
    Notices *notices; /* is told of every unit that had to be assumed */
    GPtrArray *memory;
    size_t column_bytes;
    GHashTable *recorded; /* input -> a column that is zero where it has data */
} TermPool;

TermPool term_pool_make(const Observations *observations, Notices *notices);
void term_pool_clear(TermPool *pool);

/* The pool's own copy. */
Term *term_add(TermPool *pool, Term term);

/* Room for a value per epoch. Fails if the pool has too many. */
float *term_column_new(TermPool *pool, GError **error);

const Term *term_constant(TermPool *pool, double value, Unit unit);
const Term *term_series(TermPool *pool, size_t series);

/* Zero wherever the series has a value. */
const Term *term_zero_beside(TermPool *pool, size_t series);

/* Fails if the units do not go together. */
const Term *term_combine(TermPool *pool, TermKind kind, const Term *left, const Term *right,
                         GError **error);

/* Replaces one of the two so that both are in the same unit. A number without a unit is in the
 * other's. */
bool terms_align(TermPool *pool, const Term **left, const Term **right, GError **error);

/* The labels that it goes by, as text; empty if it has none. The caller frees it. */
char *term_labels(const Term *term);

/* NaN if a series that it needs has no value, and for 0 / 0. */
double term_value(const Term *term, const Frame *frame, size_t epoch);
