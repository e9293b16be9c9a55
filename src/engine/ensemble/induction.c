/* Greedy forward selection for Naive Bayes, cross-validated in blocks of time.
 *
 * One pass sums every column per class and block; any fold's fit is then a subtraction. A column
 * is a candidate only if its classes differ by more than chance would make them, by
 *
 *     z^2 = (gap^2 / healthy variance + w - 1 - log w) / (1 / healthy rows + 1 / violating rows),
 *
 * where w is the ratio of the variances: a scaled Kullback-Leibler divergence. Unless the column
 * jumped at the onset, it may just have wandered. Then, with lag-1 autocorrelation r, n rows count
 * as n (1 - r) / (1 + r), and z is taken for Student's t.
 *
 * A candidate's log ratios are computed once per fold, as 16-bit integers, so that trying it is one
 * vector addition per row. Selection minimises a balanced ramp loss: the error rate, with part of
 * an error for each row that is right by too thin a margin. */
#include "engine/ensemble/induction.h"

#include <float.h>

#include "base/vector.h"

enum {
    FOLD_COUNT = 5,
    ALL_ROWS = FOLD_COUNT, /* in place of a fold: nothing is held out */
    UNITS = 64,            /* of the integer log ratios, per unit of log odds */
    MARGIN = 8 * UNITS,    /* more than one series can give, so that a second is sought */
    HELD_OUT = -16384,     /* a shortfall that no sum of terms can make positive */
};
/* The least w that counts, so that a constant is not infinitely odd. */
static const double MIN_WIDTH = 0.01;
/* A term must lower the loss by this much. */
static const double MIN_GAIN = 0.02;
/* About the chance that some column of a window of noise becomes a candidate. */
static const double CANDIDATE_CHANCE = 0.1;
/* And that one passes for a model's best term. A learner searches window after window. */
static const double BEST_TERM_CHANCE = 1e-5;
/* The G statistic of the held-out predictions that chance exceeds once in 20,000 times. */
static const double MIN_G_STATISTIC = 16.4;

typedef struct {
    size_t column;
    Family family;
    double jump;
    double freedom; /* the degrees of freedom of the healthy variance */
    Moments blocks[FOLD_COUNT + 1][CLASS_COUNT]; /* the last is their sum */
    double uncertainty; /* the variance of the gap between the means, in healthy variances */
    float *values;      /* per row; NULL until it is a candidate */
    /* The rest is for the fold at hand. */
    int16_t *support; /* per row: the log ratio, signed so that more is better */
    Density densities[CLASS_COUNT];
    double separation; /* breaks ties; negative if it is no candidate, or already chosen */
} CandidateColumn;

typedef struct {
    const SampleTable *sample;
    GArray *columns;    /* CandidateColumn: those that are candidates in some fold */
    int16_t *shortfall; /* per row: the margin, less the chosen terms' support */
    double candidate_z_squared;
    double best_term_z_squared;
} ForwardSelection;

/* The first row of a class's block; that of block FOLD_COUNT is the class's end. */
static size_t block_start(const SampleTable *sample, int state, size_t block) {
    return (state == VIOLATING ? sample->row_counts[HEALTHY] : 0) +
           sample->row_counts[state] * block / FOLD_COUNT;
}

static Moments moments_add(Moments a, Moments b, double sign) {
    return (Moments){a.count + sign * b.count, a.nonzero_count + sign * b.nonzero_count,
                     a.sum + sign * b.sum, a.square_sum + sign * b.square_sum};
}

static void training_moments(const CandidateColumn *column, size_t fold,
                             Moments moments[CLASS_COUNT]) {
    for (int state = 0; state < CLASS_COUNT; state++) {
        moments[state] = moments_add(column->blocks[ALL_ROWS][state], column->blocks[fold][state],
                                     fold == ALL_ROWS ? 0 : -1);
    }
}

static bool stands_out(const CandidateColumn *column, size_t fold, double min_z_squared) {
    Moments moments[CLASS_COUNT];
    training_moments(column, fold, moments);
    if (2 * MIN(moments[HEALTHY].count, moments[VIOLATING].count) < MIN_CLASS_EPOCHS) {
        return false;
    }
    double mean = moments[HEALTHY].sum / moments[HEALTHY].count;
    double gap = moments[VIOLATING].sum / moments[VIOLATING].count - mean;
    double violating_variance = moments_variance(&moments[VIOLATING]);
    /* The floor keeps the width finite for a series that is 0 throughout health. */
    double variance = MAX(moments_variance(&moments[HEALTHY]),
                          1e-12 * (mean * mean + violating_variance) + DBL_MIN);
    double width = MAX(violating_variance / variance, MIN_WIDTH);
    double divergence = gap * gap / variance + width - 1 - log(width);
    const Moments *all = column->blocks[ALL_ROWS];
    if (column->jump * column->jump > min_z_squared) {
        return divergence > min_z_squared * (1 / all[HEALTHY].count + 1 / all[VIOLATING].count);
    }
    double z_squared = divergence / column->uncertainty;
    return z_squared > min_z_squared &&
           student_to_gaussian(z_squared, column->freedom) > min_z_squared;
}

static void column_init(CandidateColumn *column, BlockSums sums[FOLD_COUNT][CLASS_COUNT],
                        size_t lane) {
    double independence = 1;
    for (int state = HEALTHY; state <= VIOLATING; state++) {
        double step_count = 0;
        double step_square_sum = 0;
        Moments all = {0};
        for (size_t fold = 0; fold < FOLD_COUNT; fold++) {
            const BlockSums *block = &sums[fold][state];
            column->blocks[fold][state] = (Moments){block->count[lane], block->nonzero_count[lane],
                                                    block->sum[lane], block->square_sum[lane]};
            all = moments_add(all, column->blocks[fold][state], 1);
            step_count += block->step_count[lane];
            step_square_sum += block->step_square_sum[lane];
        }
        column->blocks[ALL_ROWS][state] = all;
        /* The mean square step is 2 (1 - r) variances (von Neumann, 1941). A baseline may have been
         * thinned, so the violating rows' own steps count too. */
        double spread = moments_variance(&column->blocks[ALL_ROWS][HEALTHY]);
        double steps = step_square_sum / MAX(step_count, 1);
        independence = MIN(independence, steps < 2 * spread ? steps / (4 * spread - steps) : 1);
        if (state == HEALTHY) {
            /* Less two standard errors: among many short series, some look calmer than they are. */
            independence = MAX(independence - 2 * sqrt(independence / all.count), 0);
            column->freedom = MAX(all.count * independence, 1);
        }
        column->uncertainty += 1 / MAX(all.count * independence, 1);
    }
}

/* Returns whether any column could be a model's best term. */
static bool find_columns(ForwardSelection *search) {
    const SampleTable *sample = search->sample;
    bool promising = false;
    BlockSums sums[FOLD_COUNT][CLASS_COUNT];
    for (size_t index = 0; index < sample->column_count; index++) {
        for (size_t fold = 0; index % SAMPLE_LANES == 0 && fold < FOLD_COUNT; fold++) {
            for (int state = 0; state < CLASS_COUNT; state++) {
                size_t first = block_start(sample, state, fold);
                sample_table_sum_rows(sample, index / SAMPLE_LANES, first,
                                      block_start(sample, state, fold + 1) - first,
                                      &sums[fold][state]);
            }
        }
        CandidateColumn column = {
            .column = index, .family = sample->families[index], .jump = sample->jumps[index]};
        column_init(&column, sums, index % SAMPLE_LANES);
        promising = promising || stands_out(&column, ALL_ROWS, search->best_term_z_squared);
        bool wanted = false;
        for (size_t fold = 0; fold <= ALL_ROWS && !wanted; fold++) {
            wanted = stands_out(&column, fold, search->candidate_z_squared);
        }
        if (wanted) {
            g_array_append_val(search->columns, column);
        }
    }
    return promising;
}

VECTOR_CLONES
static void fill_support(LogRatio ratio, const float *values, size_t count, float units,
                         int16_t *support) {
    if (ratio.family == FAMILY_GAUSSIAN) {
        for (size_t row = 0; row < count; row++) {
            support[row] = (int16_t)(units * log_ratio_gaussian(&ratio, values[row]));
        }
        return;
    }
    for (size_t row = 0; row < count; row++) {
        support[row] = (int16_t)(units * log_ratio_at(&ratio, values[row]));
    }
}

static void fit_column(const ForwardSelection *search, CandidateColumn *column, size_t fold) {
    column->separation = -1;
    if (!stands_out(column, fold, search->candidate_z_squared)) {
        return;
    }
    Moments moments[CLASS_COUNT];
    training_moments(column, fold, moments);
    densities_fit(column->family, moments, column->densities);
    const Density *fit = column->densities;
    column->separation = fabsf(fit[VIOLATING].mean - fit[HEALTHY].mean) /
                         (fit[VIOLATING].deviation + fit[HEALTHY].deviation);
    LogRatio ratio = log_ratio_new(column->family, fit);
    for (int state = 0; state < CLASS_COUNT; state++) {
        size_t first = block_start(search->sample, state, 0);
        fill_support(ratio, column->values + first, search->sample->row_counts[state],
                     state == VIOLATING ? UNITS : -UNITS, column->support + first);
    }
}

VECTOR_CLONES
static uint32_t ramp_loss(const int16_t *shortfall, const int16_t *support, size_t count) {
    uint32_t total = 0;
    for (size_t row = 0; row < count; row++) {
        int16_t left = (int16_t)(shortfall[row] - support[row]);
        left = left > 0 ? left : 0;
        total += (uint16_t)(left < 2 * MARGIN ? left : 2 * MARGIN);
    }
    return total;
}

/* The candidate that leaves the least loss, if that is under `*loss` by enough; or NULL. */
static CandidateColumn *best_column(const ForwardSelection *search,
                                    const double weights[CLASS_COUNT], double *loss) {
    CandidateColumn *best = NULL;
    double least = *loss - MIN_GAIN;
    for (size_t i = 0; i < search->columns->len; i++) {
        CandidateColumn *column = &g_array_index(search->columns, CandidateColumn, i);
        if (column->separation < 0) {
            continue;
        }
        double left = 0;
        for (int state = VIOLATING; state >= HEALTHY && left <= least; state--) {
            size_t first = block_start(search->sample, state, 0);
            left += weights[state] * ramp_loss(search->shortfall + first, column->support + first,
                                               search->sample->row_counts[state]);
        }
        if (left < least || (best && left == least && column->separation > best->separation)) {
            best = column;
            least = left;
        }
    }
    *loss = least;
    return best;
}

/* Selects and fits without the fold's rows, and leaves their support in the shortfall. */
static void select_terms(const ForwardSelection *search, size_t fold, Induction *induction) {
    const SampleTable *sample = search->sample;
    size_t row_count = sample_table_row_count(sample);
    for (size_t i = 0; i < search->columns->len; i++) {
        fit_column(search, &g_array_index(search->columns, CandidateColumn, i), fold);
    }
    for (size_t row = 0; row < row_count; row++) {
        search->shortfall[row] = MARGIN;
    }
    double weights[CLASS_COUNT];
    for (int state = 0; state < CLASS_COUNT; state++) {
        size_t first = block_start(sample, state, fold);
        size_t end = fold == ALL_ROWS ? first : block_start(sample, state, fold + 1);
        for (size_t row = first; row < end; row++) {
            search->shortfall[row] = HELD_OUT;
        }
        weights[state] = 0.5 / (2.0 * MARGIN * (double)(sample->row_counts[state] - (end - first)));
    }
    induction->term_count = 0;
    for (double loss = 0.5; induction->term_count < MODEL_MAX_TERMS && loss > MIN_GAIN;) {
        CandidateColumn *column = best_column(search, weights, &loss);
        if (!column) {
            break;
        }
        for (size_t row = 0; row < row_count; row++) {
            search->shortfall[row] = (int16_t)(search->shortfall[row] - column->support[row]);
        }
        column->separation = -1;
        induction->columns[induction->term_count] = column->column;
        memcpy(induction->densities[induction->term_count++], column->densities,
               sizeof column->densities);
    }
}

static bool cross_validate(const ForwardSelection *search, Induction *induction) {
    const SampleTable *sample = search->sample;
    Confusion *held_out = &induction->held_out;
    for (size_t fold = 0; fold < FOLD_COUNT; fold++) {
        select_terms(search, fold, induction);
        for (int state = 0; state < CLASS_COUNT; state++) {
            size_t end = block_start(sample, state, fold + 1);
            for (size_t row = block_start(sample, state, fold); row < end; row++) {
                int support = HELD_OUT - search->shortfall[row];
                confusion_count(held_out, state, state == VIOLATING ? support > 0 : support < 0);
            }
        }
    }
    return confusion_balanced_accuracy(held_out) >= MIN_BALANCED_ACCURACY &&
           confusion_g_statistic(held_out) >= MIN_G_STATISTIC;
}

bool induce(const SampleTable *sample, size_t rival_count, Induction *induction) {
    *induction = (Induction){0};
    if (MIN(sample->row_counts[HEALTHY], sample->row_counts[VIOLATING]) < MIN_CLASS_EPOCHS) {
        return false;
    }
    g_autoptr(GArray) columns = g_array_new(false, false, sizeof(CandidateColumn));
    double rivals = (double)MAX(rival_count, 1);
    ForwardSelection search = {sample, columns, NULL, 2 * log(rivals / CANDIDATE_CHANCE),
                               2 * log(rivals / BEST_TERM_CHANCE)};
    if (!find_columns(&search)) {
        return false;
    }
    size_t row_count = sample_table_row_count(sample);
    g_autofree float *values = g_new(float, columns->len *row_count);
    g_autofree int16_t *supports = g_new(int16_t, (columns->len + 1) * row_count);
    search.shortfall = supports + columns->len * row_count;
    for (size_t i = 0; i < columns->len; i++) {
        CandidateColumn *column = &g_array_index(columns, CandidateColumn, i);
        column->values = values + i * row_count;
        column->support = supports + i * row_count;
        const float *source = sample_table_at(sample, column->column, 0);
        for (size_t row = 0; row < row_count; row++) {
            column->values[row] = source[row * SAMPLE_LANES];
        }
    }
    if (!cross_validate(&search, induction)) {
        return false;
    }
    select_terms(&search, ALL_ROWS, induction);
    return induction->term_count > 0;
}
