/* serve/fleet/sync_state.h: which version of each record a store has, and which the fleet has yet
 * to get.
 *
 * Triggers note every change in the transaction that makes it, whichever process that is. Of two
 * versions the later stamp wins, so stores that get the same messages agree, in whatever order and
 * however often they get them. Annotations are merged instead: see annotation_merge.h. Each
 * function needs an open transaction. */
#pragma once

#include "serve/fleet/shared_record.h"

/* Adds the sync state to a store that has none, with all its records unsent. Returns the worker's
 * name, interned: one of its own for each store, also for a copy. */
const char *sync_state_open(Store *store);

/* The jobs that it had when last told, one per line; NULL if it never was. The caller frees it. */
char *sync_state_jobs(Store *store);

/* Their leases last for `leased_ms` from now. What its watchers write after that yields to what any
 * other worker wrote. */
void sync_state_note_jobs(Store *store, const char *jobs, TimeMs leased_ms);

/* Returns the last place in the stream that the store has read. If it last knew a stream that was
 * created at another time, it rewinds. */
uint64_t sync_state_attach(Store *store, int64_t stream_created);

/* Whether a stream with that last place and that many messages must have lost a record. */
bool sync_state_is_ahead(Store *store, uint64_t last_place, uint64_t messages);

/* Starts the stream over: each record is unsent, until it is read there. */
void sync_state_rewind(Store *store);

/* The message at `place` took the subject of a record, which is therefore unsent again.
 * `subject_end` is KIND.HASH, or anything. */
void sync_state_note_evicted(Store *store, const char *subject_end, uint64_t place);

/* Owns its members. */
typedef struct {
    const RecordKind *kind;
    char *key;
    TimeMs stamp;
    char *id;          /* the same whenever this is sent for the same reason */
    GBytes *bytes;     /* NULL if it is gone, and that is nobody's business */
    uint64_t place;    /* in the stream, once it is acknowledged */
    bool is_too_large; /* for NATS, so it was not sent after all */
    bool is_untold;    /* see sync_state_note_deliveries */
} OutgoingRecord;

/* Of OutgoingRecord: the first `most` that are unsent, in the order to send them. */
GArray *sync_state_unsent(Store *store, size_t most);
int64_t sync_state_unsent_count(Store *store);

/* Unless it has changed again. One that is too large is set aside: it counts as unsent, but
 * sync_state_unsent leaves it out until it changes, or sync_state_retry is called. */
void sync_state_note_sent(Store *store, const OutgoingRecord *outgoing);
void sync_state_retry(Store *store);

/* An outbox dies with its worker. So while a message about an incident waits there, its state is
 * sent as if nothing had been told, and whoever takes over tells it. This makes those states unsent
 * again whose messages have left. Unlike the others, it opens its own transactions. */
bool sync_state_note_deliveries(Store *store, GError **error);

/* Whether an annotation, or the incident of one, is set aside. */
bool sync_state_withholds_annotation(Store *store);

typedef enum { RECEIPT_NEWS, RECEIPT_KNOWN, RECEIPT_REFUSED /* sets the error */ } Receipt;

/* Takes the message at `place` in the stream. Call sync_state_settle before the transaction ends.
 */
Receipt sync_state_receive(Store *store, GBytes *bytes, uint64_t place, GError **error);

/* Puts the records that waited for others, and weeds the ensembles. */
void sync_state_settle(Store *store);
