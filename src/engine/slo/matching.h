/* engine/slo/matching.h: which terms go together, by their labels, as in PromQL. */
#pragma once

#include "engine/slo/term.h"

/* The labels that count: `by (a, b)` and `on (a, b)`, or `without` and `ignoring`. Zero is all. */
typedef struct {
    bool only;
    GPtrArray *keys; /* owned; or NULL */
} Grouping;

void grouping_clear(Grouping *grouping);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Grouping, grouping_clear)

/* The labels of `term` that count, as a name without a metric. The caller frees it. */
char *grouping_labels(const Grouping *grouping, const Term *term);

/* Arrays of the terms that agree in those labels, in order of appearance. The result owns them. */
GPtrArray *terms_group(const GPtrArray *terms, const Grouping *grouping);

typedef struct {
    const Term *left;
    const Term *right;
} TermPair;

/* Pairs the terms that agree in those labels. A lone term without any goes with every other, and a
 * bucket with its histogram's count. Fails if there is no pair. */
GArray *terms_pair(const GPtrArray *left, const GPtrArray *right, const Grouping *grouping,
                   GError **error);
