/* engine/diagnosis/reranking.h: a stored incident's conclusion, reached again from its table. */
#pragma once

#include "engine/belief/ranking.h"
#include "engine/diagnosis/diagnosis.h"

/* False if it has kept no table, or a written network ranked it. */
bool diagnosis_can_rerank(const Diagnosis *diagnosis);

/* Replaces its verdict, its causes and the blame on its changes. Its evidence stays as it is. */
void diagnosis_rerank(Diagnosis *diagnosis, const RankingModel *model);
