/* engine/sensors/mixture.h: a mixture of Gaussians over two variables, fitted by EM. */
#pragma once

#include <stddef.h>

enum { MIXTURE_MOST_MODES = 3 };

typedef struct {
    double x;
    double y;
} Point;

typedef struct {
    double weight;
    Point mean;
    double xx; /* the covariance */
    double xy;
    double yy;
} Mode;

typedef struct {
    Mode modes[MIXTURE_MOST_MODES];
    size_t count;          /* 0 if the points cannot support a fit */
    double log_likelihood; /* the mean per point */
} Mixture;

/* With that many modes. There is no fit if a variable is constant, or if a mode is left with only
 * a few points. Uses no random numbers. */
Mixture mixture_fit(const Point *points, size_t count, size_t modes);

/* With as many modes as the Bayesian information criterion prefers. */
Mixture mixture_choose(const Point *points, size_t count);

/* How well each variable predicts the other, from 0 to 1. For one mode, it is the square of their
 * correlation. */
double mixture_fitness(const Mixture *mixture, const Point *points, size_t count);

/* Mahalanobis's, to the nearest mode. */
double mixture_distance(const Mixture *mixture, Point point);
