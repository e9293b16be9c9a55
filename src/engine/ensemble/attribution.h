/* engine/ensemble/attribution.h: which series explain one incident (Huang et al., 2007,
 * section 2.1).
 *
 * A model attributes a series in an epoch if its value there is likelier under violation than
 * under health. Only models that tell this incident from this baseline have a say. */
#pragma once

#include "engine/ensemble/ensemble.h"
#include "engine/series/epoch_set.h"
#include "engine/system/observations.h"

/* As numbers, these are the entries of the paper's signatures. */
typedef enum {
    ATTRIBUTION_CLEARED = -1, /* a model uses the series, and it is not attributed */
    ATTRIBUTION_UNUSED = 0,   /* no model uses it */
    ATTRIBUTION_ATTRIBUTED = 1,
} Attribution;

/* All borrowed. The last five may be zero. */
typedef struct {
    const Observations *observations;
    const EpochSet *incident;
    const EpochSet *baseline;
    const char *instance;   /* the origin of new models */
    const size_t *excluded; /* the series that define the SLO, which are never evidence for it */
    size_t excluded_count;
    const Ensemble *known; /* this instance's models, and any adopted from others */
    GHashTable *aliases;   /* see series_kin_name */
} AttributionRequest;

/* A series that some model uses. */
typedef struct {
    size_t series;
    Attribution overall; /* attributed if it is so in most of the incident's epochs */
    int8_t *by_epoch;    /* an Attribution per epoch of the incident */
    double accuracy;     /* if attributed: the best such model's balanced accuracy here */
    /* If a known model attributes it: the instance that induced that model, interned; else NULL.
     * Such a model brings evidence from outside this window. */
    const char *learned_on;
} SeriesAttribution;

typedef struct {
    GArray *series; /* SeriesAttribution, by ascending series */
    /* What the window taught: new models that beat the known ones, and the known models that could
     * be judged, each with only the trust that it earned here. To keep it, pass each member to
     * ensemble_add, once per incident. */
    Ensemble *learned;
    size_t induced_count; /* of `learned`; they come last */
} Attributions;

/* Pure, and never fails: with fewer than 10 epochs on either side it induces nothing, though known
 * models still apply. Reads a bounded sample of the epochs of each series. */
Attributions *attribute_window(const AttributionRequest *request);
void attributions_free(Attributions *attributions);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Attributions, attributions_free)

/* NULL if no model uses the series. */
const SeriesAttribution *attributions_find(const Attributions *attributions, size_t series);
