/* store/format.h: the store's tables, and the way from each version of them to the next. */
#pragma once

#include "store/sql.h"

enum { FORMAT_VERSION = 2 };

/* Step n is the SQL that turns version n into n + 1; an empty file is version 0. A step that has
 * been released never changes, and a new one only adds. */
extern const char *const FORMAT_STEPS[FORMAT_VERSION];

/* Whether the file is empty, or a store that is not newer than this program. Reads its first
 * bytes alone, since a query could write to another program's database. */
bool format_recognise(Store *store);

/* Takes the steps that the file lacks: all of them, or none. */
bool format_upgrade(Store *store, const char *const *steps, int version, GError **error);
