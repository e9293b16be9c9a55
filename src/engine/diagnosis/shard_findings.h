/* engine/diagnosis/shard_findings.h: what one shard of an instance saw of an incident, without the
 * series.
 *
 * The first shard, the lead, finds an incident and asks the others about it. Each answers with its
 * rows of evidence, and a few numbers on each series that stood out. */
#pragma once

#include "engine/diagnosis/diagnose_options.h"
#include "engine/diagnosis/diagnosis.h"
#include "engine/diagnosis/sensor_results.h"

/* Owns its members. */
typedef struct {
    TimeRange time;
    char *objective;  /* or NULL */
    GArray *incident; /* these four are of TimeRange: stretches of epochs */
    GArray *recent;   /* the baseline, but for the next */
    GArray *earlier;  /* its hours on earlier days */
    GArray *lead_in;
    LoadMove load; /* as the lead measured it */
} ShardQuestion;

ShardQuestion question_make(void);
void question_clear(ShardQuestion *question);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ShardQuestion, question_clear)

/* Owns its members. */
typedef struct {
    Symptom symptom; /* with the levels and the score of its Shift */
    Meaning meaning;
    SeriesKind kind;
    double baseline_coverage;
    double incident_coverage;
    Attribution attribution;
} SeriesFinding;

/* Owns its members. Its size grows with the components, but not with their series. */
typedef struct {
    EvidenceTable *table; /* only its rows */
    GArray *series;       /* SeriesFinding; at least one per component */
    GArray *evidence;     /* Evidence, on those: what to show */
    GArray *calls;        /* Call, with interned names. These four are as in Observations */
    GArray *placements;   /* Placement */
    GArray *changes;      /* Change */
    GArray *blind_spots;  /* BlindSpot */
    Ensemble *learned;    /* as in Attributions */
    GArray *affected;     /* Affected: of the components that moved most. Empty for the lead */
} ShardFindings;

/* Empty, with arrays that zero their new elements. */
ShardFindings *findings_new(void);
void findings_free(ShardFindings *findings);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ShardFindings, findings_free)

/* Without the rows. */
ShardFindings *findings_gather(const SensorInput *input, const Readings *readings);

/* Runs the sensors on a shard's observations; NULL if they have no epoch of the incident. Pure. */
ShardFindings *question_answer(const ShardQuestion *question, const Observations *observations,
                               const DiagnoseOptions *options);

/* Rounds its trend to the eight heights of a sparkline, so that it holds no samples. */
void symptom_blur(Symptom *symptom);

/* How a shard reaches the others of its instance. Thread-safe. */
struct Peers {
    /* Adds each other shard's ShardFindings, or else a BlindSpot. Fails only if it is interrupted.
     */
    bool (*ask)(Peers *peers, const ShardQuestion *question, GPtrArray *findings,
                GArray *blind_spots, GError **error);
    /* A segmentation notice: a model explains the violations before `end`. */
    void (*tell_segment)(Peers *peers, TimeMs end);
    /* The latest `end`, up to `time`, that another shard told; or 0. */
    TimeMs (*segment_by)(Peers *peers, TimeMs time);
};
