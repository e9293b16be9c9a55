/* ingest/files/named_records.h: records whose fields are known by name: the rows of a CSV file
 * under its header, or JSON objects, one per line or in an array. */
#pragma once

#include "base/input_stream.h"
#include "base/time.h"

enum { RECORD_MOST_FIELDS = 10 };

/* Per field, the names that it goes by, best first, with a space on each side of each. They match
 * in any letter case, and whatever parts their words. The first field is one that a header must
 * have. A NULL ends the list. */
typedef const char *const FieldNames[RECORD_MOST_FIELDS];

typedef struct {
    const char *values[RECORD_MOST_FIELDS]; /* NULL for a field that the record does not have */
    const char *titles[RECORD_MOST_FIELDS]; /* its name, as it was written */
    size_t strangers;                       /* its columns or members that are no field */
    size_t line;
    bool is_header; /* then the values are the columns' names */
} NamedRecord;

#define DURATION_NAMES                                                                             \
    " duration durationseconds durationsec durations durationms durationminutes durationmin "

/* "10m", "0:10:00", "PT10M", or a number in the unit that its title names, or else of seconds. */
bool named_record_length(const NamedRecord *record, size_t field, TimeMs *length, GError **error);

typedef bool RecordHandler(const NamedRecord *record, void *data, GError **error);

/* Hands over the records at the start of the input, until the handler fails or the input has a
 * fault, and consumes nothing. */
bool named_records_peek(InputStream *stream, FieldNames names, RecordHandler *handler, void *data,
                        GError **error);

bool named_records_read(InputStream *stream, FieldNames names, RecordHandler *handler, void *data,
                        GError **error);
