/* engine/series/loose_name.h: names as people retype them. Letter case, spaces and underscores make
 * no difference: "Web Latency" is web_latency. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* The next character that counts, in lower case, or 0 at `end`. Moves `*at` past it. The text need
 * not be UTF-8. */
gunichar loose_name_next(const char **at, const char *end);

/* The same for all names that are loosely equal. The caller frees it. */
char *loose_name_key(const char *name, size_t length);

bool loose_name_equal(const char *a, const char *b);

/* The length of the start of `text` that spells the first `length` bytes of `name`; or 0. */
size_t loose_name_match(const char *text, const char *name, size_t length);

/* The length of "latency" in "latency (s)" and in "latency [ms]"; else that of the whole name. */
size_t loose_name_length_without_unit(const char *name);
