/* engine/system/name_patterns.h: many patterns, with * and ?, tried on a metric's name at once. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Read-only once filled, and then safe to share between threads. */
typedef struct NamePatterns NamePatterns;

NamePatterns *name_patterns_new(void);
void name_patterns_free(NamePatterns *patterns);

void name_patterns_add(NamePatterns *patterns, const char *pattern);
bool name_patterns_match(const NamePatterns *patterns, const char *name);
