/* engine/series/table_format.h: how one tool lays out a table of metrics. The members are the keys
 * that formats/README.md explains. Each struct owns its members, and never changes once it is read.
 */
#pragma once

#include <glib.h>

#include "base/timestamp.h"
#include "base/unit.h"

/* An array of GRegex, each for a whole text; NULL for none. */
typedef GPtrArray Patterns;

bool patterns_match(const Patterns *patterns, const char *text);

/* Of the first that matches, or NULL. It borrows `text`, and the caller frees it. */
GMatchInfo *patterns_find(const Patterns *patterns, const char *text);

/* What a series' rows become. */
typedef enum {
    READING_PLAIN, /* their values; of requests, their mean in each step */
    READING_COUNTER,
    READING_RATE,         /* their sum per second */
    READING_DISTRIBUTION, /* their mean, and series for their quantiles */
    READING_POSITIVE,     /* their size, if none is above zero */
    READING_NONNEGATIVE,  /* one below zero is missing */
} RowReading;

typedef struct {
    Patterns *match;
    char *name; /* these two may refer to its groups; NULL if not set */
    char *means;
    bool has_unit;
    Unit unit;
    RowReading reading;
    bool since_boot;
    bool zero_is_missing;
} SeriesRule;

typedef struct {
    GRegex *match; /* anywhere in the start of a file */
    char *advice;
} FormatRefusal;

/* What a column's name may say of it, in a plain table. */
typedef enum {
    WORDS_TIME,
    WORDS_VALUE,
    WORDS_METRIC,
    WORDS_METRIC_OR_LABEL,
    WORDS_METRIC_PREFIX,
    WORDS_LABEL,
    WORDS_LABEL_SET,
    WORDS_NUMBERED,
    WORDS_IDENTIFIER,
    WORDS_ROW_NUMBER,
    WORDS_REMARK,
    WORDS_MESSAGE,
    WORDS_COUNT,
} ColumnWords;

/* Without a `header` it recognises no file, and holds for all plain tables. */
typedef struct {
    char *name;
    Patterns *title;
    Patterns *header;
    Patterns *caption;
    bool groups;
    Patterns *notes;
    Patterns *skip;
    Patterns *types_row;
    Patterns *label_types;
    Patterns *defaults_row;

    Patterns *time;
    Patterns *date;
    DateOrder date_order;

    Patterns *metric;
    Patterns *value;
    Patterns *labels;
    bool text_is_label;
    bool size_letters;
    Patterns *totals;
    Patterns *ignore;

    bool per_request;
    char *count;
    GPtrArray *series; /* SeriesRule; or NULL */
    char *series_of;

    char *words[WORDS_COUNT]; /* separated by spaces; or NULL */
    GPtrArray *refusals;      /* FormatRefusal; or NULL */
} TableFormat;

void table_format_free(TableFormat *format);
void series_rule_free(SeriesRule *rule);
void refusal_free(FormatRefusal *refusal);

/* What the rules say of one metric. Start with all zeros. */
typedef struct {
    SeriesRule rule;   /* without `match`, and with the groups filled in */
    GPtrArray *labels; /* key, value, key, value: the named groups; or NULL */
} SeriesTraits;

void series_traits_clear(SeriesTraits *traits);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SeriesTraits, series_traits_clear)

/* Every rule that matches adds what no earlier one has set. */
void table_format_describe(const TableFormat *format, const char *metric, SeriesTraits *traits);

/* The names of the pattern's groups that took part in the match, each followed by its text. The
 * caller frees the array. */
GPtrArray *match_named_groups(const GMatchInfo *match);
