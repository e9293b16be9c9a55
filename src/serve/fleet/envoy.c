#include "serve/fleet/envoy.h"

#include "base/error.h"
#include "base/names.h"
#include "serve/fleet/answering.h"
#include "serve/fleet/link.h"

#define LISTEN_MS 100
#define REPEAT_MS 250

enum {
    /* A shard is waited for long enough to be taken over. One that then failed to answer gets a
       single try, until it is heard again. One that has just arrived has as long to catch up. */
    PATIENT_LEASES = 3,
    MOST_LEASES = 2 * PATIENT_LEASES, /* however often it arrives */
    MOST_NOTICES = 64,
};

typedef struct {
    bool is_absent; /* it failed to answer, and has not been heard since */
    TimeMs due;     /* when it should have caught up since it arrived */
} Attendance;

struct Envoy {
    Peers peers;
    FleetWorker *worker;
    const char *shard; /* interned */
    GPtrArray *others; /* the names of the shards that a lead asks; interned */
    char *subjects;    /* ends in a dot */
    Service *service;
    const GPtrArray *neighbours;
    GThread *thread;
    Attendance *attendance; /* per other shard. The worker's lock guards this and the rest */
    GArray *segments;       /* TimeMs: the latest notices from others */
    TimeMs segment_to_tell; /* or 0 */
};

static GBytes *envoy_write(const Envoy *envoy, const char *kind, Description *describe,
                           const void *body) {
    return message_write(&(Envelope){kind, envoy->worker->name, 0}, describe, body);
}

typedef struct {
    Envoy *envoy;
    Link link;
    ShardAnswer *answers; /* per other shard */
} Canvass;

static bool is_awaited(const Canvass *canvass, TimeMs waited) {
    Envoy *envoy = canvass->envoy;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&envoy->worker->lock);
    const FleetConfig *config = envoy->worker->config;
    bool awaited = false;
    for (guint i = 0; i < envoy->others->len; i++) {
        Attendance shard = envoy->attendance[i];
        TimeMs patience =
            shard.is_absent ? link_patience(config) : PATIENT_LEASES * config->lease_ms;
        bool is_arriving = worker_now() < shard.due && waited < MOST_LEASES * config->lease_ms;
        awaited |= !canvass->answers[i].shard && (waited < patience || is_arriving);
    }
    return awaited;
}

/* Until there is a pause in the answers, or none is awaited. */
static void answers_collect(const Canvass *canvass, TimeMs start) {
    Envoy *envoy = canvass->envoy;
    while (is_awaited(canvass, worker_now() - start)) {
        g_autoptr(natsMsg) message = link_next(&canvass->link, REPEAT_MS);
        g_auto(ShardAnswer) answer = {0};
        guint place = 0;
        if (!message) {
            return;
        }
        if (!link_read(&canvass->link, message, "findings", shard_answer_describe, &answer, NULL) ||
            !g_ptr_array_find(envoy->others, answer.shard, &place)) {
            continue;
        }
        g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&envoy->worker->lock);
        envoy->attendance[place].is_absent = false;
        if ((answer.findings || answer.excuse) && !canvass->answers[place].shard) {
            canvass->answers[place] = answer;
            answer = (ShardAnswer){0};
        }
    }
}

/* Without NATS, the shards on this worker can still be asked. */
static void neighbours_ask(const Canvass *canvass, const Question *question) {
    const Envoy *envoy = canvass->envoy;
    for (guint i = 0; i < envoy->neighbours->len; i++) {
        const Envoy *other = envoy->neighbours->pdata[i];
        guint place = 0;
        if (other && g_str_equal(other->subjects, envoy->subjects) &&
            g_ptr_array_find(envoy->others, other->shard, &place) &&
            !canvass->answers[place].shard && answer_is_due(other->service, question)) {
            canvass->answers[place] =
                answer_find(other->service, other->shard, question, &envoy->worker->stop);
        }
    }
}

static void answers_sort(const Canvass *canvass, GPtrArray *findings, GArray *blind_spots) {
    Envoy *envoy = canvass->envoy;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&envoy->worker->lock);
    for (guint i = 0; i < envoy->others->len; i++) {
        const char *name = envoy->others->pdata[i];
        g_auto(ShardAnswer) answer = canvass->answers[i];
        if (!answer.shard) {
            envoy->attendance[i].is_absent = true;
        }
        if (answer.findings) {
            g_ptr_array_add(findings, g_steal_pointer(&answer.findings));
        } else {
            blind_spots_add(blind_spots, BLIND_PARTIAL, NULL, (TimeRange){0},
                            "the shard %s is left out: %s", name,
                            answer.shard ? answer.excuse : "it did not answer");
        }
    }
}

static bool ask(Peers *peers, const Question *question, GPtrArray *findings, GArray *blind_spots,
                GError **error) {
    Envoy *envoy = (Envoy *)peers;
    g_autofree char *subject = g_strconcat(envoy->subjects, "question", NULL);
    g_autofree char *unique = g_uuid_string_random();
    g_autofree char *inbox = g_strconcat(envoy->worker->config->name, ".findings.", unique, NULL);
    g_autofree ShardAnswer *answers = g_new0(ShardAnswer, envoy->others->len);
    Canvass canvass = {envoy, {.worker = envoy->worker}, answers};
    bool goes_on = true;
    for (TimeMs start = worker_now(), asked = 0;
         goes_on && is_awaited(&canvass, worker_now() - start);
         goes_on = worker_nap(envoy->worker, 0)) {
        worker_nap(envoy->worker, asked + REPEAT_MS - worker_now());
        asked = worker_now();
        if (link_listen(&canvass.link, inbox, NULL) &&
            link_send(&canvass.link, subject, inbox,
                      envoy_write(envoy, "question", question_describe, question), NULL)) {
            answers_collect(&canvass, start);
        } else {
            neighbours_ask(&canvass, question);
        }
    }
    link_close(&canvass.link);
    answers_sort(&canvass, findings, blind_spots);
    return goes_on || error_set(error, ERROR_SYSTEM, "culprit is stopping");
}

static void tell_segment(Peers *peers, TimeMs end) {
    Envoy *envoy = (Envoy *)peers;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&envoy->worker->lock);
    envoy->segment_to_tell = end;
}

static TimeMs segment_by(Peers *peers, TimeMs time) {
    Envoy *envoy = (Envoy *)peers;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&envoy->worker->lock);
    TimeMs latest = 0;
    for (guint i = 0; i < envoy->segments->len; i++) {
        TimeMs end = g_array_index(envoy->segments, TimeMs, i);
        latest = end <= time ? MAX(latest, end) : latest;
    }
    return latest;
}

/* To every shard of the instance, on the subject that is named after the kind. */
static void shards_tell(const Envoy *envoy, const Link *link, const char *kind,
                        Description *describe, const void *body) {
    g_autofree char *subject = g_strconcat(envoy->subjects, kind, NULL);
    link_send(link, subject, NULL, envoy_write(envoy, kind, describe, body), NULL);
}

static void notice_send(Envoy *envoy, const Link *link) {
    g_mutex_lock(&envoy->worker->lock);
    Notice notice = {envoy->shard, envoy->segment_to_tell};
    envoy->segment_to_tell = 0;
    g_mutex_unlock(&envoy->worker->lock);
    if (notice.end) {
        shards_tell(envoy, link, "segment", notice_describe, &notice);
    }
}

static void notice_take(Envoy *envoy, const Link *link, natsMsg *message) {
    Notice notice = {0};
    if (link_read(link, message, "segment", notice_describe, &notice, NULL) &&
        notice.shard != envoy->shard) {
        g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&envoy->worker->lock);
        g_array_prepend_val(envoy->segments, notice.end);
        g_array_set_size(envoy->segments, MIN(envoy->segments->len, MOST_NOTICES));
    }
}

static void arrival_send(const Envoy *envoy, const Link *link) {
    ShardAnswer bare = {.shard = envoy->shard};
    shards_tell(envoy, link, "arrival", shard_answer_describe, &bare);
}

static void arrival_take(Envoy *envoy, const Link *link, natsMsg *message) {
    g_auto(ShardAnswer) bare = {0};
    guint place = 0;
    if (link_read(link, message, "arrival", shard_answer_describe, &bare, NULL) &&
        g_ptr_array_find(envoy->others, bare.shard, &place)) {
        g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&envoy->worker->lock);
        envoy->attendance[place].due =
            worker_now() + PATIENT_LEASES * envoy->worker->config->lease_ms;
    }
}

/* NULL while it has yet to read that far. It first says that an answer will follow. */
static GBytes *answer_make(const Envoy *envoy, const Link *link, const Question *question,
                           const char *inbox) {
    if (!answer_is_due(envoy->service, question)) {
        return NULL;
    }
    ShardAnswer bare = {.shard = envoy->shard};
    link_send(link, inbox, NULL, envoy_write(envoy, "findings", shard_answer_describe, &bare),
              NULL);
    g_auto(ShardAnswer) answer =
        answer_find(envoy->service, envoy->shard, question, &envoy->worker->stop);
    g_autoptr(GBytes) bytes = envoy_write(envoy, "findings", shard_answer_describe, &answer);
    g_autoptr(GError) error = NULL;
    if (link_check_size(link, bytes, &error)) {
        return g_steal_pointer(&bytes);
    }
    bare.excuse = error->message;
    return envoy_write(envoy, "findings", shard_answer_describe, &bare);
}

/* The last answer, since a question is repeated until every shard has answered. */
typedef struct {
    char *inbox;
    GBytes *bytes;
    TimeMs sent;
} Reply;

static void reply_clear(Reply *reply) {
    g_free(reply->inbox);
    g_clear_pointer(&reply->bytes, g_bytes_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Reply, reply_clear)

static void question_take(const Envoy *envoy, const Link *link, natsMsg *message, Reply *last) {
    const char *inbox = natsMsg_GetReply(message);
    g_auto(Question) question = question_make();
    if (!link_read(link, message, "question", question_describe, &question, NULL) || !inbox ||
        !g_ptr_array_find(envoy->others, envoy->shard, NULL)) {
        return;
    }
    if (!last->bytes || !g_str_equal(last->inbox, inbox)) {
        reply_clear(last);
        *last = (Reply){g_strdup(inbox), answer_make(envoy, link, &question, inbox), 0};
    }
    if (last->bytes &&
        (!last->sent || worker_now() - last->sent >= link_patience(envoy->worker->config))) {
        last->sent = worker_now();
        link_send(link, inbox, NULL, g_bytes_ref(last->bytes), NULL);
    }
}

static void *envoy_run(void *data) {
    Envoy *envoy = data;
    g_auto(Link) link = {.worker = envoy->worker};
    g_auto(Reply) last = {0};
    g_autofree char *subjects = g_strconcat(envoy->subjects, "*", NULL);
    for (bool listens = false; worker_nap(envoy->worker, listens ? 0 : LISTEN_MS);) {
        bool listened = listens;
        if (service_is_resting(envoy->service)) {
            link_close(&link);
            listens = false;
        } else if ((listens = link_listen(&link, subjects, NULL))) {
            if (!listened) {
                arrival_send(envoy, &link);
            }
            notice_send(envoy, &link);
            g_autoptr(natsMsg) message = link_next(&link, LISTEN_MS);
            if (message && g_str_has_suffix(natsMsg_GetSubject(message), ".segment")) {
                notice_take(envoy, &link, message);
            } else if (message && g_str_has_suffix(natsMsg_GetSubject(message), ".arrival")) {
                arrival_take(envoy, &link, message);
            } else if (message) {
                question_take(envoy, &link, message, &last);
            }
        }
    }
    return NULL;
}

Envoy *envoy_new(FleetWorker *worker, const Config *config) {
    const GArray *shards = config->fleet.shards;
    Envoy *envoy = g_new(Envoy, 1);
    *envoy = (Envoy){.peers = {ask, tell_segment, segment_by},
                     .worker = worker,
                     .shard = name_intern(g_array_index(shards, Shard, config->fleet.shard).name),
                     .others = g_ptr_array_new(),
                     .subjects = g_strdup_printf("%s.instance.%s.", worker->config->name,
                                                 link_token(config_instance(config)).digits),
                     .attendance = g_new0(Attendance, shards->len),
                     .segments = g_array_new(false, false, sizeof(TimeMs))};
    for (guint i = 1; i < shards->len; i++) {
        g_ptr_array_add(envoy->others, (char *)name_intern(g_array_index(shards, Shard, i).name));
    }
    return envoy;
}

Peers *envoy_peers(Envoy *envoy) {
    return &envoy->peers;
}

void envoy_start(Envoy *envoy, Service *service, const GPtrArray *neighbours) {
    envoy->service = service;
    envoy->neighbours = neighbours;
    envoy->thread = g_thread_new("envoy", envoy_run, envoy);
}

void envoy_join(Envoy *envoy) {
    g_clear_pointer(&envoy->thread, g_thread_join);
}

void envoy_free(Envoy *envoy) {
    if (!envoy) {
        return;
    }
    g_ptr_array_unref(envoy->others);
    g_free(envoy->subjects);
    g_free(envoy->attendance);
    g_array_unref(envoy->segments);
    g_free(envoy);
}
