/* serve/watch/metrics_tail.h: the lines that are appended to a file of metrics, as a small file of
 * their own: its first lines, which hold any header, the last that was read, and the new ones. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Not thread-safe. */
typedef struct MetricsTail MetricsTail;

/* For a file that has just been read whole, and had `size` bytes before that. NULL if it is not
 * plain lines of text, or too short to be worth following. */
MetricsTail *metrics_tail_new(const char *path, goffset size);
void metrics_tail_free(MetricsTail *tail);

/* NULL if the file has changed in any other way than by growing. A line counts once it has its end.
 * If the first reading may have met half a line, the text is the whole file, and `*is_whole` is
 * set.
 */
GString *metrics_tail_read(MetricsTail *tail, bool *is_whole);
