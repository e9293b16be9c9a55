/* `and` and `or` follow Kleene's three-valued logic: what is unknown matters only where it could
 * change the answer. Of a comparison's checks, those without data are left out, since pods come
 * and go. Where the two sides of `and` or `or` have series with equal labels, each set of labels is
 * judged by itself, as in PromQL. Both sides are rounded to the frame's precision, so that 0.1 read
 * from a file is equal to 0.1 in the SLO. Cost: O(terms x epochs). */
#include "engine/slo/objective.h"

#include <math.h>

#include "base/names.h"
#include "base/quantity.h"
#include "base/statistics.h"
#include "base/text.h"
#include "engine/slo/expression.h"
#include "engine/slo/spelling.h"

static const double USUAL_FAILURE_DISCOUNT = 0.99;

struct Objective {
    const Frame *frame;
    Expression *expression;
    HealthyRange *learned; /* per check of the one comparison; NULL if the bounds are stated */
};

static const Comparison *comparison_at(const Objective *objective, size_t index) {
    return &g_array_index(objective->expression->comparisons, Comparison, index);
}

static EpochState check_state(const Objective *objective, const Comparison *comparison,
                              size_t index, size_t epoch) {
    const Check *check = &g_array_index(comparison->checks, Check, index);
    float value = (float)term_value(check->subject, objective->frame, epoch);
    if (objective->learned) {
        HealthyRange range = objective->learned[index];
        return isnan(value) || isnan(range.low)          ? EPOCH_UNKNOWN
               : value < range.low || value > range.high ? EPOCH_VIOLATING
                                                         : EPOCH_HEALTHY;
    }
    float bound = (float)term_value(check->bound, objective->frame, epoch);
    if (isnan(value) || isnan(bound)) {
        return EPOCH_UNKNOWN;
    }
    Relation outcome = value < bound   ? RELATION_LESS
                       : value > bound ? RELATION_GREATER
                                       : RELATION_EQUAL;
    return comparison->relation & outcome ? EPOCH_HEALTHY : EPOCH_VIOLATING;
}

/* One violation outweighs any health, and that outweighs what is unknown. */
static void states_gather(EpochState *all, const EpochState *more, size_t epoch_count) {
    for (size_t epoch = 0; epoch < epoch_count; epoch++) {
        if (more[epoch] != EPOCH_UNKNOWN && all[epoch] != EPOCH_VIOLATING) {
            all[epoch] = more[epoch];
        }
    }
}

/* A map from a set of labels to its states. */
typedef GHashTable Judgement;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Judgement, g_hash_table_unref)

static Judgement *judgement_new(void) {
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
}

/* Unknown at first. */
static EpochState *judgement_of(Judgement *judgement, const char *labels, size_t epoch_count) {
    if (!g_hash_table_contains(judgement, labels)) {
        g_hash_table_insert(judgement, g_strdup(labels), g_new0(EpochState, epoch_count));
    }
    return g_hash_table_lookup(judgement, labels);
}

static Judgement *comparison_judge(const Objective *objective, const Comparison *comparison) {
    size_t epoch_count = frame_epoch_count(objective->frame);
    bool is_joined = objective->expression->comparisons->len > 1;
    g_autofree EpochState *states = g_new(EpochState, epoch_count);
    Judgement *judgement = judgement_new();
    for (size_t index = 0; index < comparison->checks->len; index++) {
        const Term *subject = g_array_index(comparison->checks, Check, index).subject;
        g_autofree char *labels = is_joined ? term_labels(subject) : NULL;
        for (size_t epoch = 0; epoch < epoch_count; epoch++) {
            states[epoch] = check_state(objective, comparison, index, epoch);
        }
        states_gather(judgement_of(judgement, labels ? labels : "", epoch_count), states,
                      epoch_count);
    }
    return judgement;
}

static EpochState *judgement_sum(Judgement *judgement, size_t epoch_count) {
    EpochState *all = g_new0(EpochState, epoch_count);
    GHashTableIter iter;
    void *states = NULL;
    for (g_hash_table_iter_init(&iter, judgement); g_hash_table_iter_next(&iter, NULL, &states);) {
        states_gather(all, states, epoch_count);
    }
    return all;
}

static void states_join(EpochState *left, const EpochState *right, Step step, size_t epoch_count) {
    EpochState decisive = step == STEP_AND ? EPOCH_VIOLATING : EPOCH_HEALTHY;
    for (size_t epoch = 0; epoch < epoch_count; epoch++) {
        if (left[epoch] != decisive && right[epoch] != left[epoch]) {
            left[epoch] = right[epoch] == decisive ? decisive : EPOCH_UNKNOWN;
        }
    }
}

static gboolean is_also_in(void *labels, void *states G_GNUC_UNUSED, void *other) {
    return *(const char *)labels && g_hash_table_contains(other, labels);
}

/* Sides that share no set of labels are each taken as a whole. */
static Judgement *judgements_join(Judgement *left, Judgement *right, Step step,
                                  size_t epoch_count) {
    Judgement *joined = judgement_new();
    if (!g_hash_table_find(left, is_also_in, right)) {
        EpochState *states = judgement_sum(left, epoch_count);
        g_autofree EpochState *others = judgement_sum(right, epoch_count);
        states_join(states, others, step, epoch_count);
        g_hash_table_insert(joined, g_strdup(""), states);
        return joined;
    }
    GHashTableIter iter;
    void *labels = NULL;
    void *states = NULL;
    for (g_hash_table_iter_init(&iter, right); g_hash_table_iter_next(&iter, &labels, NULL);) {
        judgement_of(left, labels, epoch_count);
    }
    for (g_hash_table_iter_init(&iter, left); g_hash_table_iter_next(&iter, &labels, &states);) {
        states_join(states, judgement_of(right, labels, epoch_count), step, epoch_count);
        states_gather(judgement_of(joined, labels, epoch_count), states, epoch_count);
    }
    return joined;
}

EpochState *objective_states(const Objective *objective) {
    const GArray *steps = objective->expression->steps;
    size_t epoch_count = frame_epoch_count(objective->frame);
    g_autoptr(GPtrArray) stack = g_ptr_array_new_with_free_func((GDestroyNotify)g_hash_table_unref);
    size_t next = 0;
    for (guint i = 0; i < steps->len; i++) {
        Step step = g_array_index(steps, Step, i);
        if (step == STEP_COMPARE) {
            g_ptr_array_add(stack, comparison_judge(objective, comparison_at(objective, next++)));
            continue;
        }
        g_autoptr(Judgement) right = g_ptr_array_steal_index(stack, stack->len - 1);
        g_autoptr(Judgement) left = g_ptr_array_steal_index(stack, stack->len - 1);
        g_ptr_array_add(stack, judgements_join(left, right, step, epoch_count));
    }
    return judgement_sum(stack->pdata[0], epoch_count);
}

/* The usual slips: the alert's condition in place of the objective, or the wrong unit. A series
 * that exists only for a while, as a count of errors may, shows neither. */
static void warn_if_rarely_met(const Objective *objective, const char *shown, Notices *notices) {
    g_autofree EpochState *states = objective_states(objective);
    size_t counts[EPOCH_VIOLATING + 1] = {0};
    size_t epoch_count = frame_epoch_count(objective->frame);
    size_t first = epoch_count;
    size_t end = 0;
    for (size_t epoch = 0; epoch < epoch_count; epoch++) {
        counts[states[epoch]]++;
        if (states[epoch] != EPOCH_UNKNOWN) {
            first = MIN(first, epoch);
            end = epoch + 1;
        }
    }
    size_t known = counts[EPOCH_HEALTHY] + counts[EPOCH_VIOLATING];
    if (counts[EPOCH_VIOLATING] > 2 * counts[EPOCH_HEALTHY] && 2 * (end - first) >= epoch_count) {
        notices_warn(notices,
                     "the SLO '%s' is broken %zu%% of the time; it should state what holds when "
                     "all is well",
                     shown, 100 * counts[EPOCH_VIOLATING] / known);
    }
}

Objective *objective_new(const char *text, const Observations *observations, Notices *notices,
                         GError **error) {
    g_autofree char *shown = text_excerpt(text, -1);
    Expression *expression = expression_parse(text, observations, notices, error);
    if (!expression) {
        g_prefix_error(error, "SLO '%s': ", shown);
        return NULL;
    }
    Objective *objective = g_new0(Objective, 1);
    objective->frame = observations->frame;
    objective->expression = expression;
    const Comparison *first = comparison_at(objective, 0);
    if (first->bound_text) {
        warn_if_rarely_met(objective, shown, notices);
    } else {
        objective->learned = g_new(HealthyRange, first->checks->len);
        objective_learn(objective, &(EpochSet){0});
    }
    return objective;
}

void objective_free(Objective *objective) {
    if (objective) {
        expression_free(objective->expression);
        g_free(objective->learned);
        g_free(objective);
    }
}

bool objective_is_learned(const Objective *objective) {
    return objective->learned != NULL;
}

/* Returns how many values there are, without the missing. */
static size_t gather(const Term *term, const Frame *frame, const EpochSet *epochs, float *values) {
    for (size_t i = 0; i < epochs->count; i++) {
        values[i] = (float)term_value(term, frame, epochs->epochs[i]);
    }
    return statistics_drop_missing(values, epochs->count);
}

void objective_learn(Objective *objective, const EpochSet *epochs) {
    const GArray *checks = comparison_at(objective, 0)->checks;
    g_autofree float *values = g_new(float, epochs->count);
    for (guint i = 0; objective->learned && i < checks->len; i++) {
        const Term *subject = g_array_index(checks, Check, i).subject;
        size_t count = gather(subject, objective->frame, epochs, values);
        objective->learned[i] = healthy_range_learn(values, count, subject->worse);
    }
}

const size_t *objective_series(const Objective *objective, size_t *count) {
    *count = objective->expression->series->len;
    return &g_array_index(objective->expression->series, size_t, 0);
}

void objective_breach_clear(ObjectiveBreach *breach) {
    g_clear_pointer(&breach->subject, g_free);
    g_clear_pointer(&breach->bound, g_free);
}

static double median_of(const Term *term, const Frame *frame, const EpochSet *epochs) {
    g_autofree float *values = g_new(float, epochs->count);
    return statistics_median(values, gather(term, frame, epochs, values));
}

static char *subject_text(const Frame *frame, const Comparison *comparison, const Term *subject) {
    if (subject->kind == TERM_SERIES) {
        return g_strdup(frame_series(frame, subject->series)->name);
    }
    if (comparison->checks->len == 1 || !subject->labels) {
        return g_strdup(comparison->subject_text);
    }
    g_autofree char *labels = term_labels(subject);
    return g_strconcat(comparison->subject_text, " for ", labels, NULL);
}

GArray *objective_bounds(const Objective *objective) {
    const Comparison *comparison = comparison_at(objective, 0);
    GArray *bounds = g_array_new(false, false, sizeof(HeldBound));
    for (guint i = 0; objective->learned && i < comparison->checks->len; i++) {
        g_autofree char *name = subject_text(objective->frame, comparison,
                                             g_array_index(comparison->checks, Check, i).subject);
        HeldBound bound = {NULL, name_intern(name), objective->learned[i]};
        if (!isnan(bound.range.low)) {
            g_array_append_val(bounds, bound);
        }
    }
    return bounds;
}

void objective_hold(Objective *objective, const char *text, const GArray *held) {
    if (!objective->learned) {
        return;
    }
    g_autoptr(GHashTable) ranges = g_hash_table_new(g_str_hash, g_str_equal);
    HealthyRange loosest = {INFINITY, -INFINITY};
    for (guint i = 0; held && i < held->len; i++) {
        HeldBound *bound = &g_array_index(held, HeldBound, i);
        if (objective_is_same(bound->objective, text)) {
            g_hash_table_insert(ranges, (char *)bound->subject, &bound->range);
            loosest = (HealthyRange){fmin(loosest.low, bound->range.low),
                                     fmax(loosest.high, bound->range.high)};
        }
    }
    const Comparison *comparison = comparison_at(objective, 0);
    for (guint i = 0; g_hash_table_size(ranges) > 0 && i < comparison->checks->len; i++) {
        g_autofree char *name = subject_text(objective->frame, comparison,
                                             g_array_index(comparison->checks, Check, i).subject);
        const HealthyRange *own = g_hash_table_lookup(ranges, name);
        objective->learned[i] = own ? *own : loosest;
    }
}

void objective_allow_for_lasting_trouble(Objective *objective, const EpochSet *epochs,
                                         Notices *notices) {
    const Comparison *comparison = comparison_at(objective, 0);
    g_autofree float *values = g_new(float, epochs->count);
    bool is_first = true;
    for (guint i = 0; objective->learned && i < comparison->checks->len; i++) {
        const Term *subject = g_array_index(comparison->checks, Check, i).subject;
        size_t count = gather(subject, objective->frame, epochs, values);
        if (healthy_range_of_opening(values, count, subject->worse, &objective->learned[i]) &&
            is_first) {
            g_autofree char *name = subject_text(objective->frame, comparison, subject);
            notices_warn(notices,
                         "%s is mostly far from where it began, so its bound is learned from its "
                         "first tenth; if that was not normal, state a bound or give --baseline",
                         name);
            is_first = false;
        }
    }
}

/* A plain number gets its unit: "< 0.5" beside a value of "200 ms" would be a riddle. */
static char *bound_text(const Comparison *comparison, const Check *check) {
    const char *text = comparison->bound_text;
    if (check->bound->kind != TERM_CONSTANT || !g_ascii_isdigit(text[strlen(text) - 1]) ||
        check->subject->rescaled || check->subject->unit.dimension == DIMENSION_NONE) {
        return g_strdup(text);
    }
    g_autofree char *value = quantity_format(check->bound->constant, check->subject->unit);
    return g_strdup_printf("%.*s %s", (int)strcspn(text, " "), text, value);
}

static HealthyRange stated_range(const Comparison *comparison, const Check *check,
                                 const Frame *frame) {
    double bound = check->bound->is_constant ? term_value(check->bound, frame, 0) : NAN;
    return (HealthyRange){comparison->relation & RELATION_LESS ? -INFINITY : bound,
                          comparison->relation & RELATION_GREATER ? INFINITY : bound};
}

static double failing_share(const Objective *objective, const Comparison *comparison, size_t index,
                            const EpochSet *epochs) {
    size_t failures = 0;
    for (size_t i = 0; i < epochs->count; i++) {
        failures += check_state(objective, comparison, index, epochs->epochs[i]) == EPOCH_VIOLATING;
    }
    return (double)failures / (double)MAX(epochs->count, 1);
}

/* One side of an `or` may fail all the time, as "or requests < 10" does, and then tells least. */
ObjectiveBreach objective_breach(const Objective *objective, const EpochSet *incident,
                                 const EpochSet *baseline) {
    const Comparison *worst = comparison_at(objective, 0);
    size_t worst_index = 0;
    double most_telling = 0;
    for (size_t c = 0; c < objective->expression->comparisons->len; c++) {
        const Comparison *comparison = comparison_at(objective, c);
        for (size_t index = 0; index < comparison->checks->len; index++) {
            double telling = failing_share(objective, comparison, index, incident) *
                             (1 - USUAL_FAILURE_DISCOUNT *
                                      failing_share(objective, comparison, index, baseline));
            if (telling > most_telling) {
                most_telling = telling;
                worst = comparison;
                worst_index = index;
            }
        }
    }
    const Check *check = &g_array_index(worst->checks, Check, worst_index);
    const Term *subject = check->subject;
    return (ObjectiveBreach){
        .subject = subject_text(objective->frame, worst, subject),
        .bound = objective->learned
                     ? healthy_range_format(objective->learned[worst_index], subject->unit)
                     : bound_text(worst, check),
        .series = subject->series,
        .unit = subject->rescaled ? UNIT_NONE : subject->unit,
        .baseline = median_of(subject, objective->frame, baseline),
        .incident = median_of(subject, objective->frame, incident),
        .term = subject,
        .allowed = objective->learned ? objective->learned[worst_index]
                                      : stated_range(worst, check, objective->frame),
    };
}
