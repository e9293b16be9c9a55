/* ingest/files/loader.h: files of any supported kind, told apart by content, into observations. */
#pragma once

#include "base/input_stream.h"
#include "engine/series/read_options.h"
#include "engine/system/observations.h"
#include "engine/system/profile.h"
#include "ingest/files/spooled_series.h"

/* All borrowed. Zero is the default for every field. */
typedef struct {
    ReadOptions read;
    LogOptions logs;
    const MeaningRule *rules;
    size_t rule_count;
    const Topology *topology;
    const Profiles *profiles;
    const char *const
        *objectives; /* the profiles leave a metric that one of these names as it is */
} LoadOptions;

/* `paths` is NULL-terminated; "-" is standard input. */
Observations *observations_load(const char *const *paths, const LoadOptions *options,
                                Notices *notices, GError **error);

/* Takes a frame that is already assembled. */
Observations *observations_of_frame(Frame *frame, const LoadOptions *options);

/* Of a log digest's tallies. 64 MB: a day of 3,000 steady messages, minute by minute. */
enum { LOG_CELLS = 8 << 20 };

/* The same in steps, for a caller that has more than files. It owns all but the first two. */
typedef struct {
    const LoadOptions *options;
    Notices *notices;
    struct Collection *collection;
    Frame *frame;             /* an assembled one, in place of `collection`; or NULL */
    GPtrArray *logs;          /* InputStream, not yet read */
    GArray *blind_spots;      /* BlindSpot */
    LogDigest *digest;        /* a finished one, in place of `logs`; or NULL */
    GArray *changes;          /* Change */
    GPtrArray *access_traces; /* Accesses */
    SpanSpool *spans;         /* NULL until a file has some */
    SpanDetails span_details;
    bool has_several; /* inputs: then one may be empty */
    TimeMs written;   /* when logs that are no longer files were last written; or 0 */
} Loader;

Loader loader_make(const LoadOptions *options, Notices *notices);
void loader_clear(Loader *loader);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Loader, loader_clear)

/* A log is only opened, and joins `logs`. */
bool loader_read(Loader *loader, const char *path, GError **error);
/* Takes the stream. */
bool loader_read_stream(Loader *loader, InputStream *taken, GError **error);

/* Call it once. `name` stands for the inputs in a message. */
Observations *loader_finish(Loader *loader, const char *name, GError **error);
