/* serve/fleet/worker.h: what all the threads of one worker share. Thread-safe. */
#pragma once

#include "config/fleet_section.h"
#include "serve/watch/service.h"

typedef enum {
    COUNT_SENT, /* records that the stream acknowledged */
    COUNT_SENT_BYTES,
    COUNT_RECEIVED,  /* records that were news */
    COUNT_MALFORMED, /* messages that were dropped, like the next */
    COUNT_TOO_NEW,
    COUNT_KIND_COUNT,
} CountKind;

/* Each of these has its own thread, and so its own trouble. */
typedef enum { TROUBLE_LEASES, TROUBLE_STREAM, TROUBLE_KIND_COUNT } TroubleKind;

typedef struct {
    const FleetConfig *config;
    const char *name; /* interned; no other worker has it */
    Teller *tell;
    GMutex lock; /* guards the rest */
    GCond changed;
    int stop; /* as in HttpOptions */
    uint64_t counts[COUNT_KIND_COUNT];
    char *errors[TROUBLE_KIND_COUNT];
} FleetWorker;

void worker_clear(FleetWorker *worker);

/* Ends every nap, now and later. */
void worker_stop(FleetWorker *worker);

/* False once it is stopping. */
bool worker_nap(FleetWorker *worker, TimeMs length);

/* On the monotonic clock: leases and patience go by real time, whatever the service's clock. */
TimeMs worker_now(void);

void worker_count(FleetWorker *worker, CountKind kind, uint64_t amount);

/* Counts a message that fleet_message_read refused, and tells of the first, the tenth and so on. */
void worker_drop(FleetWorker *worker, const char *subject, const GError *reason);

/* Tells when a trouble begins or changes, and when the last one ends. `error` is NULL for none. */
void worker_note_trouble(FleetWorker *worker, TroubleKind kind, const GError *error);

void worker_tell(const FleetWorker *worker, const char *kind, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
