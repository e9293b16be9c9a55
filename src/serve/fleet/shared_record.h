/* serve/fleet/shared_record.h: the kinds of thing in a store that workers share, one record at a
 * time.
 *
 * A record is the whole state of one thing, so putting it twice is the same as putting it once.
 * Each function that takes a store needs an open transaction. */
#pragma once

#include "engine/diagnosis/diagnosis.h"
#include "store/codec.h"
#include "store/sql.h"

/* Parts of a key are joined by this. */
#define KEY_SEPARATOR "\x1f"

/* The time in SQL, for stamps. */
#define NOW_MS "CAST((julianday('now') - 2440587.5) * 86400000 AS INTEGER)"

enum { RECORD_MOST_COLUMNS = 9 };

typedef struct {
    const char *name;
    enum {
        COLUMN_INTEGER,
        COLUMN_TEXT,
        COLUMN_ID,
        COLUMN_INCIDENT, /* the id of one that the store must have first */
        COLUMN_MODEL,
        COLUMN_LABELLED_EXAMPLE,
    } type;
    bool is_optional;
} RecordColumn;

typedef struct {
    const char *name;
    const char *table; /* or a view */
    size_t key_count;  /* of the first columns */
    RecordColumn columns[RECORD_MOST_COLUMNS + 1];
    bool is_removable; /* its removal is shared too */
    bool is_watchers;  /* only an instance's watcher should write it */
    const char *mark;  /* SQL on `new`: it is sent again only when this changes; or NULL */
} RecordKind;

/* In the order in which they are sent, so that progress never runs ahead of what it found. */
extern const RecordKind RECORD_KINDS[];
#define INCIDENT_KIND (&RECORD_KINDS[0])
#define ANNOTATION_KIND (&RECORD_KINDS[1])
#define CASE_KIND (&RECORD_KINDS[2])

/* NULL if there is none. */
const RecordKind *record_kind_named(const char *name);

/* SQL that makes the views which kinds name, unless they are there. */
extern const char *const RECORD_VIEWS;

/* Owns its members. Start with only the kind. */
typedef struct {
    const RecordKind *kind;
    bool is_removed;                  /* then it has only a key */
    char *cells[RECORD_MOST_COLUMNS]; /* as text; NULL for SQL's */
    Diagnosis *incident;              /* of that kind: without its charts */
    char *edits;                      /* of an annotation: see annotation_merge.h; or NULL */
} SharedRecord;

void shared_record_clear(SharedRecord *record);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SharedRecord, shared_record_clear)

/* Decoding refuses whatever would damage a store. */
Description record_describe;

/* The caller frees it. */
char *shared_record_key(const SharedRecord *record);

/* A removed one if the store has none. */
SharedRecord shared_record_load(Store *store, const RecordKind *kind, const char *key);

/* False, with nothing changed, if it belongs to an incident that the store lacks. */
bool shared_record_put(Store *store, const SharedRecord *record);
