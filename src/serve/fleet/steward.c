/* Several times per lease, a worker renews its leases, says what it can do and is doing, and acts
 * on the allotment among all whom it has heard. It starts a job once its store has caught up, and
 * releases one once its store is sent, so that the next worker goes on where the last stopped.
 *
 * It stops a job only for another worker, and never for NATS being down: an on-call engineer can
 * live with being told twice. */
#include "serve/fleet/steward.h"

#include <glob.h>
#include <unistd.h>

#include "base/names.h"
#include "serve/fleet/lease.h"
#include "serve/fleet/ledger.h"

#define LONGEST_BEAT_MS SECOND_MS
#define LONGEST_PAUSE_MS                                                                           \
    (2 * MINUTE_MS) /* between pushes: OpenTelemetry sends metrics each minute */
enum { BEATS_PER_LEASE = 8, BEATS_TO_HEAR_ALL = 3 };

typedef enum {
    POST_VACANT,
    POST_ARRIVING, /* it has the lease, and waits for its store */
    POST_ACTIVE,
    POST_LEAVING, /* it waits for the watcher to stop */
    POST_SENDING, /* and then for its store */
} PostState;

typedef struct {
    Job job;
    PostState state;
    TimeMs since;
    uint64_t revision; /* of its lease; 0 without one */
    TimeMs renewed;    /* 0 likewise */
    TimeMs files_seen; /* when all its inputs were last there; or 0 */
} Post;

typedef struct {
    Candidate candidate;
    TimeMs heard;
} Colleague;

struct Steward {
    Link link;
    Store *store;
    Relay *relay;
    char *subject;
    kvStore *leases; /* NULL unless they answered at the last beat */
    GArray *posts;   /* Post */
    TimeMs born;     /* 0 once the leases have answered, or were given up on */
    TimeMs deaf;     /* when it last had no connection */
    char *noted;     /* what the ledger was last told */
    TimeMs noted_renewal;
    bool has_warned; /* of a job that has no name */
    int retiring;
    GThread *thread;
    GHashTable *colleagues; /* Colleague, by name, with this worker. The worker's lock guards it */
};

#define FOR_EACH_POST(post, steward)                                                               \
    for (Post * (post) = (Post *)(steward)->posts->data;                                           \
         (size_t)((post) - (Post *)(steward)->posts->data) < (steward)->posts->len; (post)++)

static TimeMs lease_length(const Steward *steward) {
    return steward->link.worker->config->lease_ms;
}

static TimeMs beat_length(const Steward *steward) {
    return MIN(lease_length(steward) / BEATS_PER_LEASE, LONGEST_BEAT_MS);
}

static void post_move(const Steward *steward, Post *post, PostState state) {
    if ((post->state == POST_ACTIVE) != (state == POST_ACTIVE)) {
        service_set_duty(post->job.service, state == POST_ACTIVE);
        worker_tell(steward->link.worker, "note", "this worker %s %s",
                    state == POST_ACTIVE ? "watches" : "no longer watches", post->job.name);
    }
    post->state = state;
    post->since = worker_now();
}

static void post_claim(Steward *steward, Post *post, GError **error) {
    TimeMs start = worker_now();
    switch (lease_claim(steward->leases, post->job.name, steward->link.worker->name,
                        &post->revision, error)) {
    case LEASE_OURS:
        post->renewed = start;
        if (post->state == POST_VACANT) {
            post_move(steward, post, POST_ARRIVING);
        }
        break;
    case LEASE_THEIRS:
        post->renewed = 0;
        if (post->state == POST_ARRIVING || post->state == POST_ACTIVE) {
            post_move(steward, post, POST_LEAVING);
        }
        break;
    default: /* The rest would fail too, and each takes its time. */
        g_clear_pointer(&steward->leases, kvStore_Destroy);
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

static void colleague_free(void *data) {
    g_array_unref(((Colleague *)data)->candidate.offers);
    g_free(data);
}

static void colleague_note(const Steward *steward, const char *name, GArray *offers) {
    Colleague colleague = {{name, g_array_ref(offers)}, worker_now()};
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&steward->link.worker->lock);
    g_hash_table_insert(steward->colleagues, (char *)name, g_memdup2(&colleague, sizeof colleague));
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
static Offer post_offer(const Steward *steward, Post *post) {
    bool is_held = post->state == POST_ARRIVING || post->state == POST_ACTIVE;
    if (has_files(post->job.service)) {
        post->files_seen = worker_now();
        return (Offer){post->job.name, is_held, false};
    }
    return (Offer){post->job.name, is_held,
                   !is_held || !post->files_seen ||
                       worker_now() - post->files_seen > lease_length(steward)};
}

static void hello_say(const Steward *steward, bool is_connected) {
    const char *name = steward->link.worker->name;
    g_autoptr(GArray) offers = g_array_new(false, false, sizeof(Offer));
    FOR_EACH_POST(post, steward) {
        Offer offer = post_offer(steward, post);
        /* Others give up jobs to whoever offers, so it must be able to take them. */
        g_array_append_vals(offers, &offer,
                            (steward->leases || (offer.is_held && post->revision)) &&
                                !g_atomic_int_get(&steward->retiring));
    }
    if (is_connected) {
        link_send(&steward->link, steward->subject, NULL,
                  message_write(&(Envelope){"hello", name, 0}, hello_describe, offers), NULL);
    }
    colleague_note(steward, name, offers); /* last: describing stores each name back */
}

static void hellos_hear(const Steward *steward) {
    uint64_t waiting = 0;
    natsSubscription_QueuedMsgs(steward->link.subscription, &waiting);
    for (; waiting > 0; waiting--) {
        g_autoptr(natsMsg) message = link_next(&steward->link, 1);
        g_autoptr(GArray) offers = g_array_new(false, true, sizeof(Offer));
        const char *name = NULL;
        if (message && link_read(&steward->link, message, "hello", hello_describe, offers, &name) &&
            name != steward->link.worker->name) {
            colleague_note(steward, name, offers);
        }
    }
}

static void candidate_clear(void *data) {
    g_array_unref(((Candidate *)data)->offers);
}

static int candidate_compare(const void *a, const void *b) {
    return strcmp(((const Candidate *)a)->worker, ((const Candidate *)b)->worker);
}

GArray *steward_roll(Steward *steward) {
    GArray *roll = g_array_new(false, false, sizeof(Candidate));
    g_array_set_clear_func(roll, candidate_clear);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&steward->link.worker->lock);
    GHashTableIter each;
    g_hash_table_iter_init(&each, steward->colleagues);
    for (void *value = NULL; g_hash_table_iter_next(&each, NULL, &value);) {
        const Colleague *colleague = value;
        if (colleague->candidate.worker == steward->link.worker->name ||
            worker_now() - colleague->heard < lease_length(steward)) {
            g_array_ref(colleague->candidate.offers);
            g_array_append_val(roll, colleague->candidate);
        } else {
            g_hash_table_iter_remove(&each);
        }
    }
    g_array_sort(roll, candidate_compare);
    return roll;
}

static void allotment_follow(Steward *steward, GError **error) {
    g_autoptr(GArray) roll = steward_roll(steward);
    g_autoptr(GHashTable) holders = allot((const Candidate *)roll->data, roll->len);
    FOR_EACH_POST(post, steward) {
        const char *holder = g_hash_table_lookup(holders, post->job.name);
        bool is_ours = holder == steward->link.worker->name;
        if (holder && !is_ours && post->job.is_unnamed && !steward->has_warned) {
            steward->has_warned = true;
            worker_tell(steward->link.worker, "warning",
                        "%s is left to the worker %s, whose sources may be other ones; name the "
                        "\"instance\" in each config",
                        post->job.name, holder);
        }
        if (is_ours && post->state == POST_VACANT && steward->leases) {
            post_claim(steward, post, error);
        } else if (!is_ours && (post->state == POST_ARRIVING || post->state == POST_ACTIVE)) {
            post_move(steward, post, POST_LEAVING);
        }
    }
}

static void post_advance(const Steward *steward, Post *post) {
    if (post->state == POST_ARRIVING && (relay_has_received(steward->relay, post->since) ||
                                         worker_now() - post->renewed > lease_length(steward))) {
        post_move(steward, post, POST_ACTIVE);
    }
    if (post->state == POST_LEAVING && service_is_resting(post->job.service)) {
        post_move(steward, post, POST_SENDING);
    }
    if (post->state == POST_SENDING && (relay_has_sent(steward->relay, post->since) ||
                                        worker_now() - post->since > lease_length(steward))) {
        if (steward->leases) {
            lease_release(steward->leases, post->job.name, post->revision);
        }
        *post = (Post){.job = post->job};
    }
}

/* It started while NATS was down: it does what it last did, or else every whole instance. */
static void posts_resume(Steward *steward) {
    sql_begin(steward->store, SQL_READ);
    g_autofree char *last = ledger_jobs(steward->store);
    sql_end(steward->store, NULL);
    g_auto(GStrv) names = last ? g_strsplit(last, "\n", -1) : NULL;
    FOR_EACH_POST(post, steward) {
        if (names ? g_strv_contains((const char *const *)names, post->job.name)
                  : !post->job.is_shard) {
            post_move(steward, post, POST_ACTIVE);
        }
    }
}

static void ledger_inform(Steward *steward) {
    g_autoptr(GString) jobs = g_string_new(NULL);
    TimeMs renewed = INT64_MAX; /* of the lease that ends first */
    FOR_EACH_POST(post, steward) {
        if (post->state == POST_ACTIVE || post->state == POST_LEAVING) {
            g_string_append_printf(jobs, "%s\n", post->job.name);
            renewed = MIN(renewed, post->renewed);
        }
    }
    if (g_strcmp0(jobs->str, steward->noted) == 0 && renewed == steward->noted_renewal) {
        return;
    }
    TimeMs left = renewed && jobs->len ? renewed + lease_length(steward) - worker_now() : 0;
    sql_begin(steward->store, SQL_WRITE);
    ledger_note_jobs(steward->store, jobs->str, left);
    if (sql_end(steward->store, NULL)) {
        g_free(steward->noted);
        steward->noted = g_strdup(jobs->str);
        steward->noted_renewal = renewed;
    }
}

static void leases_renew(Steward *steward, GError **error) {
    steward->leases = steward->leases ? steward->leases : leases_open(&steward->link, error);
    FOR_EACH_POST(post, steward) {
        bool needs_lease = post->state == POST_ACTIVE || post->revision;
        if (steward->leases && needs_lease &&
            worker_now() - post->renewed >= link_patience(steward->link.worker->config)) {
            post_claim(steward, post, error);
        }
    }
}

static void beat(Steward *steward) {
    g_autoptr(GError) error = NULL;
    bool is_connected = link_listen(&steward->link, steward->subject, &error);
    if (is_connected) {
        leases_renew(steward, &error);
        hellos_hear(steward);
    } else {
        g_clear_pointer(&steward->leases, kvStore_Destroy);
        steward->deaf = worker_now();
    }
    hello_say(steward, is_connected);
    if (steward->leases &&
        worker_now() - steward->deaf >= BEATS_TO_HEAR_ALL * beat_length(steward)) {
        steward->born = 0;
        allotment_follow(steward, &error);
    } else if (!steward->leases && steward->born &&
               worker_now() - steward->born > lease_length(steward)) {
        steward->born = 0;
        posts_resume(steward);
    }
    FOR_EACH_POST(post, steward) {
        post_advance(steward, post);
    }
    if (!steward->born && !g_atomic_int_get(&steward->retiring)) {
        ledger_inform(steward);
    }
    worker_note_trouble(steward->link.worker, TROUBLE_LEASES, error);
}

static bool has_posts(const Steward *steward) {
    bool any = false;
    FOR_EACH_POST(post, steward) {
        any |= post->state != POST_VACANT;
    }
    return any;
}

static void *steward_run(void *data) {
    Steward *steward = data;
    TimeMs last_chance = INT64_MAX;
    for (bool goes_on = true; goes_on;) {
        if (g_atomic_int_get(&steward->retiring)) {
            last_chance = MIN(last_chance, worker_now() + lease_length(steward));
        }
        TimeMs next = worker_now() + beat_length(steward);
        beat(steward);
        goes_on = last_chance == INT64_MAX ||
                  (steward->leases && has_posts(steward) && worker_now() < last_chance);
        worker_nap(steward->link.worker, goes_on ? next - worker_now() : 0);
    }
    g_clear_pointer(&steward->leases, kvStore_Destroy);
    link_close(&steward->link);
    return NULL;
}

Steward *steward_start(FleetWorker *worker, Store *store, Relay *relay, const GArray *jobs) {
    Steward *steward = g_new(Steward, 1);
    *steward = (Steward){.link.worker = worker,
                         .store = store,
                         .relay = relay,
                         .subject = g_strconcat(worker->config->name, ".hello", NULL),
                         .posts = g_array_new(false, false, sizeof(Post)),
                         .born = worker_now(),
                         .deaf = worker_now(),
                         .colleagues = g_hash_table_new_full(NULL, NULL, NULL, colleague_free)};
    for (guint i = 0; i < jobs->len; i++) {
        Post post = {.job = g_array_index(jobs, Job, i)};
        g_array_append_vals(steward->posts, &post, post.job.has_sources);
    }
    hello_say(steward, false);
    steward->thread = g_thread_new("steward", steward_run, steward);
    return steward;
}

void steward_retire(Steward *steward) {
    g_atomic_int_set(&steward->retiring, true);
    g_thread_join(steward->thread);
}

void steward_free(Steward *steward) {
    g_hash_table_unref(steward->colleagues);
    g_array_unref(steward->posts);
    g_free(steward->noted);
    g_free(steward->subject);
    store_free(steward->store);
    g_free(steward);
}
