/* store/tracked_incidents.h: where a watcher stands: how far it has come, and with each incident it
 * found.
 *
 * Each function needs an open transaction, so that these change together with the incidents. */
#pragma once

#include "base/time.h"
#include "store/sql.h"

/* The end of the last epoch that was judged; 0 if none was. */
TimeMs progress_read(Store *store, const char *instance);
void progress_write(Store *store, const char *instance, TimeMs progress);

/* Times that a wrong clock cannot move, since they follow the data. A fleet does not share them. */
typedef struct {
    TimeMs progress;  /* as of which they hold */
    TimeMs data;      /* the end of the last epoch that had any */
    TimeMs retention; /* from which the retention counts back */
} WatchClock;

/* All zeros if there is none. */
WatchClock watch_clock_read(Store *store, const char *instance);
void watch_clock_write(Store *store, const char *instance, WatchClock clock);

/* A plain value, whose text is interned. A cause is a verdict and what it blames: "fault db". */
typedef struct {
    uint64_t id;           /* these four are the incident's, and are not written from here */
    const char *objective; /* NULL if an alert opened it */
    TimeRange time;
    const char *latest; /* the cause that it is stored with */
    bool open;
    bool done;             /* it has ended, and nothing is left to tell */
    const char *cause;     /* the one that has stood the wait; NULL before any */
    const char *candidate; /* the one that is waiting, or has stood the wait */
    TimeMs candidate_since;
    uint64_t lead;    /* the incident whose messages speak for it, perhaps itself; 0 if none yet */
    const char *told; /* the cause that its own last message gave; or NULL */
    TimeMs told_at;
} TrackedIncident;

/* Of TrackedIncident: those that are not done, the earliest first. */
GArray *tracked_incidents_read(Store *store, const char *instance);

/* Of those, the one that is open under an SLO, whose text is interned; or all zeros. */
TrackedIncident tracked_incidents_open_under(const GArray *tracked, const char *objective);

/* All zeros for an incident that no watcher found. */
TrackedIncident tracked_incident_find(Store *store, uint64_t id);

/* Does nothing if the incident is gone. */
void tracked_incident_write(Store *store, const TrackedIncident *found);

/* The earliest that overlaps `range`, or is open since before its end; or 0. */
uint64_t tracked_incident_around(Store *store, const char *instance, TimeRange range);

/* The latest end, up to `time`, of a tracked incident; or 0. */
TimeMs tracked_incidents_last_end(Store *store, const char *instance, TimeMs time);

/* The earliest end of one that tracked_incidents_expire could come to remove; or INT64_MAX. */
TimeMs tracked_incidents_first_end(Store *store, const char *instance);

/* Removes what ended before `before`: the tracked incidents that are done, unless they are
 * annotated, with the names of series that only they had; and the alerts and the record of
 * accuracy. Appends the incidents' ids to `removed`, an array of uint64_t. */
void tracked_incidents_expire(Store *store, const char *instance, TimeMs before, GArray *removed);
