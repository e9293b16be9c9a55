/* engine/ensemble/density.h: one series' distribution in each SLO state, and what a value then
 * says. */
#pragma once

#include <math.h>
#include <stdbool.h>

/* Indexes of everything that is kept per SLO state. */
enum { HEALTHY, VIOLATING, CLASS_COUNT };

typedef enum {
    FAMILY_GAUSSIAN, /* metrics */
    FAMILY_GAMMA,    /* message counts: zero with some chance, else Gamma */
} Family;

/* For a Gamma, the mean and deviation are those of the values above zero. */
typedef struct {
    float mean;
    float deviation;
    float zero_share;
} Density;

/* Sums over the values that are not missing. */
typedef struct {
    double count;
    double nonzero_count;
    double sum;
    double square_sum;
} Moments;

double moments_variance(const Moments *moments);

/* The z^2 that chance exceeds about as rarely as it does this t^2. */
static inline double student_to_gaussian(double t_squared, double freedom) {
    return freedom * log1p(t_squared / freedom);
}

/* Both classes need a count above zero. */
void densities_fit(Family family, const Moments moments[CLASS_COUNT],
                   Density densities[CLASS_COUNT]);

/* The logarithm of P(value | violating) / P(value | healthy), ready to be evaluated. */
typedef struct {
    Family family;
    float offset;
    float mean[CLASS_COUNT]; /* Gaussian */
    float scale[CLASS_COUNT];
    float slope; /* Gamma */
    float log_slope;
    float if_zero;
} LogRatio;

LogRatio log_ratio_new(Family family, const Density densities[CLASS_COUNT]);

/* No series alone gives odds beyond e^6, or 400 to 1: real tails are far heavier than a
 * Gaussian's, and one wild value should not outvote every other series. */
#define MAX_LOG_RATIO 6.0F

/* A missing value, NaN, says nothing. */
static inline float log_ratio_bound(float ratio) {
    float known = ratio == ratio ? ratio : 0;
    float below = known < MAX_LOG_RATIO ? known : MAX_LOG_RATIO;
    return below > -MAX_LOG_RATIO ? below : -MAX_LOG_RATIO;
}

static inline float log_ratio_gaussian(const LogRatio *ratio, float value) {
    float healthy = (value - ratio->mean[HEALTHY]) * ratio->scale[HEALTHY];
    float violating = (value - ratio->mean[VIOLATING]) * ratio->scale[VIOLATING];
    return log_ratio_bound(ratio->offset + (healthy - violating) * (healthy + violating));
}

static inline float log_ratio_at(const LogRatio *ratio, float value) {
    if (ratio->family == FAMILY_GAUSSIAN) {
        return log_ratio_gaussian(ratio, value);
    }
    return log_ratio_bound(value <= 0 ? ratio->if_zero
                                      : ratio->offset + ratio->slope * value +
                                            ratio->log_slope * logf(value));
}
