/* engine/system/profile.h: what is known of the exporters' metrics, as the files in profiles/ state
 * it. */
#pragma once

#include "engine/series/counter_hint.h"
#include "engine/system/change.h"
#include "engine/system/meaning.h"
#include "engine/system/topology.h"

typedef enum { COMBINE_SUM, COMBINE_MAX, COMBINE_MEAN } Combine;

/* As PromQL has it: "sum", "max", "avg". */
const char *combine_name(Combine combine);

/* A missing label is an empty one, as in PromQL. */
typedef struct {
    const char *key;
    const char *pattern;
    GRegex *values; /* the pattern, anchored at both ends */
    bool negated;
} LabelTest;

/* Some of one metric's series. */
typedef struct {
    const char *metric;
    GArray *tests; /* LabelTest */
    CounterHint counter_hint;
    Combine combine; /* of series that differ only in labels that do not matter */
} SeriesFilter;

/* What a series tells, other than a measurement. */
typedef enum {
    FACT_NONE,
    FACT_REACHED,  /* it is 0 while its target cannot be read */
    FACT_KERNEL,   /* a running total that is the same wherever one kernel is */
    FACT_NICKNAME, /* its `host` label is a name for the machine at its `address` label */
    FACT_OWNER, /* what its `address` label names, such as a volume, is a part of its component */
    FACT_HOST_NETWORK, /* its pod has no network but its node's */
    FACT_VERSION,      /* the first of its `labels` is the version that its component runs */
} Fact;

/* Which end of some requests a rule's metric counts them at. */
typedef enum { SIDE_NONE, SIDE_SERVER, SIDE_CLIENT } Side;

/* What a metric is of a family of requests. */
typedef enum {
    REQUEST_NONE,
    REQUEST_COUNT,
    REQUEST_TIME,    /* a histogram's sum */
    REQUEST_SUMMARY, /* buckets, quantiles, a mean or a maximum, for which those two stand in */
} RequestPart;

/* When a series marks an event. */
typedef enum {
    TRIGGER_NEVER,
    TRIGGER_RISES,
    TRIGGER_FALLS,
    TRIGGER_APPEARS,
    TRIGGER_DATES,    /* its value is the time of the latest one */
    TRIGGER_RESTARTS, /* its replica restarts while it is above zero */
} Trigger;

/* All its text is interned. Each GPtrArray holds labels' keys; of all but `labels`, the first that
 * a series has counts. See profiles/README.md. */
typedef struct {
    SeriesFilter source;
    const char *profile; /* its file */
    const char *name;    /* of the series that it makes */
    GPtrArray *labels;
    GPtrArray *component; /* if empty, it is found as for any series */
    GPtrArray *replica;
    GPtrArray *host;
    GPtrArray *address;
    GPtrArray *caller;
    GPtrArray *callee;
    GPtrArray *peer;  /* the name or address of what its component calls */
    GPtrArray *port;  /* of that address */
    Side side;        /* unless none, the metric is a family of requests: see requests.h */
    GArray *failures; /* LabelTest: of its requests, besides the profiles' own */
    bool of_machine;  /* it measures a machine, and not a program */
    bool namespaced;  /* yet containers that share a kernel each have their own */
    bool of_exporter; /* its target only reports on something else */
    bool measures;    /* it makes a series, with this meaning; else it only tells facts */
    Role role;
    Part part;
    SymptomKind symptom;
    Worse worse;
    bool exclusive;
    bool has_unit;
    Unit unit;
    GArray *divisors; /* SeriesFilter: the first that has data divides it */
    double bound;     /* or this does, unless it is 0 */
    bool limited;     /* what divides it is a limit, which it cannot pass */
    Fact fact;
    Trigger trigger;
    ChangeKind event;
} ProfileRule;

ProfileRule *profile_rule_new(void);
void profile_rule_free(ProfileRule *rule);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ProfileRule, profile_rule_free)

SeriesFilter series_filter_make(void);
/* By its labels alone. */
bool series_filter_matches(const SeriesFilter *filter, const SeriesInfo *info);

/* The first of `keys` that the series has a value for, or NULL. "unknown" is no value. */
const Label *label_first(const SeriesInfo *info, const GPtrArray *keys);

/* What a profile says of the program that its exporter reports on. All text is interned. */
typedef struct {
    const char *profile;
    GPtrArray *aliases; /* what clients call any such program: "postgresql", or a port, ":5432" */
    GPtrArray *clients; /* patterns of the metrics that a client of one has */
} ServerKind;

/* Read-only once filled, and then safe to share between threads. */
typedef struct Profiles Profiles;

Profiles *profiles_new(void);
void profiles_free(Profiles *profiles);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Profiles, profiles_free)

/* Takes `rule`. It replaces what other profiles said of its metric. */
void profiles_add_rule(Profiles *profiles, ProfileRule *rule);

/* These are filled in place. */
ServerKind *profiles_add_server_kind(Profiles *profiles, const char *profile);
/* LabelTest: the labels that state a request's outcome, with the values of a failure. */
GArray *profiles_outcomes(const Profiles *profiles);
/* The keys of the labels that say what a request asked for. */
GPtrArray *profiles_operations(const Profiles *profiles);

/* And of those that say who made it, or where. */
GPtrArray *profiles_slices(const Profiles *profiles);

/* Call it after the last file: it gives the plans of requests the labels above. */
void profiles_settle(Profiles *profiles);

const GPtrArray *profiles_server_kinds(const Profiles *profiles);

/* Metrics that match `pattern`, and that no rule reads, are not evidence: anywhere, or only where
 * an exporter reports them of itself. */
void profiles_leave_out(Profiles *profiles, const char *pattern, bool of_exporters_only);
bool profiles_leave_out_of_exporters(const Profiles *profiles, const char *metric);

/* Series of requests that match `pattern` stay as they were read, as do those of a metric of that
 * very name: something else reads them. */
void profiles_keep(Profiles *profiles, const char *pattern);
bool profiles_keeps(const Profiles *profiles, const SeriesInfo *info, bool of_requests);

/* What a source needs to know of a metric. A source that aggregates keeps the metric's name on the
 * result; if it takes a counter's rate, it marks the track as a gauge whose unit is per second. */
typedef struct {
    bool left_out;
    CounterHint counter_hint; /* COUNTER_HINT_UNKNOWN if no profile reads it */
    Combine combine;
    /* The labels to aggregate by, sorted and NULL-terminated; NULL if no profile reads it. */
    const char *const *labels;
    /* Those of them whose value may name its component, or a pod of it; NULL likewise. */
    const char *const *naming;
    bool of_machine; /* it tells of hosts, so no service's name selects it */
    /* Unless none, it is a part of a family of requests, whose other labels are of use too. */
    RequestPart request;
    const char *const *detail; /* of requests: `labels`, and those that say who asked for what */
} MetricPlan;

/* Borrows from `profiles`. */
MetricPlan profiles_plan(const Profiles *profiles, const char *metric);

/* The rules whose source the metric is. NULL if no rule reads it, even as a divisor. */
const GPtrArray *profiles_rules(const Profiles *profiles, const char *metric);

/* The name of a family of requests that `metric` is a part of. The caller frees it. */
char *request_family_name(const char *metric);

/* The metrics whose labels name a caller and a callee: sorted, NULL-terminated. The caller frees
 * the list, but not its text. */
const char **profiles_call_metrics(const Profiles *profiles);
