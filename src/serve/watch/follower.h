/* serve/watch/follower.h: a log file's lines as they are written, each once, through rotation.
 *
 * A file may be renamed and replaced, or copied and truncated. A line counts once it has its end.
 */
#pragma once

#include "ingest/files/log_file.h"

/* Not thread-safe. */
typedef struct Follower Follower;

/* Reads the file's rotations that were written within the options' `keep`, compressed or not, and
 * opens the file. One that is not plain text cannot be followed, and is read now. */
Follower *follower_new(const char *path, const LogFileOptions *options, GError **error);
/* Of lines that were made from the file, and are read now. */
Follower *follower_of_lines(const char *path, InputStream *lines, const LogFileOptions *options,
                            GError **error);
void follower_free(Follower *follower);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Follower, follower_free)

/* Reads what is new. A file that is gone is no error, since it may be between two names. */
bool follower_poll(Follower *follower, GError **error);

/* False if it was read once: it takes a new follower to see a change. */
bool follower_follows(const Follower *follower);

LogReader *follower_reader(const Follower *follower);

/* "db.log" for db.log.1 and db.log-20260302.gz; NULL for a name that is no rotation's. The caller
 * frees it. */
char *rotation_origin(const char *path);
