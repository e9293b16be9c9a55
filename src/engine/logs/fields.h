/* engine/logs/fields.h: the named values of a structured line, whatever its syntax. */
#pragma once

#include "engine/logs/log_clock.h"

typedef enum {
    FIELD_TIME,
    FIELD_MESSAGE,
    FIELD_LEVEL,
    FIELD_COMPONENT,
    FIELD_STATUS,
    FIELD_METHOD,
    FIELD_PATH,
    FIELD_REQUEST, /* method and path in one */
    FIELD_DURATION,
    FIELD_COUNT,
} Field;

/* A longer value loses its middle: all but its start and its last byte. */
enum { FIELD_BYTES = 8192 };

/* A name that logs use for a field. */
typedef struct FieldName FieldName;

/* Not thread-safe. */
typedef struct Fields Fields;

Fields *fields_new(void);
void fields_free(Fields *fields);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Fields, fields_free)

/* Forgets the last line's values. */
void fields_reset(Fields *fields);

/* In any letter case; nested names are joined by dots. NULL for a name of no use. */
const FieldName *fields_look_up(Fields *fields, Slice name);

/* Copies the value, unless `name` is NULL or the field has one under a better name. */
void fields_set(Fields *fields, const FieldName *name, Slice value);

bool fields_has(const Fields *fields, Field field);

/* Sets what the fields tell of `record`, which borrows their text until the next reset. */
void fields_fill(const Fields *fields, LogClock *clock, LogRecord *record);

/* Its status is 0 unless they have both a status and a method. It borrows from `fields`. */
Request fields_request(const Fields *fields);
