/* store/explaining.h: an incident's kept evidence, weighed with what the store has learned. */
#pragma once

#include "engine/diagnosis/explanation.h"
#include "store/store.h"

/* See explanation_new. `store` may be NULL. */
Explanation *store_explain(Store *store, const Diagnosis *diagnosis, const char *component,
                           GError **error);
