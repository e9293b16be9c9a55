/* engine/belief/ranking.h: from a table of evidence to one posterior over its explanations. */
#pragma once

#include "engine/belief/beliefs.h"
#include "engine/belief/hypotheses.h"
#include "engine/belief/labelled_example.h"

/* The shipped weights, as one user's labelled examples have moved them. A plain value. */
typedef struct {
    Weights weights;
    const GArray *labelled_examples; /* LabelledExample, borrowed; or NULL */
    size_t labelled_example_count;   /* of those, the ones that say where the trouble started */
} RankingModel;

/* Labelled examples with a table move the weights; all of them count as precedents.
 * `labelled_examples` may be NULL. */
RankingModel ranking_model_train(const GArray *labelled_examples);

/* Borrows the table. */
typedef struct {
    SystemView *view;
    GArray *hypotheses; /* Hypothesis */
    Weights weights;
    Beliefs beliefs; /* its origins are in the order of the table's components */
    double nothing;  /* these, the load and some fault add up to 1 */
    double unmeasured;
    double fault;
} Ranking;

/* Exact, pure, and linear in the table. */
Ranking *ranking_new(const EvidenceTable *table, const RankingModel *model);
void ranking_free(Ranking *ranking);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Ranking, ranking_free)

/* Works out the posterior again, after a change to the weights or to the hypotheses' priors. */
void ranking_update(Ranking *ranking);
