/* engine/logs/template.h: a kind of message, and when each component logged it. */
#pragma once

#include "engine/logs/record.h"
#include "engine/logs/tally.h"

enum { TEMPLATE_EXAMPLES = 3 };

typedef struct {
    TimeMs time;
    GString *text; /* the start of a real record, as bytes; NULL in an unused place */
} LogExample;

/* One component's records of one template. */
typedef struct {
    struct LogTemplate *template;
    const char *component; /* interned */
    uint64_t count;        /* the tally leaves out those without a time */
    TimeRange span;        /* from the first to a millisecond past the last; empty without times */
    int worst_status;      /* of the requests that they tell of; 0 if of none */
    bool has_exception;
    LogTally *tally;
    LogExample examples[TEMPLATE_EXAMPLES];
} Occurrences;

typedef struct LogTemplate {
    /* A hash of its constant words and its family: the same in every run, on every machine. */
    uint64_t id;
    uint64_t family; /* a hash of its level, keywords and exception's type; only templates of one
                        family merge */
    char *text;      /* with <*> for what varies; bytes, which need not be UTF-8 */
    LogLevel level;
    GArray *aliases;        /* uint64_t: the ids of templates that were merged into it */
    GPtrArray *occurrences; /* Occurrences, one per component */
    struct LogTemplate *merged_into;
} LogTemplate;

/* The text of the templates that count what the miner had no room for, one per level. */
#define TEMPLATE_OVERFLOW_TEXT "(other messages)"

LogTemplate *template_new(uint64_t id, uint64_t family, const char *text, LogLevel level);
void template_free(LogTemplate *template);

/* Adds them if there are none yet. `component` is interned. */
Occurrences *template_occurrences(LogTemplate *template, const char *component);

/* Moves all that was counted of `other` to `template`. */
void template_absorb(LogTemplate *template, LogTemplate *other);

/* A copy of what it counted within `keep`. Its examples may be from any time. */
LogTemplate *template_excerpt(const LogTemplate *template, TimeRange keep);

/* Keeps the id and the aliases of `other` as aliases, while there is room. */
void template_add_aliases(LogTemplate *template, const LogTemplate *other);

/* The template that it has become, after all merging. */
LogTemplate *template_final(LogTemplate *template);

uint64_t template_count(const LogTemplate *template);
bool template_is_overflow(const LogTemplate *template);

/* Counts it at `second`, which is its time at the tally's grain. */
void occurrences_add(Occurrences *occurrences, const LogRecord *record, uint32_t second);

/* The example nearest in time to `range`. */
const char *occurrences_example(const Occurrences *occurrences, TimeRange range);

/* Masks their secrets, unless those are kept, and cuts them to their final length. */
void occurrences_finish_examples(Occurrences *occurrences, bool keeps_secrets);
