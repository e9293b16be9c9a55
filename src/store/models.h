/* store/models.h: each instance's ensemble, kept from one run to the next. */
#pragma once

#include "engine/ensemble/ensemble.h"
#include "store/store.h"

/* The instance's models with their trust; then, with `adopt_others`, the most recently useful of
 * other instances' models, with none. */
Ensemble *store_load_models(Store *store, const char *instance, bool adopt_others, GError **error);

/* These add the models that the instance lacks, and weed its ensemble. `models` may be NULL. Of a
 * model that it has, saving replaces the trust, teaching adds to it, and restoring leaves it. */
bool store_save_models(Store *store, const char *instance, const Ensemble *models, GError **error);
bool store_teach_models(Store *store, const char *instance, const Ensemble *models, GError **error);
bool store_restore_models(Store *store, const char *instance, const Ensemble *models,
                          GError **error);
