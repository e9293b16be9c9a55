/* engine/diagnosis/diagnose_options.h: what to diagnose, and what is known beforehand. */
#pragma once

#include "engine/belief/network_spec.h"
#include "engine/ensemble/ensemble.h"
#include "engine/recall/past_incidents.h"
#include "engine/slo/incidents.h"
#include "engine/system/topology.h"

typedef struct Peers Peers; /* see engine/diagnosis/shard_findings.h */

/* All borrowed. Zero is the default for every field. */
typedef struct {
    const char *instance;          /* NULL for "default" */
    const char *const *objectives; /* SLOs, NULL-terminated; each has its own incidents */
    TimeRange incident;            /* if not empty, the one incident, whatever the SLOs did */
    TimeRange baseline;            /* if empty, healthy epochs are chosen */
    TimeRange examined; /* if not empty, incidents outside it are only kept out of baselines */
    const TimeRange *maintenance; /* never an incident, never part of a chosen baseline */
    size_t maintenance_count;
    GTimeZone *zone; /* whose clocks earlier days follow; NULL for UTC */
    IncidentOptions incidents;
    TimeMs settled;                  /* incidents that ended by then are known, and are left out */
    TimeRange troubled;              /* known to be an incident: no bound is learned from it */
    const GArray *held_bounds;       /* HeldBound, for SLOs without a stated bound; or NULL */
    const Topology *topology;        /* NULL if there is only the components' names to go by */
    const Ensemble *models;          /* from earlier incidents, or NULL */
    GHashTable *aliases;             /* for those models; see series_key */
    const PastIncidents *past;       /* NULL to skip recall and signatures */
    const NetworkSpec *network_spec; /* NULL for a generated network */
    const GArray *labelled_examples; /* LabelledExample, to train either network on; or NULL */
    const char *trace_url;           /* see added_time_link; or NULL */
    Peers *peers;                    /* the instance's other shards; NULL if it is not split */
} DiagnoseOptions;
