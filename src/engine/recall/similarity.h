/* engine/recall/similarity.h: how alike two signatures are, and where they differ. */
#pragma once

#include "engine/recall/signature.h"

/* From this up, two incidents can be the same problem. In recorded database faults,
 * runs of one cause scored from 0.71 up, and runs of two causes at most 0.63. */
#define SIMILARITY_OF_SAME_PROBLEM 0.68

/* One signature, laid out to be compared with many. Reusable; not thread-safe while aimed anew. */
typedef struct Probe Probe;

Probe *probe_new(void);
void probe_free(Probe *probe);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Probe, probe_free)

/* Copies what it needs. */
void probe_aim(Probe *probe, const Signature *signature);

/* From 0, nothing in common, to 1. Cost: the entries of `other`. */
double probe_similarity(const Probe *probe, const Signature *other);

/* Whether, being this similar, the two are the same problem and do not just share their symptoms.
 */
bool probe_confirms(const Probe *probe, const Signature *other, double similarity);

#define DIFFERENCE_PLAIN_SCORE 5.0

/* A series that plainly moved in one of two incidents, and not or the other way in the other. */
typedef struct {
    const char *series; /* interned */
    double now;         /* scores in baseline deviations, negative for a fall */
    double then;
    const char *message; /* interned: the log template that the series counts, if known */
} Difference;

/* Fills `differences` with the largest, and returns how many there are. */
size_t signature_differences(const Signature *now, const Signature *then, Difference *differences,
                             size_t capacity);
