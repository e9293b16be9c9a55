/* ingest/files/log_file.h: log files into one digest, several at a time. */
#pragma once

#include "base/input_stream.h"
#include "base/slice.h"
#include "engine/logs/digest.h"
#include "engine/series/read_options.h"

typedef struct {
    DigestOptions digest;
    const ReadOptions *read;
    TimeMs reference; /* see engine/logs/log_clock.h; NO_TIME for when each file was last written */
    bool needs_times; /* a file in which no line has a time is an error */
} LogFileOptions;

/* Reads and frees each of `streams`, of which there is at least one, and leaves NULL in its place.
 * The digest is finished, and the same on any number of threads. */
LogDigest *log_files_read(GPtrArray *streams, const LogFileOptions *options, Notices *notices,
                          GError **error);

/* Whether most of its first lines fit one format of logs, however like a table they look. */
bool log_file_recognise(InputBlock head, const LogOptions *options);

/* Each LogFormat, borrowed: the user's before those built in, and fallbacks last. */
GPtrArray *log_formats_in_order(const LogOptions *options);

/* One log, read a piece at a time. Not thread-safe. */
typedef struct LogReader LogReader;

/* Opens nothing: `path` says which rules apply. Borrows the options' LogOptions and zone. */
LogReader *log_reader_new(const char *path, const LogFileOptions *options, GError **error);
void log_reader_free(LogReader *reader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LogReader, log_reader_free)

/* Whole lines. Their records are counted at once, without any lines that follow in a later call. */
void log_reader_take_lines(LogReader *reader, Slice lines);
bool log_reader_take_stream(LogReader *reader, InputStream *stream, GError **error);

/* Still open: see log_digest_excerpt. */
const LogDigest *log_reader_digest(const LogReader *reader);

/* Of all the records that it took, forgotten ones too. */
TimeRange log_reader_span(const LogReader *reader);

/* Whether it has had many lines, and none with a time. */
bool log_reader_lacks_times(const LogReader *reader);

/* Forgets the records outside `keep`, and takes no more of them. */
void log_reader_move_on(LogReader *reader, TimeRange keep, TimeMs reference);

/* The component that a file's name tells of: "web" for web-access.log.2.gz, "nginx" for
 * nginx/error.log. The caller frees it. */
char *log_file_component(const char *path);
