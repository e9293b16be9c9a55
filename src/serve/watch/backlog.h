/* serve/watch/backlog.h: recent samples as they were read, kept from one poll to the next.
 *
 * They are kept raw, so that a watcher's frame is the one that `culprit diagnose` would make. */
#pragma once

#include "engine/series/collection.h"

/* Not thread-safe. */
typedef struct Backlog Backlog;

Backlog *backlog_new(void);
void backlog_free(Backlog *backlog);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Backlog, backlog_free)

/* `tracks` are from collection_link. Each replaces what its series had over the same stretch of
 * time. One without samples lasts as if it had one at `now`. */
void backlog_add(Backlog *backlog, const GPtrArray *tracks, TimeMs now);

/* Drops older samples, and the series that are left with none. */
void backlog_forget(Backlog *backlog, TimeMs before);

/* Adds a copy of the samples within `range`. A series that has none at all only stands in for its
 * metric, and gives way to any that has: an SLO would take it for the one that it names.
 * False if those in `range` pass the collection's memory limit. */
bool backlog_copy(const Backlog *backlog, TimeRange range, Collection *collection);
