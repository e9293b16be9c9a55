/* engine/series/registry.h: live series, each resolved once to a lane of a ring.
 *
 * Samples come in through appender.h, and leave as a frame: the one that assemble_frame would make
 * of them, on a fixed grid of epochs. A series leaves with its last value. */
#pragma once

#include "engine/series/counter_hint.h"
#include "engine/series/quota.h"
#include "engine/series/read_options.h"
#include "engine/series/ring.h"
#include "engine/series/series_index.h"

/* What the profiles and the SLOs say of a metric. */
typedef struct {
    CounterHint counter_hint;
    bool is_reshaped; /* its series will not be evidence as they are */
    bool is_watched;  /* its series are lent by themselves, in every epoch */
} MetricHint;

typedef MetricHint MetricHinter(const char *metric, const void *data);

/* All borrowed. */
typedef struct {
    const ReadOptions *read;
    MetricHinter *hint; /* or NULL */
    const void *hint_data;
    bool is_scraped; /* so what is named as a total is one, and no dashboard's rate of it */
} RegistryOptions;

/* Not thread-safe. */
typedef struct Registry Registry;

Registry *registry_new(RegistryOptions options);
void registry_free(Registry *registry);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Registry, registry_free)

/* For the series that are yet to come. */
void registry_configure(Registry *registry, RegistryOptions options);

/* All zeros until appender_start. */
EpochGrid registry_grid(const Registry *registry);
Ring *registry_ring(const Registry *registry);
Quota *registry_quota(const Registry *registry);
size_t registry_series_count(const Registry *registry);

/* From the earliest sample to a millisecond past the latest, forgotten ones too. */
TimeRange registry_span(const Registry *registry);

/* Takes `info`, and finds or adds the series that has its metric and labels. A reference holds
 * until registry_forget. */
SeriesRef registry_resolve(Registry *registry, SeriesInfo *info, CounterHint counter_hint);

/* A source's own hash of a series, which spares it the making of a SeriesInfo for each sample. */
SeriesRef registry_find_alias(const Registry *registry, uint64_t key);
void registry_add_alias(Registry *registry, uint64_t key, SeriesRef ref);
void registry_prefetch_alias(const Registry *registry, uint64_t key);

/* A type that comes apart from the samples. It counts for series that were resolved without one. */
void registry_declare(Registry *registry, const char *metric, CounterHint counter_hint);

/* Lets go of what lies before `before` and in none of `spared`, a tile at a time, and takes no more
 * samples from then. */
void registry_forget(Registry *registry, TimeMs before, const TimeRange *spared,
                     size_t spared_count);

/* Lanes count from 0. The info is NULL where there is no series. */
size_t registry_lane_count(const Registry *registry);
const SeriesInfo *registry_info(const Registry *registry, size_t lane);
CounterHint registry_counter_hint(const Registry *registry,
                                  size_t lane); /* as far as it is known */

typedef bool MetricFilter(const char *metric, const void *data);

/* Adds the series of the metrics that `filter` admits, or of all if it is NULL, to a frame as
 * ring_lend takes it. Names that the frame has are skipped. A series without any sample only stands
 * in for its metric, and gives way to one that has: an SLO would take it for the one it names. */
void registry_lend(Registry *registry, MetricFilter *filter, const void *data, Frame *frame);
