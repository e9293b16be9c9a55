/* engine/belief/fit.h: the parameters of an expert's network, from its priors and its examples. */
#pragma once

#include "engine/belief/element_states.h"
#include "engine/belief/network.h"

/* With fewer labelled examples than this about an arc, it is never pruned. */
enum { LEAST_TO_PRUNE = 3 };

typedef struct {
    double learned; /* its dependency value, as the examples have it */
    size_t labelled_examples;
} ArcFit;

/* An inverse arc into an element or its tier; for a sensor, the arc from tier to component. */
typedef struct {
    const Element *to;
    size_t arc;
    double strength; /* the chance that its start alone disturbs the element's sensors */
} Disturber;

static inline const Element *disturber_source(const Disturber *disturber) {
    return disturber->to->arcs[disturber->arc].from;
}

/* Rows are indexed by example_parent_state. Only those within `kept` are set. */
typedef struct {
    ArcFit arcs[MOST_PARENTS];
    unsigned kept;       /* a bit per arc that is not pruned */
    Beta *rows;          /* of any element but a sensor */
    Gaussian *gaussians; /* of a sensor */
    Gaussian disturbed;  /* its reading while what it watches is healthy, but disturbed */
    Disturber disturbers[2 * MOST_PARENTS];
    size_t disturber_count;
} ElementFit;

typedef struct {
    const NetworkSpec *network_spec;
    const ElementStates *examples;
    ElementFit *elements;
} Fit;

/* In this order: each uses what the ones before it found. */
void fit_sensor(Fit *fit, const Element *sensor);
void fit_disturbances(Fit *fit);
void fit_table(Fit *fit, const Element *element);

/* Fills `disturbers`, with their prior strengths, and returns how many there are. */
size_t element_disturbers(const Element *element, Disturber *disturbers);
