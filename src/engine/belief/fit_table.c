/* Equation 2 of Ghanbari and Amza: for each state of an element's parents,
 *
 *     P(anomalous) = (examples in which it was + a) / (examples + a + b)
 *
 * The prior Beta(a, b) comes from the dependency values: a noisy-OR of the direct arcs whose start
 * is anomalous, times (1 - dependency) for each such inverse arc. Drills leave most states
 * unseen, so the noisy-OR starts from the rate that was learned with no parent anomalous. */
#include "engine/belief/fit.h"

#include <math.h>

/* In examples. Drills are no sample of how often an input changes, so that belief is firmer. */
static const double PRIOR_WEIGHT = 4;
static const double INPUT_PRIOR_WEIGHT = 100;
/* With no parent anomalous. These are chances in a window that someone asks about. */
static const double BASE_RATES[] = {[ELEMENT_WORKLOAD] = 0.1,
                                    [ELEMENT_ENVIRONMENT] = 0.05,
                                    [ELEMENT_PROBLEM] = 0.02,
                                    [ELEMENT_TIER] = 0.1,
                                    [ELEMENT_COMPONENT] = 0.001};
/* No belief is so firm that evidence cannot overturn it. */
static const double LEAST_CHANCE = 1e-4;
/* A direct arc whose start raises its end's rate by no more than this is pruned. */
static const double NEGLIGIBLE_RISE = 0.05;

static double beta_mean(Beta beta) {
    return beta.true_count / (beta.true_count + beta.false_count);
}

static Beta beta_add(Beta a, Beta b) {
    return (Beta){a.true_count + b.true_count, a.false_count + b.false_count};
}

static Beta prior_of(const Element *element, double base_rate, unsigned state) {
    double quiet = 1 - base_rate;
    double unexplained = 1;
    for (size_t k = 0; k < element->arc_count; k++) {
        const Arc *arc = &element->arcs[k];
        *(arc->inverse ? &unexplained : &quiet) *= state >> k & 1 ? 1 - arc->dependency : 1;
    }
    double chance = CLAMP((1 - quiet) * unexplained, LEAST_CHANCE, 1 - LEAST_CHANCE);
    double weight = element_is_input(element) ? INPUT_PRIOR_WEIGHT : PRIOR_WEIGHT;
    return (Beta){weight * chance, weight * (1 - chance)};
}

/* Adds to `rows`, per state of the parents in `arcs`. */
static void examples_count(const ElementStates *examples, const Element *element, unsigned arcs,
                           Beta *rows) {
    for (size_t i = 0; i < examples->count; i++) {
        const double *example = examples_row(examples, i);
        unsigned state = example_parent_state(example, element, arcs);
        if (state != STATE_UNKNOWN) {
            rows[state].true_count += example[element->index] == 1;
            rows[state].false_count += example[element->index] == 0;
        }
    }
}

/* By the examples with and without its start, whatever the other parents were. A component belongs
 * to its tier whether or not a drill ever aimed at it. */
static void direct_arc_judge(const ElementStates *examples, const Element *element, size_t k,
                             ElementFit *fit) {
    Beta seen[1 << MOST_PARENTS] = {0};
    examples_count(examples, element, 1U << k, seen);
    Beta with = seen[1U << k];
    fit->arcs[k].labelled_examples = (size_t)(with.true_count + with.false_count);
    double base_rate =
        beta_mean(beta_add(seen[0], prior_of(element, BASE_RATES[element->kind], 0)));
    double raised = beta_mean(beta_add(with, prior_of(element, base_rate, 1U << k)));
    fit->arcs[k].learned = fmax(0, 1 - (1 - raised) / (1 - base_rate));
    double without = seen[0].true_count > 0 ? beta_mean(seen[0]) : 0;
    if (element->arcs[k].kind != ARC_STRUCTURAL &&
        fit->arcs[k].labelled_examples >= LEAST_TO_PRUNE &&
        beta_mean(with) - without <= NEGLIGIBLE_RISE) {
        fit->kept &= ~(1U << k);
    }
}

void fit_table(Fit *fit, const Element *element) {
    ElementFit *own = &fit->elements[element->index];
    for (size_t k = 0; k < element->arc_count; k++) {
        if (!element->arcs[k].inverse) {
            direct_arc_judge(fit->examples, element, k, own);
        }
    }
    own->rows = g_new0(Beta, (size_t)1 << element->arc_count);
    examples_count(fit->examples, element, own->kept, own->rows);
    for (unsigned state = 0; state < 1U << element->arc_count; state++) {
        double base_rate = state ? beta_mean(own->rows[0]) : BASE_RATES[element->kind];
        own->rows[state] = beta_add(own->rows[state], prior_of(element, base_rate, state));
    }
}
