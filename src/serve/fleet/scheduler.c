/* Several times per lease, a worker renews its leases, says what it can do and is doing, and acts
 * on the assignment among all whom it has heard. It starts a job once its store has caught up, and
 * releases one once its store is sent, so that the next worker goes on where the last stopped.
 *
 * It stops a job only for another worker, and never for NATS being down: an on-call engineer can
 * live with being told twice. */
#include "serve/fleet/scheduler.h"

#include <glob.h>
#include <unistd.h>

#include "base/array.h"
#include "base/names.h"
#include "serve/fleet/lease.h"
#include "serve/fleet/sync_state.h"

#define LONGEST_BEAT_MS SECOND_MS
#define LONGEST_PAUSE_MS                                                                           \
    (2 * MINUTE_MS) /* between pushes: OpenTelemetry sends metrics each minute */
enum { BEATS_PER_LEASE = 8, BEATS_TO_HEAR_ALL = 3 };

typedef enum {
    SLOT_VACANT,
    SLOT_ARRIVING, /* it has the lease, and waits for its store */
    SLOT_ACTIVE,
    SLOT_LEAVING, /* it waits for the watcher to stop */
    SLOT_SENDING, /* and then for its store */
} SlotState;

typedef struct {
    Job job;
    SlotState state;
    TimeMs since;
    uint64_t revision; /* of its lease; 0 without one */
    TimeMs renewed;    /* 0 likewise */
    TimeMs files_seen; /* when all its inputs were last there; or 0 */
} JobSlot;

typedef struct {
    WorkerOffers candidate;
    TimeMs heard;
} PeerWorker;

struct Scheduler {
    Link link;
    Store *store;
    Replicator *replicator;
    char *subject;
    kvStore *leases;     /* NULL unless they answered at the last beat */
    GArray *slots;       /* JobSlot */
    TimeMs born;         /* 0 once the leases have answered, or were given up on */
    TimeMs disconnected; /* when it last had no connection */
    char *noted;         /* what the sync state was last told */
    TimeMs noted_renewal;
    bool has_warned; /* of a job that has no name */
    int retiring;
    GThread *thread;
    GHashTable *peers; /* PeerWorker, by name, with this worker. The worker's lock guards it */
};

#define FOR_EACH_SLOT(slot, scheduler)                                                             \
    for (JobSlot * (slot) = (JobSlot *)(scheduler)->slots->data;                                   \
         (size_t)((slot) - (JobSlot *)(scheduler)->slots->data) < (scheduler)->slots->len;         \
         (slot)++)

static TimeMs lease_length(const Scheduler *scheduler) {
    return scheduler->link.worker->config->lease_ms;
}

static TimeMs beat_length(const Scheduler *scheduler) {
    return MIN(lease_length(scheduler) / BEATS_PER_LEASE, LONGEST_BEAT_MS);
}

static void slot_move(const Scheduler *scheduler, JobSlot *slot, SlotState state) {
    if ((slot->state == SLOT_ACTIVE) != (state == SLOT_ACTIVE)) {
        service_set_duty(slot->job.service, state == SLOT_ACTIVE);
        worker_tell(scheduler->link.worker, "note", "this worker %s %s",
                    state == SLOT_ACTIVE ? "watches" : "no longer watches", slot->job.name);
    }
    slot->state = state;
    slot->since = worker_now();
}

static void slot_claim(Scheduler *scheduler, JobSlot *slot, GError **error) {
    TimeMs start = worker_now();
    switch (lease_claim(scheduler->leases, slot->job.name, scheduler->link.worker->name,
                        &slot->revision, error)) {
    case LEASE_OURS:
        slot->renewed = start;
        if (slot->state == SLOT_VACANT) {
            slot_move(scheduler, slot, SLOT_ARRIVING);
        }
        break;
    case LEASE_THEIRS:
        slot->renewed = 0;
        if (slot->state == SLOT_ARRIVING || slot->state == SLOT_ACTIVE) {
            slot_move(scheduler, slot, SLOT_LEAVING);
        }
        break;
    default: /* The rest would fail too, and each takes its time. */
        g_clear_pointer(&scheduler->leases, kvStore_Destroy);
    }
}

static void offer_describe(Codec *codec, void *record) {
    Offer *offer = record;
    offer->job = codec_name(codec, "name", offer->job);
    codec_bool(codec, "held", &offer->is_held);
    codec_bool(codec, "lacks_files", &offer->lacks_files);
}

void hello_describe(Codec *codec, void *offers) {
    codec_list(codec, "jobs", offer_describe, offers);
}

static void peer_free(void *data) {
    g_array_unref(((PeerWorker *)data)->candidate.offers);
    g_free(data);
}

static void peer_note(const Scheduler *scheduler, const char *name, GArray *offers) {
    PeerWorker peer = {{name, g_array_ref(offers)}, worker_now()};
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&scheduler->link.worker->lock);
    g_hash_table_insert(scheduler->peers, (char *)name, g_memdup2(&peer, sizeof peer));
}

/* A job that only receives is for the workers that are pushed to. */
static bool is_fed(Service *service, const Config *config) {
    Pushes *pushes = service_pushes(service);
    return !pushes || config->input_patterns->len > 0 || remote_config_is_set(&config->remote) ||
           pushes_are_fed(pushes, LONGEST_PAUSE_MS);
}

static bool has_files(Service *service) {
    g_auto(ServiceStatus) status = service_status(service);
    const GPtrArray *patterns = status.config->input_patterns;
    bool has = is_fed(service, status.config);
    for (guint i = 0; has && i < patterns->len; i++) {
        glob_t found = {0};
        has = glob(patterns->pdata[i], GLOB_NOCHECK, NULL, &found) == 0 &&
              access(found.gl_pathv[0], R_OK) == 0;
        globfree(&found);
    }
    return has;
}

/* A holder admits to missing files a lease later than the others do, so that a job stays put when
 * a log is rotated, or all lose its files together. */
static Offer slot_offer(const Scheduler *scheduler, JobSlot *slot) {
    bool is_held = slot->state == SLOT_ARRIVING || slot->state == SLOT_ACTIVE;
    if (has_files(slot->job.service)) {
        slot->files_seen = worker_now();
        return (Offer){slot->job.name, is_held, false};
    }
    return (Offer){slot->job.name, is_held,
                   !is_held || !slot->files_seen ||
                       worker_now() - slot->files_seen > lease_length(scheduler)};
}

static void hello_say(const Scheduler *scheduler, bool is_connected) {
    const char *name = scheduler->link.worker->name;
    g_autoptr(GArray) offers = g_array_new(false, false, sizeof(Offer));
    FOR_EACH_SLOT(slot, scheduler) {
        Offer offer = slot_offer(scheduler, slot);
        /* Others give up jobs to whoever offers, so it must be able to take them. */
        g_array_append_vals(offers, &offer,
                            (scheduler->leases || (offer.is_held && slot->revision)) &&
                                !g_atomic_int_get(&scheduler->retiring));
    }
    if (is_connected) {
        link_send(&scheduler->link, scheduler->subject, NULL,
                  fleet_message_write(&(Envelope){"hello", name, 0}, hello_describe, offers), NULL);
    }
    peer_note(scheduler, name, offers); /* last: describing stores each name back */
}

static void hellos_hear(const Scheduler *scheduler) {
    uint64_t waiting = 0;
    natsSubscription_QueuedMsgs(scheduler->link.subscription, &waiting);
    for (; waiting > 0; waiting--) {
        g_autoptr(natsMsg) message = link_next(&scheduler->link, 1);
        g_autoptr(GArray) offers = g_array_new(false, true, sizeof(Offer));
        const char *name = NULL;
        if (message &&
            link_read(&scheduler->link, message, "hello", hello_describe, offers, &name) &&
            name != scheduler->link.worker->name) {
            peer_note(scheduler, name, offers);
        }
    }
}

static void candidate_clear(void *data) {
    g_array_unref(((WorkerOffers *)data)->offers);
}

static int candidate_compare(const void *a, const void *b) {
    return strcmp(((const WorkerOffers *)a)->worker, ((const WorkerOffers *)b)->worker);
}

GArray *scheduler_roll(Scheduler *scheduler) {
    GArray *roll = array_new(sizeof(WorkerOffers), candidate_clear);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&scheduler->link.worker->lock);
    GHashTableIter each;
    g_hash_table_iter_init(&each, scheduler->peers);
    for (void *value = NULL; g_hash_table_iter_next(&each, NULL, &value);) {
        const PeerWorker *peer = value;
        if (peer->candidate.worker == scheduler->link.worker->name ||
            worker_now() - peer->heard < lease_length(scheduler)) {
            g_array_ref(peer->candidate.offers);
            g_array_append_val(roll, peer->candidate);
        } else {
            g_hash_table_iter_remove(&each);
        }
    }
    g_array_sort(roll, candidate_compare);
    return roll;
}

static void assignment_follow(Scheduler *scheduler, GError **error) {
    g_autoptr(GArray) roll = scheduler_roll(scheduler);
    g_autoptr(GHashTable) holders = assign((const WorkerOffers *)roll->data, roll->len);
    FOR_EACH_SLOT(slot, scheduler) {
        const char *holder = g_hash_table_lookup(holders, slot->job.name);
        bool is_ours = holder == scheduler->link.worker->name;
        if (holder && !is_ours && slot->job.is_unnamed && !scheduler->has_warned) {
            scheduler->has_warned = true;
            worker_tell(scheduler->link.worker, "warning",
                        "%s is left to the worker %s, whose sources may be other ones; name the "
                        "\"instance\" in each config",
                        slot->job.name, holder);
        }
        if (is_ours && slot->state == SLOT_VACANT && scheduler->leases) {
            slot_claim(scheduler, slot, error);
        } else if (!is_ours && (slot->state == SLOT_ARRIVING || slot->state == SLOT_ACTIVE)) {
            slot_move(scheduler, slot, SLOT_LEAVING);
        }
    }
}

static void slot_advance(const Scheduler *scheduler, JobSlot *slot) {
    if (slot->state == SLOT_ARRIVING &&
        (replicator_has_received(scheduler->replicator, slot->since) ||
         worker_now() - slot->renewed > lease_length(scheduler))) {
        slot_move(scheduler, slot, SLOT_ACTIVE);
    }
    if (slot->state == SLOT_LEAVING && service_is_resting(slot->job.service)) {
        slot_move(scheduler, slot, SLOT_SENDING);
    }
    if (slot->state == SLOT_SENDING && (replicator_has_sent(scheduler->replicator, slot->since) ||
                                        worker_now() - slot->since > lease_length(scheduler))) {
        if (scheduler->leases) {
            lease_release(scheduler->leases, slot->job.name, slot->revision);
        }
        *slot = (JobSlot){.job = slot->job};
    }
}

/* It started while NATS was down: it does what it last did, or else every whole instance. */
static void slots_resume(Scheduler *scheduler) {
    sql_begin(scheduler->store, SQL_READ);
    g_autofree char *last = sync_state_jobs(scheduler->store);
    sql_end(scheduler->store, NULL);
    g_auto(GStrv) names = last ? g_strsplit(last, "\n", -1) : NULL;
    FOR_EACH_SLOT(slot, scheduler) {
        if (names ? g_strv_contains((const char *const *)names, slot->job.name)
                  : !slot->job.is_shard) {
            slot_move(scheduler, slot, SLOT_ACTIVE);
        }
    }
}

static void sync_state_inform(Scheduler *scheduler) {
    g_autoptr(GString) jobs = g_string_new(NULL);
    TimeMs renewed = INT64_MAX; /* of the lease that ends first */
    FOR_EACH_SLOT(slot, scheduler) {
        if (slot->state == SLOT_ACTIVE || slot->state == SLOT_LEAVING) {
            g_string_append_printf(jobs, "%s\n", slot->job.name);
            renewed = MIN(renewed, slot->renewed);
        }
    }
    if (g_strcmp0(jobs->str, scheduler->noted) == 0 && renewed == scheduler->noted_renewal) {
        return;
    }
    TimeMs left = renewed && jobs->len ? renewed + lease_length(scheduler) - worker_now() : 0;
    sql_begin(scheduler->store, SQL_WRITE);
    sync_state_note_jobs(scheduler->store, jobs->str, left);
    if (sql_end(scheduler->store, NULL)) {
        g_free(scheduler->noted);
        scheduler->noted = g_strdup(jobs->str);
        scheduler->noted_renewal = renewed;
    }
}

static void leases_renew(Scheduler *scheduler, GError **error) {
    scheduler->leases =
        scheduler->leases ? scheduler->leases : leases_open(&scheduler->link, error);
    FOR_EACH_SLOT(slot, scheduler) {
        bool needs_lease = slot->state == SLOT_ACTIVE || slot->revision;
        if (scheduler->leases && needs_lease &&
            worker_now() - slot->renewed >= link_timeout(scheduler->link.worker->config)) {
            slot_claim(scheduler, slot, error);
        }
    }
}

static void beat(Scheduler *scheduler) {
    g_autoptr(GError) error = NULL;
    bool is_connected = link_listen(&scheduler->link, scheduler->subject, &error);
    if (is_connected) {
        leases_renew(scheduler, &error);
        hellos_hear(scheduler);
    } else {
        g_clear_pointer(&scheduler->leases, kvStore_Destroy);
        scheduler->disconnected = worker_now();
    }
    hello_say(scheduler, is_connected);
    if (scheduler->leases &&
        worker_now() - scheduler->disconnected >= BEATS_TO_HEAR_ALL * beat_length(scheduler)) {
        scheduler->born = 0;
        assignment_follow(scheduler, &error);
    } else if (!scheduler->leases && scheduler->born &&
               worker_now() - scheduler->born > lease_length(scheduler)) {
        scheduler->born = 0;
        slots_resume(scheduler);
    }
    FOR_EACH_SLOT(slot, scheduler) {
        slot_advance(scheduler, slot);
    }
    if (!scheduler->born && !g_atomic_int_get(&scheduler->retiring)) {
        sync_state_inform(scheduler);
    }
    worker_note_trouble(scheduler->link.worker, TROUBLE_LEASES, error);
}

static bool has_slots(const Scheduler *scheduler) {
    bool any = false;
    FOR_EACH_SLOT(slot, scheduler) {
        any |= slot->state != SLOT_VACANT;
    }
    return any;
}

static void *scheduler_run(void *data) {
    Scheduler *scheduler = data;
    TimeMs last_chance = INT64_MAX;
    for (bool goes_on = true; goes_on;) {
        if (g_atomic_int_get(&scheduler->retiring)) {
            last_chance = MIN(last_chance, worker_now() + lease_length(scheduler));
        }
        TimeMs next = worker_now() + beat_length(scheduler);
        beat(scheduler);
        goes_on = last_chance == INT64_MAX ||
                  (scheduler->leases && has_slots(scheduler) && worker_now() < last_chance);
        worker_nap(scheduler->link.worker, goes_on ? next - worker_now() : 0);
    }
    g_clear_pointer(&scheduler->leases, kvStore_Destroy);
    link_close(&scheduler->link);
    return NULL;
}

Scheduler *scheduler_start(FleetWorker *worker, Store *store, Replicator *replicator,
                           const GArray *jobs) {
    Scheduler *scheduler = g_new(Scheduler, 1);
    *scheduler = (Scheduler){.link.worker = worker,
                             .store = store,
                             .replicator = replicator,
                             .subject = g_strconcat(worker->config->name, ".hello", NULL),
                             .slots = g_array_new(false, false, sizeof(JobSlot)),
                             .born = worker_now(),
                             .disconnected = worker_now(),
                             .peers = g_hash_table_new_full(NULL, NULL, NULL, peer_free)};
    for (guint i = 0; i < jobs->len; i++) {
        JobSlot slot = {.job = g_array_index(jobs, Job, i)};
        g_array_append_vals(scheduler->slots, &slot, slot.job.has_sources);
    }
    hello_say(scheduler, false);
    scheduler->thread = g_thread_new("scheduler", scheduler_run, scheduler);
    return scheduler;
}

void scheduler_retire(Scheduler *scheduler) {
    g_atomic_int_set(&scheduler->retiring, true);
    g_thread_join(scheduler->thread);
}

void scheduler_free(Scheduler *scheduler) {
    g_hash_table_unref(scheduler->peers);
    g_array_unref(scheduler->slots);
    g_free(scheduler->noted);
    g_free(scheduler->subject);
    store_free(scheduler->store);
    g_free(scheduler);
}
