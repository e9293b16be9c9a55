/* engine/series/series_info.h: what is known about a series apart from its values. */
#pragma once

#include <glib.h>

#include "base/time.h"
#include "base/unit.h"

typedef enum {
    SERIES_GAUGE,    /* the values as they were read */
    SERIES_COUNTER,  /* read as a running total; the values are its rate per second */
    SERIES_QUANTILE, /* derived from a histogram's buckets */
    SERIES_MESSAGES, /* log records of one template and component, counted per epoch */
} SeriesKind;

typedef struct {
    const char *key;
    const char *value;
} Label;

/* See series_hashes. */
typedef struct {
    uint64_t entity;      /* of the labels that say whose it is: service, pod, machine, namespace */
    uint64_t measurement; /* of its metric, its other labels, and the keys of those */
    uint64_t family;      /* of what series_family keeps, but for the component */
} SeriesHashes;

typedef struct {
    const char *name;    /* as the input spelled it, labels included */
    const char *metric;  /* the name without its labels */
    const Label *labels; /* sorted by key */
    unsigned label_count;
    SeriesKind kind;
    Unit unit;
    TimeMs step_ms;    /* between its samples in the input; 0 if that is the frame's step */
    const char *input; /* the name of the first input that had it, or NULL; interned */
    const char *query; /* NULL unless a server gave it: see series_query.h */
    const char
        *means; /* what its format says that it measures, in plain words; interned; or NULL */
    /* These four spare a pass over all series the reading of their text. */
    uint64_t metric_hash; /* see name_hash */
    uint32_t name_hash;
    uint32_t name_length;
    bool is_histogram_part; /* maybe: it has a label `le`, or its metric ends in _sum or _count */
    /* From here on, they change while it is shared. */
    int sharers;         /* see series_info_ref */
    SeriesHashes hashes; /* zero until they are first asked for */
} SeriesInfo;

/* Splits `metric{key="value",...}`. A name that does not have that form is a metric without
 * labels. The series is a gauge, in the unit that its metric states. */
SeriesInfo *series_info_new(const char *name);
SeriesInfo *series_info_new_in(const char *name, Unit unit);
/* Of one that series_info_new made, and whose name, metric and labels are as they were. */
SeriesInfo *series_info_copy(const SeriesInfo *info);
/* Shares one that no longer changes, with any thread. Each frees it. */
SeriesInfo *series_info_ref(const SeriesInfo *info);
/* A copy of all but its name, metric and labels. */
SeriesInfo *series_info_renamed(const SeriesInfo *info, const char *name);
void series_info_free(SeriesInfo *info);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SeriesInfo, series_info_free)

/* Of a name or a metric. As in the registry, texts whose 64 bits agree count as one. */
uint64_t name_hash(const char *text);

/* NULL if there is no such label. */
const char *series_info_label(const SeriesInfo *info, const char *key);

/* Whether `pattern` matches the whole name or the whole metric. `*` stands for any text, and `?`
 * for any one character. */
bool series_info_matches(const SeriesInfo *info, const char *pattern);
/* `patterns` is NULL-terminated, or NULL. */
bool series_info_matches_any(const SeriesInfo *info, const char *const *patterns);

/* Without the suffix of a histogram's part, or of a counter. The caller frees it. */
char *metric_stem(const char *metric);

/* The one spelling of a metric with labels: sorted by key, quoted, escaped. The caller frees it. */
char *series_name_format(const char *metric, const Label *labels, size_t label_count);

/* The series' name with one more label. The caller frees it. */
char *series_name_with_label(const SeriesInfo *info, Label label);

const char *series_kind_name(SeriesKind kind);
