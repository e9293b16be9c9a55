/*     P(hypothesis) = exp(log-odds) / the sum of that over all hypotheses
 *     P(label)      = (1 - MISLABELLED) x P(hypotheses that agree) + MISLABELLED / their number
 *
 * so that a wrong label, or a fault that shows elsewhere than it was put, costs a bounded amount.
 * Fisher scoring, projected on the signs, with step halving. An iteration costs, per hypothesis,
 * the square of the number of its terms that are not zero. */
#include "engine/belief/weight_fit.h"

static const double MISLABELLED = 0.02;
static const double SETTLED = 1e-6;    /* a gain in log-posterior */
static const double NEGLIGIBLE = 1e-7; /* a probability */
enum { MOST_ITERATIONS = 100, MOST_HALVINGS = 20 };

typedef struct {
    WeightId id;
    float value;
} SparseTerm;

typedef struct {
    double log_prior;
    bool agrees;
    guint first; /* among the entries */
    guint end;
} Alternative;

struct FitExample {
    GArray *choices; /* Alternative */
    GArray *entries; /* SparseTerm, by rising id within a choice */
};

/* Of the hypothesis' origins, how many the truth names. */
static size_t origins_named(const Hypothesis *hypothesis, const size_t *named, size_t count) {
    bool found[2] = {false, false};
    for (size_t i = 0; i < count; i++) {
        found[0] |= named[i] != NO_COMPONENT && hypothesis->origins[0] == named[i];
        found[1] |= named[i] != NO_COMPONENT && hypothesis->origins[1] == named[i];
    }
    return (size_t)found[0] + found[1];
}

FitExample *labelled_example_new(const SystemView *view, const GArray *hypotheses,
                                 const Truth *truth, Visibility visibility) {
    size_t named[MOST_ORIGINS];
    bool several = false;
    for (size_t i = 0; i < truth->count; i++) {
        named[i] = system_view_find_any_case(view, truth->origins[i].component);
        several |= named[i] != named[0];
    }
    bool is_calm = truth_is_healthy(truth) && visibility == FAULT_SHOWS;
    bool broke = view->table->objective.outcome == SLO_BROKE;
    FitExample *example = g_new(FitExample, 1);
    *example = (FitExample){g_array_new(false, false, sizeof(Alternative)),
                            g_array_new(false, false, sizeof(SparseTerm))};
    bool any = false;
    for (guint h = 0; h < hypotheses->len; h++) {
        const Hypothesis *hypothesis = hypothesis_at(hypotheses, h);
        size_t found = origins_named(hypothesis, named, truth->count);
        const bool agrees[] = {[HYPOTHESIS_NOTHING] = is_calm || visibility == FAULT_MAY_NOT_SHOW,
                               [HYPOTHESIS_UNMEASURED] =
                                   (is_calm && broke) || visibility != FAULT_SHOWS,
                               [HYPOTHESIS_LOAD] = truth->workload && truth->count == 0,
                               [HYPOTHESIS_ORIGIN] = found == 1 && !several,
                               [HYPOTHESIS_PAIR] = found == 2};
        Alternative choice = {hypothesis->log_prior, agrees[hypothesis->kind],
                              example->entries->len, 0};
        for (WeightId id = 0; id < WEIGHT_COUNT && isfinite(choice.log_prior); id++) {
            SparseTerm entry = {id, (float)hypothesis->terms[id].value};
            g_array_append_vals(example->entries, &entry, entry.value != 0);
        }
        choice.end = example->entries->len;
        g_array_append_vals(example->choices, &choice, isfinite(choice.log_prior) ? 1 : 0);
        any |= choice.agrees && isfinite(choice.log_prior);
    }
    if (!any) {
        g_clear_pointer(&example, labelled_example_free);
    }
    return example;
}

void labelled_example_free(FitExample *example) {
    if (example) {
        g_array_unref(example->choices);
        g_array_unref(example->entries);
        g_free(example);
    }
}

typedef struct {
    double gradient[WEIGHT_COUNT];
    double information[WEIGHT_COUNT][WEIGHT_COUNT]; /* its lower triangle */
} Slope;

/* Fills one probability per choice, and returns that of those which agree. */
static double probabilities_find(const FitExample *example, const Weights *weights,
                                 double *probabilities) {
    const Alternative *choices = (const void *)example->choices->data;
    const SparseTerm *entries = (const void *)example->entries->data;
    double highest = -INFINITY;
    for (guint h = 0; h < example->choices->len; h++) {
        probabilities[h] = choices[h].log_prior;
        for (guint i = choices[h].first; i < choices[h].end; i++) {
            probabilities[h] += weights->of[entries[i].id] * entries[i].value;
        }
        highest = fmax(highest, probabilities[h]);
    }
    double total = 0;
    for (guint h = 0; h < example->choices->len; h++) {
        probabilities[h] = exp(probabilities[h] - highest);
        total += probabilities[h];
    }
    double agreeing = 0;
    for (guint h = 0; h < example->choices->len; h++) {
        probabilities[h] /= total;
        agreeing += choices[h].agrees ? probabilities[h] : 0;
    }
    return agreeing;
}

static void slope_add(Slope *slope, const FitExample *example, const double *probabilities,
                      double agreeing, double count) {
    const Alternative *choices = (const void *)example->choices->data;
    const SparseTerm *entries = (const void *)example->entries->data;
    double mean[WEIGHT_COUNT] = {0};
    for (guint h = 0; h < example->choices->len; h++) {
        double p = probabilities[h];
        double excess = (choices[h].agrees ? p / agreeing : 0) - p;
        for (guint i = choices[h].first; i < choices[h].end; i++) {
            slope->gradient[entries[i].id] += count * excess * entries[i].value;
            mean[entries[i].id] += p > NEGLIGIBLE ? p * entries[i].value : 0;
            for (guint k = choices[h].first; k <= i && p > NEGLIGIBLE; k++) {
                slope->information[entries[i].id][entries[k].id] +=
                    count * p * entries[i].value * entries[k].value;
            }
        }
    }
    for (size_t i = 0; i < WEIGHT_COUNT; i++) {
        for (size_t k = 0; k <= i && mean[i] != 0; k++) {
            slope->information[i][k] -= count * mean[i] * mean[k];
        }
    }
}

typedef struct {
    const WeightedExample *examples;
    size_t count;
    const Weights *prior;
    double precision;
    double *probabilities; /* room for any example's */
} FitProblem;

/* `slope` may be NULL. */
static double log_posterior(const FitProblem *problem, const Weights *weights, Slope *slope) {
    double sum = 0;
    for (WeightId i = 0; i < WEIGHT_COUNT; i++) {
        double distance = weights->of[i] - problem->prior->of[i];
        sum -= problem->precision * distance * distance / 2;
        if (slope) {
            slope->gradient[i] = -problem->precision * distance;
            memset(slope->information[i], 0, sizeof slope->information[i]);
            slope->information[i][i] = problem->precision;
        }
    }
    for (size_t n = 0; n < problem->count; n++) {
        WeightedExample each = problem->examples[n];
        double agreeing = probabilities_find(each.example, weights, problem->probabilities);
        double trusted = (1 - MISLABELLED) * agreeing;
        double likelihood = trusted + MISLABELLED / each.example->choices->len;
        sum += each.count * log(likelihood);
        if (slope && agreeing > 0) {
            slope_add(slope, each.example, problem->probabilities, agreeing,
                      each.count * trusted / likelihood);
        }
    }
    return sum;
}

/* Solves information x step = gradient by Cholesky's method, in place. A weight that the gradient
 * presses against its bound stays there. */
static void step_solve(Slope *slope, const Weights *weights) {
    double(*lower)[WEIGHT_COUNT] = slope->information;
    double *step = slope->gradient;
    for (WeightId i = 0; i < WEIGHT_COUNT; i++) {
        if (weights->of[i] == 0 && weight_sign(i) * step[i] < 0) {
            for (WeightId k = 0; k < WEIGHT_COUNT; k++) {
                lower[MAX(i, k)][MIN(i, k)] = i == k;
            }
            step[i] = 0;
        }
    }
    for (size_t i = 0; i < WEIGHT_COUNT; i++) {
        for (size_t k = 0; k <= i; k++) {
            for (size_t j = 0; j < k; j++) {
                lower[i][k] -= lower[i][j] * lower[k][j];
            }
            lower[i][k] = k < i ? lower[i][k] / lower[k][k] : sqrt(lower[i][i]);
            step[i] -= k < i ? lower[i][k] * step[k] : 0;
        }
        step[i] /= lower[i][i];
    }
    for (size_t i = WEIGHT_COUNT; i-- > 0;) {
        for (size_t k = i + 1; k < WEIGHT_COUNT; k++) {
            step[i] -= lower[k][i] * step[k];
        }
        step[i] /= lower[i][i];
    }
}

static Weights step_take(const Weights *weights, const double *step, double length) {
    Weights next = {0};
    for (WeightId i = 0; i < WEIGHT_COUNT; i++) {
        double moved = weights->of[i] + length * step[i];
        next.of[i] = weight_sign(i) * moved < 0 ? 0 : moved;
    }
    return next;
}

Weights weights_fit(const WeightedExample *examples, size_t count, const Weights *prior,
                    double deviation) {
    guint most = 1;
    for (size_t n = 0; n < count; n++) {
        most = MAX(most, examples[n].example->choices->len);
    }
    g_autofree double *probabilities = g_new(double, most);
    g_autofree Slope *slope = g_new(Slope, 1);
    FitProblem problem = {examples, count, prior, 1 / (deviation * deviation), probabilities};
    Weights weights = *prior;
    double gain = INFINITY;
    for (int iteration = 0; iteration < MOST_ITERATIONS && gain > SETTLED; iteration++) {
        double reached = log_posterior(&problem, &weights, slope);
        step_solve(slope, &weights);
        gain = 0;
        for (int halvings = 0; halvings < MOST_HALVINGS && !(gain > 0); halvings++) {
            Weights next = step_take(&weights, slope->gradient, ldexp(1, -halvings));
            gain = log_posterior(&problem, &next, NULL) - reached;
            weights = gain > 0 ? next : weights;
        }
    }
    return weights;
}
