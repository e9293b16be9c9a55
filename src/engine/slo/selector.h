/* engine/slo/selector.h: the series that a name in an SLO stands for.
 *
 * A name is the longest one in the frame that the text starts with, so names with spaces, hyphens
 * or brackets need no quotes. Failing that, it may differ in letter case or spacing, and lack its
 * unit: `latency` is "Latency (s)". Label matchers may follow: {service="web", code=~"5..",
 * pod!="a"}. */
#pragma once

#include "engine/series/frame.h"

/* Borrows its frame. Not thread-safe. */
typedef struct NameIndex NameIndex;

NameIndex *name_index_new(const Frame *frame);
void name_index_free(NameIndex *index);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NameIndex, name_index_free)

/* The length of the series' or metric's name that `text` starts with, or 0. */
size_t name_index_prefix_length(NameIndex *index, const char *text);

/* Reads the selector at `*text` and moves past it. Returns at least one series (size_t), in
 * ascending order, or fails with the nearest name.
 *
 * If it asks for failures, such as code=~"5..", of a counter that has had none, `*is_unborn` is set
 * and the series are those of the other outcomes. */
GArray *selector_read(NameIndex *index, const char **text, bool *is_unborn, GError **error);

/* Whether a name that has no quotes goes on over this byte. */
bool selector_is_word_byte(char c);
