/* Equation 1 of Ghanbari and Amza: for each state of a sensor's parents, the mean and variance of
 * its confidence in the examples with that state. The prior counts as one more example.
 *
 * Drills bring one fault at a time, so most states are never seen. Their priors lean on the states
 * that were: one faulty parent lifts the learned quiet mean by its dependency value, and several
 * read like the loudest of them alone. */
#include "engine/belief/fit.h"

#include <math.h>

static const double PRIOR_WEIGHT = 1;
static const Gaussian QUIET = {0.1, 0.15};
/* A fault may show in only one of its component's sensors; an input is known by its own. */
static const double FAULT_DEVIATION = 0.3;
static const double INPUT_DEVIATION = 0.2;
/* A few drills of one strength understate how much real faults differ. */
static const double LEAST_DEVIATION = 0.1;
/* A change sensor reads how recent a change is, and an unrelated one may be of any age. */
static const double UNRELATED_CHANGE_DEVIATION = 0.3;
/* Trouble from elsewhere reads somewhat lower than a fault of the watched element itself. */
static const double DISTURBED_SHARE = 0.75;
/* An arc whose start lifts the reading by no more than this is pruned. */
static const double NEGLIGIBLE_LIFT = 0.15;

typedef struct {
    double count;
    double sum;
    double squares;
} SensorSums;

static bool is_calm(const double *example, const Element *element) {
    Disturber disturbers[2 * MOST_PARENTS];
    bool calm = true;
    for (size_t d = element_disturbers(element, disturbers); d-- > 0;) {
        calm &= example[disturber_source(&disturbers[d])->index] == 0;
    }
    return calm;
}

static bool is_undisturbed(const double *example, const Element *sensor, unsigned arcs) {
    bool calm = is_calm(example, sensor);
    for (size_t k = 0; k < sensor->arc_count; k++) {
        calm &= !(arcs >> k & 1) || is_calm(example, sensor->arcs[k].from);
    }
    return calm;
}

/* Per state of the parents in `arcs`. The caller frees it. */
static SensorSums *sums_gather(const ElementStates *examples, const Element *sensor,
                               unsigned arcs) {
    SensorSums *sums = g_new0(SensorSums, (size_t)1 << sensor->arc_count);
    for (size_t i = 0; i < examples->count; i++) {
        const double *example = examples_row(examples, i);
        double value = example[sensor->index];
        unsigned state = example_parent_state(example, sensor, arcs);
        if (!isnan(value) && state != STATE_UNKNOWN &&
            (state != 0 || is_undisturbed(example, sensor, arcs))) {
            sums[state].count++;
            sums[state].sum += value;
            sums[state].squares += value * value;
        }
    }
    return sums;
}

static Gaussian gaussian_update(Gaussian prior, SensorSums seen) {
    double weight = seen.count + PRIOR_WEIGHT;
    double scatter = seen.count > 0 ? seen.squares - seen.sum * seen.sum / seen.count : 0;
    double variance = (scatter + PRIOR_WEIGHT * prior.deviation * prior.deviation) / weight;
    return (Gaussian){(seen.sum + PRIOR_WEIGHT * prior.mean) / weight,
                      fmax(sqrt(variance), LEAST_DEVIATION)};
}

static void arcs_prune(const ElementStates *examples, const Element *sensor, ElementFit *fit) {
    g_autofree SensorSums *sums = sums_gather(examples, sensor, fit->kept);
    double quiet = gaussian_update(QUIET, sums[0]).mean;
    for (size_t k = 0; k < sensor->arc_count; k++) {
        SensorSums alone = sums[1U << k];
        fit->arcs[k].labelled_examples = (size_t)alone.count;
        if (alone.count >= LEAST_TO_PRUNE && alone.sum / alone.count - quiet <= NEGLIGIBLE_LIFT) {
            fit->kept &= ~(1U << k);
        }
    }
}

static Gaussian louder(Gaussian a, Gaussian b) {
    return b.mean > a.mean ? b : a;
}

static Gaussian prior_of(const Element *sensor, const Gaussian *rows, unsigned state) {
    if (state == 0) {
        return QUIET;
    }
    int first = __builtin_ctz(state);
    unsigned others = state & (state - 1);
    if (others) {
        return louder(rows[1U << first], rows[others]);
    }
    const Arc *arc = &sensor->arcs[first];
    return (Gaussian){rows[0].mean + arc->dependency * (1 - rows[0].mean),
                      element_is_input(arc->from) ? INPUT_DEVIATION : FAULT_DEVIATION};
}

void fit_sensor(Fit *fit, const Element *sensor) {
    ElementFit *own = &fit->elements[sensor->index];
    arcs_prune(fit->examples, sensor, own);
    g_autofree SensorSums *sums = sums_gather(fit->examples, sensor, own->kept);
    Gaussian *rows = own->gaussians = g_new0(Gaussian, (size_t)1 << sensor->arc_count);
    Gaussian loudest = {0};
    for (unsigned state = 0; state <= own->kept; state++) {
        if ((state & ~own->kept) == 0) {
            rows[state] = gaussian_update(prior_of(sensor, rows, state), sums[state]);
            loudest = louder(loudest, rows[state]);
        }
    }
    /* A few calm windows say little of how far a healthy sensor strays now and then. */
    rows[0].deviation =
        fmax(rows[0].deviation,
             sensor->sensor.kind == SENSOR_CHANGE ? UNRELATED_CHANGE_DEVIATION : QUIET.deviation);
    double quiet = rows[0].mean;
    own->disturbed = (Gaussian){quiet + DISTURBED_SHARE * (loudest.mean - quiet), FAULT_DEVIATION};
    for (size_t k = 0; k < sensor->arc_count; k++) {
        own->arcs[k].learned = fmax(0, (rows[1U << k].mean - quiet) / (1 - quiet));
    }
}
