/* engine/system/name_prefixes.h: whether the first word of a metric's name is a component, as in
 * db_disk_busy, or only a part of what is measured, as in "rkB/s" and "Busy User". */
#pragma once

#include "engine/series/frame.h"
#include "engine/system/vocabulary.h"

/* Of length 0 if the name starts with what is measured, or is one word. */
Word name_prefix(const char *metric);

/* Whether it only says which measurement is meant: "busy", "read", "virtual". */
bool name_is_qualifier(const char *name, size_t length);

/* Whether its first word is such a one, or one of the vocabulary. */
bool name_starts_with_measure(const char *name);

/* Not thread-safe. Borrows the names of the series that it is given. */
typedef struct NamePrefixes NamePrefixes;

NamePrefixes *name_prefixes_new(void);
void name_prefixes_free(NamePrefixes *prefixes);

/* First each series that only its prefix could name, and each that names a component otherwise. */
void name_prefixes_add(NamePrefixes *prefixes, const SeriesInfo *info);
void name_prefixes_add_named(NamePrefixes *prefixes, const SeriesInfo *info, const char *component);

/* Then, whether the series' input gives evidence that its prefix is a component. */
bool name_prefixes_accept(NamePrefixes *prefixes, const SeriesInfo *info);
