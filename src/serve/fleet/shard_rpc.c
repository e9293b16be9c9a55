#include "serve/fleet/shard_rpc.h"

#include "base/error.h"
#include "base/names.h"
#include "serve/fleet/link.h"
#include "serve/fleet/message_parts.h"
#include "serve/fleet/shard_answer.h"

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
} ShardPresence;

struct ShardRpc {
    Peers peers;
    FleetWorker *worker;
    const char *shard; /* interned */
    GPtrArray *others; /* the names of the shards that a lead asks; interned */
    char *subjects;    /* ends in a dot */
    Service *service;
    const GPtrArray *neighbours;
    GThread *thread;
    ShardPresence *presence; /* per other shard. The worker's lock guards this and the rest */
    GArray *segments;        /* TimeMs: the latest notices from others */
    TimeMs segment_to_tell;  /* or 0 */
};

static GBytes *shard_rpc_write(const ShardRpc *shard_rpc, const char *kind, Description *describe,
                               const void *body) {
    return fleet_message_write(&(Envelope){kind, shard_rpc->worker->name, 0}, describe, body);
}

typedef struct {
    ShardRpc *shard_rpc;
    Link link;
    ShardAnswer *answers; /* per other shard */
    MessageParts *parts;
} ShardPoll;

static bool is_awaited(const ShardPoll *poll, TimeMs waited) {
    ShardRpc *shard_rpc = poll->shard_rpc;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&shard_rpc->worker->lock);
    const FleetConfig *config = shard_rpc->worker->config;
    bool awaited = false;
    for (guint i = 0; i < shard_rpc->others->len; i++) {
        ShardPresence shard = shard_rpc->presence[i];
        TimeMs timeout = shard.is_absent ? link_timeout(config) : PATIENT_LEASES * config->lease_ms;
        bool is_arriving = worker_now() < shard.due && waited < MOST_LEASES * config->lease_ms;
        awaited |= !poll->answers[i].shard && (waited < timeout || is_arriving);
    }
    return awaited;
}

/* Until there is a pause in the answers, or none is awaited. */
static void answers_collect(const ShardPoll *poll, TimeMs start) {
    ShardRpc *shard_rpc = poll->shard_rpc;
    while (is_awaited(poll, worker_now() - start)) {
        g_autoptr(natsMsg) message = link_next(&poll->link, REPEAT_MS);
        g_auto(ShardAnswer) answer = {0};
        guint place = 0;
        if (!message) {
            return;
        }
        message = message_parts_join(poll->parts, message);
        if (!message ||
            !link_read(&poll->link, message, "findings", shard_answer_describe, &answer, NULL) ||
            !g_ptr_array_find(shard_rpc->others, answer.shard, &place)) {
            continue;
        }
        g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&shard_rpc->worker->lock);
        shard_rpc->presence[place].is_absent = false;
        if ((answer.findings || answer.failure_text) && !poll->answers[place].shard) {
            poll->answers[place] = answer;
            answer = (ShardAnswer){0};
        }
    }
}

/* Without NATS, the shards on this worker can still be asked. */
static void neighbours_ask(const ShardPoll *poll, const ShardQuestion *question) {
    const ShardRpc *shard_rpc = poll->shard_rpc;
    for (guint i = 0; i < shard_rpc->neighbours->len; i++) {
        const ShardRpc *other = shard_rpc->neighbours->pdata[i];
        guint place = 0;
        if (other && g_str_equal(other->subjects, shard_rpc->subjects) &&
            g_ptr_array_find(shard_rpc->others, other->shard, &place) &&
            !poll->answers[place].shard && answer_is_due(other->service, question)) {
            poll->answers[place] =
                answer_find(other->service, other->shard, question, &shard_rpc->worker->stop);
        }
    }
}

static void answers_sort(const ShardPoll *poll, GPtrArray *findings, GArray *blind_spots) {
    ShardRpc *shard_rpc = poll->shard_rpc;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&shard_rpc->worker->lock);
    for (guint i = 0; i < shard_rpc->others->len; i++) {
        const char *name = shard_rpc->others->pdata[i];
        g_auto(ShardAnswer) answer = poll->answers[i];
        if (!answer.shard) {
            shard_rpc->presence[i].is_absent = true;
        }
        if (answer.findings) {
            g_ptr_array_add(findings, g_steal_pointer(&answer.findings));
        } else {
            blind_spots_add(blind_spots, BLIND_PARTIAL, NULL, (TimeRange){0},
                            "the shard %s is left out: %s", name,
                            answer.shard ? answer.failure_text : "it did not answer");
        }
    }
}

static bool ask(Peers *peers, const ShardQuestion *question, GPtrArray *findings,
                GArray *blind_spots, GError **error) {
    ShardRpc *shard_rpc = (ShardRpc *)peers;
    g_autofree char *subject = g_strconcat(shard_rpc->subjects, "question", NULL);
    g_autofree char *unique = g_uuid_string_random();
    g_autofree char *inbox =
        g_strconcat(shard_rpc->worker->config->name, ".findings.", unique, NULL);
    g_autofree ShardAnswer *answers = g_new0(ShardAnswer, shard_rpc->others->len);
    g_autoptr(MessageParts) parts = message_parts_new();
    ShardPoll poll = {shard_rpc, {.worker = shard_rpc->worker}, answers, parts};
    bool goes_on = true;
    for (TimeMs start = worker_now(), asked = 0; goes_on && is_awaited(&poll, worker_now() - start);
         goes_on = worker_nap(shard_rpc->worker, 0)) {
        worker_nap(shard_rpc->worker, asked + REPEAT_MS - worker_now());
        asked = worker_now();
        if (link_listen(&poll.link, inbox, NULL) &&
            link_send(&poll.link, subject, inbox,
                      shard_rpc_write(shard_rpc, "question", question_describe, question), NULL)) {
            answers_collect(&poll, start);
        } else {
            neighbours_ask(&poll, question);
        }
    }
    link_close(&poll.link);
    answers_sort(&poll, findings, blind_spots);
    return goes_on || error_set(error, ERROR_SYSTEM, "culprit is stopping");
}

static void tell_segment(Peers *peers, TimeMs end) {
    ShardRpc *shard_rpc = (ShardRpc *)peers;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&shard_rpc->worker->lock);
    shard_rpc->segment_to_tell = end;
}

static TimeMs segment_by(Peers *peers, TimeMs time) {
    ShardRpc *shard_rpc = (ShardRpc *)peers;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&shard_rpc->worker->lock);
    TimeMs latest = 0;
    for (guint i = 0; i < shard_rpc->segments->len; i++) {
        TimeMs end = g_array_index(shard_rpc->segments, TimeMs, i);
        latest = end <= time ? MAX(latest, end) : latest;
    }
    return latest;
}

/* To every shard of the instance, on the subject that is named after the kind. */
static void shards_tell(const ShardRpc *shard_rpc, const Link *link, const char *kind,
                        Description *describe, const void *body) {
    g_autofree char *subject = g_strconcat(shard_rpc->subjects, kind, NULL);
    link_send(link, subject, NULL, shard_rpc_write(shard_rpc, kind, describe, body), NULL);
}

static void notice_send(ShardRpc *shard_rpc, const Link *link) {
    g_mutex_lock(&shard_rpc->worker->lock);
    Notice notice = {shard_rpc->shard, shard_rpc->segment_to_tell};
    shard_rpc->segment_to_tell = 0;
    g_mutex_unlock(&shard_rpc->worker->lock);
    if (notice.end) {
        shards_tell(shard_rpc, link, "segment", notice_describe, &notice);
    }
}

static void notice_take(ShardRpc *shard_rpc, const Link *link, natsMsg *message) {
    Notice notice = {0};
    if (link_read(link, message, "segment", notice_describe, &notice, NULL) &&
        notice.shard != shard_rpc->shard) {
        g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&shard_rpc->worker->lock);
        g_array_prepend_val(shard_rpc->segments, notice.end);
        g_array_set_size(shard_rpc->segments, MIN(shard_rpc->segments->len, MOST_NOTICES));
    }
}

static void arrival_send(const ShardRpc *shard_rpc, const Link *link) {
    ShardAnswer bare = {.shard = shard_rpc->shard};
    shards_tell(shard_rpc, link, "arrival", shard_answer_describe, &bare);
}

static void arrival_take(ShardRpc *shard_rpc, const Link *link, natsMsg *message) {
    g_auto(ShardAnswer) bare = {0};
    guint place = 0;
    if (link_read(link, message, "arrival", shard_answer_describe, &bare, NULL) &&
        g_ptr_array_find(shard_rpc->others, bare.shard, &place)) {
        g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&shard_rpc->worker->lock);
        shard_rpc->presence[place].due =
            worker_now() + PATIENT_LEASES * shard_rpc->worker->config->lease_ms;
    }
}

/* NULL while it has yet to read that far. It first says that an answer will follow. */
static GBytes *answer_make(const ShardRpc *shard_rpc, const Link *link,
                           const ShardQuestion *question, const char *inbox) {
    if (!answer_is_due(shard_rpc->service, question)) {
        return NULL;
    }
    ShardAnswer bare = {.shard = shard_rpc->shard};
    link_send(link, inbox, NULL,
              shard_rpc_write(shard_rpc, "findings", shard_answer_describe, &bare), NULL);
    g_auto(ShardAnswer) answer =
        answer_find(shard_rpc->service, shard_rpc->shard, question, &shard_rpc->worker->stop);
    g_autoptr(GBytes) bytes =
        shard_rpc_write(shard_rpc, "findings", shard_answer_describe, &answer);
    if (fleet_message_fits(bytes)) {
        return g_steal_pointer(&bytes);
    }
    bare.failure_text = "its evidence is too large to send; split it into more shards";
    return shard_rpc_write(shard_rpc, "findings", shard_answer_describe, &bare);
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

static void question_take(const ShardRpc *shard_rpc, const Link *link, natsMsg *message,
                          Reply *last) {
    const char *inbox = natsMsg_GetReply(message);
    g_auto(ShardQuestion) question = question_make();
    if (!link_read(link, message, "question", question_describe, &question, NULL) || !inbox ||
        !g_ptr_array_find(shard_rpc->others, shard_rpc->shard, NULL)) {
        return;
    }
    if (!last->bytes || !g_str_equal(last->inbox, inbox)) {
        reply_clear(last);
        *last = (Reply){g_strdup(inbox), answer_make(shard_rpc, link, &question, inbox), 0};
    }
    if (last->bytes &&
        (!last->sent || worker_now() - last->sent >= link_timeout(shard_rpc->worker->config))) {
        last->sent = worker_now();
        message_parts_send(link, inbox, last->bytes, NULL);
    }
}

static void *shard_rpc_run(void *data) {
    ShardRpc *shard_rpc = data;
    g_auto(Link) link = {.worker = shard_rpc->worker};
    g_auto(Reply) last = {0};
    g_autofree char *subjects = g_strconcat(shard_rpc->subjects, "*", NULL);
    for (bool listens = false; worker_nap(shard_rpc->worker, listens ? 0 : LISTEN_MS);) {
        bool listened = listens;
        if (service_is_resting(shard_rpc->service)) {
            link_close(&link);
            listens = false;
        } else if ((listens = link_listen(&link, subjects, NULL))) {
            if (!listened) {
                arrival_send(shard_rpc, &link);
            }
            notice_send(shard_rpc, &link);
            g_autoptr(natsMsg) message = link_next(&link, LISTEN_MS);
            if (message && g_str_has_suffix(natsMsg_GetSubject(message), ".segment")) {
                notice_take(shard_rpc, &link, message);
            } else if (message && g_str_has_suffix(natsMsg_GetSubject(message), ".arrival")) {
                arrival_take(shard_rpc, &link, message);
            } else if (message) {
                question_take(shard_rpc, &link, message, &last);
            }
        }
    }
    return NULL;
}

ShardRpc *shard_rpc_new(FleetWorker *worker, const Config *config) {
    const GArray *shards = config->fleet.shards;
    ShardRpc *shard_rpc = g_new(ShardRpc, 1);
    *shard_rpc =
        (ShardRpc){.peers = {ask, tell_segment, segment_by},
                   .worker = worker,
                   .shard = name_intern(g_array_index(shards, Shard, config->fleet.shard).name),
                   .others = g_ptr_array_new(),
                   .subjects = g_strdup_printf("%s.instance.%s.", worker->config->name,
                                               link_token(config_instance(config)).digits),
                   .presence = g_new0(ShardPresence, shards->len),
                   .segments = g_array_new(false, false, sizeof(TimeMs))};
    for (guint i = 1; i < shards->len; i++) {
        g_ptr_array_add(shard_rpc->others,
                        (char *)name_intern(g_array_index(shards, Shard, i).name));
    }
    return shard_rpc;
}

Peers *shard_rpc_peers(ShardRpc *shard_rpc) {
    return &shard_rpc->peers;
}

void shard_rpc_start(ShardRpc *shard_rpc, Service *service, const GPtrArray *neighbours) {
    shard_rpc->service = service;
    shard_rpc->neighbours = neighbours;
    shard_rpc->thread = g_thread_new("shard-rpc", shard_rpc_run, shard_rpc);
}

void shard_rpc_join(ShardRpc *shard_rpc) {
    g_clear_pointer(&shard_rpc->thread, g_thread_join);
}

void shard_rpc_free(ShardRpc *shard_rpc) {
    if (!shard_rpc) {
        return;
    }
    g_ptr_array_unref(shard_rpc->others);
    g_free(shard_rpc->subjects);
    g_free(shard_rpc->presence);
    g_array_unref(shard_rpc->segments);
    g_free(shard_rpc);
}
