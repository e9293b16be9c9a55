/* engine/diagnosis/diagnosis.h: what culprit concluded about one incident.
 *
 * A plain value: it owns all its text, and outlives the observations it came from. */
#pragma once

#include <glib.h>
#include <stdint.h>

#include "base/time.h"
#include "engine/belief/labelled_example.h"
#include "engine/belief/reasons.h"
#include "engine/diagnosis/affected.h"
#include "engine/diagnosis/plot_data.h"
#include "engine/ensemble/ensemble.h"
#include "engine/recall/phases.h"
#include "engine/recall/search.h"
#include "engine/system/blind_spot.h"
#include "engine/system/change.h"
#include "engine/system/meaning.h"

#define DEFAULT_INSTANCE "default"

typedef enum {
    VERDICT_NONE,        /* the SLO held and nothing else moved */
    VERDICT_FAULT,       /* a component is to blame */
    VERDICT_WORKLOAD,    /* only the load changed */
    VERDICT_ENVIRONMENT, /* a change, such as a deploy, is to blame */
    VERDICT_UNEXPLAINED, /* the SLO broke and nothing measured accounts for it */
} Verdict;

enum { VERDICT_COUNT = VERDICT_UNEXPLAINED + 1 };

typedef struct {
    char *component;
    double probability; /* this component's own posterior: two faults can both be near 1 */
    const char *part;   /* interned; NULL if none stands out */
    GArray *parts;      /* NamedProbability, best first, by an expert's network; else NULL */
    GArray *reasons;    /* Reason, heaviest first; NULL by an expert's network */
    char *replica;      /* the only one of several that is in trouble; or NULL */
} Suspect;

enum { SYMPTOM_TREND_POINTS = 16 };

/* A series that moved. */
typedef struct {
    char *series;
    char *phrase; /* see series_phrase; or NULL */
    char *component;
    char *replica; /* or NULL */
    Role role;
    Unit unit;
    double baseline; /* typical values; NaN where the series had no data */
    double incident;
    double score; /* how far it moved, in baseline deviations; negative for a fall */
    /* Before, during and after the incident, in equal stretches of epochs; NaN for no data. */
    float trend[SYMPTOM_TREND_POINTS];
    char *message; /* for a log template's count: the template, and a real line; else NULL */
    char *example;
    TimeMs first_seen; /* its component's first such record in the data; 0 if not known */
    char *query;       /* the PromQL that shows it; NULL unless a server gave it */
    bool attributed;   /* by a model that tells this incident from its baseline */
    char *learned_on;  /* if that model is from earlier incidents: their instance; else NULL */
} Symptom;

/* Frees what a Symptom owns. */
void symptom_clear(void *data);

typedef struct {
    char *text;    /* as the user gave it; NULL if there is no SLO, and then the rest is unset */
    bool broke;    /* within this incident */
    bool learned;  /* its bound comes from the baseline */
    char *subject; /* these five as in ObjectiveBreach */
    char *bound;
    Unit unit;
    double baseline;
    double incident;
} ObjectiveSummary;

typedef struct {
    TimeRange span; /* from its first epoch to its last; it may have holes */
    size_t epoch_count;
    bool chosen;         /* by culprit, not by the user */
    size_t earlier_days; /* from which it has the incident's hours; 0 if it follows no cycle */
    bool weekly;         /* those are all the same day of the week */
} BaselineSummary;

typedef enum {
    LOAD_UNMEASURED,
    LOAD_NORMAL,
    LOAD_HIGHER,
    LOAD_LOWER,
    LOAD_MIX, /* the kinds of request changed their shares */
} LoadChange;

/* A change shortly before the incident, or during it. */
typedef struct {
    Change change;
    double probability; /* that it set the incident off */
    bool blamed;        /* at most the first is, and then the verdict is VERDICT_ENVIRONMENT */
} NotedChange;

typedef struct {
    uint64_t id; /* a hash of the instance, the SLO and the start */
    char *instance;
    TimeRange time;
    bool marked; /* stored with times that the user gave */
    ObjectiveSummary objective;
    BaselineSummary baseline;
    Verdict verdict;
    GArray *suspects; /* Suspect, best first */
    GArray *symptoms; /* Symptom, best first */
    GArray *affected; /* Affected, the largest first */
    GArray *changes;  /* NotedChange, likeliest first */
    GArray *problems; /* NamedProbability, best first: the known problems of an expert's network */
    Confidences confidences; /* highest first; an annotation makes a labelled example of them */
    EvidenceTable *table;    /* that it was ranked on; NULL if it was stored without one */
    GArray *blind_spots;     /* BlindSpot, the gravest first */
    struct AddedTime *added_time; /* NULL unless traces show harm */
    PlotData plot_data;
    LoadChange load;
    double load_ratio;           /* incident over baseline; NaN if unmeasured */
    double workload_probability; /* the posterior that the workload changed */
    bool exact;                  /* false only in some incidents that version 0.1 stored */
    bool trained;                /* false while the network has only its priors */
    Signature *signature;        /* empty, like the recall result, if there is no memory */
    GArray *epochs;              /* EpochSignature */
    RecallResult recall_result;
    GArray *phases;        /* Phase */
    Annotation annotation; /* its own, if it is stored and has one */
    Ensemble *learned;     /* what it taught: see Attributions. May be NULL */
} Diagnosis;

/* Empty, with arrays that free what their elements own. */
Diagnosis *diagnosis_new(void);
void diagnosis_free(Diagnosis *diagnosis);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Diagnosis, diagnosis_free)

/* Sets its recall result and its phases from its signatures. */
void diagnosis_recall(Diagnosis *diagnosis, const PastIncidents *past);

/* NULL unless the verdict is VERDICT_ENVIRONMENT and a known change is why. */
const NotedChange *diagnosis_blamed_change(const Diagnosis *diagnosis);

const char *verdict_name(Verdict verdict);
const char *load_change_name(LoadChange change);
