/* The stream has one subject per record, and keeps the last message of each: so it holds all that
 * the fleet knows, and no history. Each worker reads it through a durable consumer of its own, and
 * acknowledges a message once that is on its disk.
 *
 * A worker that finds signs of a purge or a restore reads the stream again, and sends what it does
 * not meet there. So a false alarm costs one reading. */
#include "serve/fleet/relay.h"

#include "serve/fleet/ledger.h"
#include "serve/fleet/link.h"

enum { BATCH = 128, STUCK_LEASES = 2 /* a message is delivered again after one */ };
#define FETCH_MS 200
#define PAUSE_MS 250
/* A worker that comes back later reads the stream from its start. */
#define CONSUMER_LIFE_MS DAY_MS

G_DEFINE_AUTOPTR_CLEANUP_FUNC(jsStreamInfo, jsStreamInfo_Destroy)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(jsConsumerInfo, jsConsumerInfo_Destroy)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(jsPubAck, jsPubAck_Destroy)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(jsMsgMetaData, jsMsgMetaData_Destroy)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(natsMsgList, natsMsgList_Destroy)

struct Relay {
    Link link; /* it is attached while it has a subscription */
    Store *store;
    const char *stream;
    char *subjects;
    char *consumer;
    void (*on_news)(void *data);
    void *data;
    GThread *thread;
    uint64_t era;        /* the stream's last place when it was last found to have lost records */
    bool is_rereading;   /* up to there. It sends nothing meanwhile, since that may be old */
    int64_t max_payload; /* of the server, when what is set aside was last tried */
    uint64_t ack_floor;  /* of the consumer */
    TimeMs unstuck;      /* when that last moved, or had no need to */
    TimeMs checked;      /* when the consumer was last seen to exist */
    TimeMs wanted;       /* these four are moments, which the worker's lock guards */
    TimeMs received;
    TimeMs sent;
    TimeMs annotations_sent;
};

static TimeMs moment_get(Relay *relay, const TimeMs *moment) {
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&relay->link.worker->lock);
    return *moment;
}

static void moment_raise(Relay *relay, TimeMs *moment, TimeMs value) {
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&relay->link.worker->lock);
    *moment = MAX(*moment, value);
    g_cond_broadcast(&relay->link.worker->stirred);
}

/* One that exists is taken as it is: its operator may have changed its replicas or its limits. */
static jsStreamInfo *stream_ensure(const Relay *relay, GError **error) {
    jsStreamInfo *info = NULL;
    natsStatus status = js_GetStreamInfo(&info, relay->link.jetstream, relay->stream, NULL, NULL);
    if (status == NATS_NOT_FOUND) {
        jsStreamConfig config;
        jsStreamConfig_Init(&config);
        config.Name = relay->stream;
        config.Subjects = (const char **)&relay->subjects;
        config.SubjectsLen = 1;
        config.MaxMsgsPerSubject = 1;
        config.Replicas = relay->link.worker->config->replicas;
        status = js_AddStream(&info, relay->link.jetstream, &config, NULL, NULL);
    }
    return link_check(status, "open the stream", error) ? info : NULL;
}

/* A stream that its operator has limited is meant to lose messages. Needs a transaction. */
static bool has_lost_records(const Relay *relay, const jsStreamInfo *stream) {
    const jsStreamConfig *config = stream->Config;
    bool is_limited = config->MaxAge > 0 || config->MaxMsgs > 0 || config->MaxBytes > 0;
    return ledger_is_ahead(relay->store, stream->State.LastSeq,
                           is_limited ? INT64_MAX : stream->State.Msgs);
}

/* A store from a backup is behind its consumer, and a consumer from a backup behind its store. */
static bool consumer_ensure(Relay *relay, const jsStreamInfo *stream, GError **error) {
    jsCtx *jetstream = relay->link.jetstream;
    g_autoptr(jsConsumerInfo) info = NULL;
    natsStatus status =
        js_GetConsumerInfo(&info, jetstream, relay->stream, relay->consumer, NULL, NULL);
    if (status != NATS_NOT_FOUND && !link_check(status, "read the stream", error)) {
        return false;
    }
    sql_begin(relay->store, SQL_WRITE);
    uint64_t place = ledger_attach(relay->store, stream->Created);
    bool rewinds = (info ? info->Delivered.Stream : 0) < place || has_lost_records(relay, stream);
    if (rewinds) {
        ledger_rewind(relay->store);
        relay->era = stream->State.LastSeq;
        relay->is_rereading = true;
    }
    if (!sql_end(relay->store, error)) {
        return false;
    }
    if (info && (rewinds || (info->AckFloor.Consumer > 0 && info->AckFloor.Stream > place))) {
        status = js_DeleteConsumer(jetstream, relay->stream, relay->consumer, NULL, NULL);
        status = status == NATS_OK ? NATS_NOT_FOUND : status;
    }
    if (status == NATS_NOT_FOUND) {
        jsConsumerConfig config;
        jsConsumerConfig_Init(&config);
        config.Durable = relay->consumer;
        config.DeliverPolicy = js_DeliverAll;
        config.AckPolicy = js_AckExplicit;
        config.AckWait = relay->link.worker->config->lease_ms * NS_PER_MS;
        config.InactiveThreshold = CONSUMER_LIFE_MS * NS_PER_MS;
        status = js_AddConsumer(NULL, jetstream, relay->stream, &config, NULL, NULL);
    }
    return link_check(status, "read the stream", error);
}

static bool attach(Relay *relay, GError **error) {
    g_autoptr(jsStreamInfo) stream = stream_ensure(relay, error);
    jsSubOptions options;
    jsSubOptions_Init(&options);
    options.Stream = relay->stream;
    options.Consumer = relay->consumer;
    relay->unstuck = worker_now();
    return stream && consumer_ensure(relay, stream, error) &&
           link_check(js_PullSubscribe(&relay->link.subscription, relay->link.jetstream,
                                       relay->subjects, relay->consumer, NULL, &options, NULL),
                      "read the stream", error);
}

/* A worker's id for a message starts with its subject. */
static bool is_from_worker(natsMsg *message) {
    const char *id = NULL;
    return natsMsgHeader_Get(message, "Nats-Msg-Id", &id) == NATS_OK &&
           g_str_has_prefix(id, natsMsg_GetSubject(message));
}

static bool message_take(Relay *relay, natsMsg *message) {
    g_autoptr(jsMsgMetaData) data = NULL;
    g_autoptr(GError) refusal = NULL;
    g_autoptr(GBytes) bytes =
        g_bytes_new_static(natsMsg_GetData(message), (size_t)natsMsg_GetDataLength(message));
    uint64_t place = natsMsg_GetMetaData(&data, message) == NATS_OK ? data->Sequence.Stream : 0;
    Receipt receipt = ledger_receive(relay->store, bytes, place, &refusal);
    if (refusal) {
        worker_drop(relay->link.worker, natsMsg_GetSubject(message), refusal);
    }
    /* Not for a worker's message, or two that disagree on what is well formed would never stop. */
    if (!is_from_worker(message) && !message_is_too_new(refusal)) {
        size_t prefix =
            MIN(strlen(relay->subjects) - strlen(">"), strlen(natsMsg_GetSubject(message)));
        ledger_note_evicted(relay->store, natsMsg_GetSubject(message) + prefix, place);
    }
    return receipt == RECEIPT_NEWS;
}

/* Sets `*is_full` if more may be waiting. */
static bool batch_receive(Relay *relay, bool *is_full, GError **error) {
    g_auto(natsMsgList) batch = {0};
    natsStatus status =
        natsSubscription_Fetch(&batch, relay->link.subscription, BATCH, FETCH_MS, NULL);
    *is_full = batch.Count == BATCH;
    if (batch.Count == 0) {
        return status == NATS_TIMEOUT || link_check(status, "read the stream", error);
    }
    uint64_t news = 0;
    sql_begin(relay->store, SQL_WRITE);
    for (int i = 0; i < batch.Count; i++) {
        news += message_take(relay, batch.Msgs[i]);
    }
    if (news > 0) {
        ledger_settle(relay->store);
    }
    if (!sql_end(relay->store, error)) {
        return false;
    }
    for (int i = 0; i < batch.Count; i++) {
        natsMsg_Ack(batch.Msgs[i], NULL);
    }
    worker_count(relay->link.worker, COUNT_RECEIVED, news);
    if (news > 0) {
        relay->on_news(relay->data);
    }
    return true;
}

static bool dispatch_send(const Relay *relay, Dispatch *dispatch, GError **error) {
    FleetWorker *worker = relay->link.worker;
    g_autoptr(GError) refusal = NULL;
    if (!dispatch->bytes) {
        return true;
    }
    if (!link_check_size(&relay->link, dispatch->bytes, &refusal)) {
        worker_tell(worker, "warning", "one %s stays on this worker: %s", dispatch->kind->name,
                    refusal->message);
        dispatch->is_too_large = true;
        return true;
    }
    g_autofree char *subject =
        g_strdup_printf("%s.record.%s.%s", worker->config->name, dispatch->kind->name,
                        link_token(dispatch->key).digits);
    /* NATS drops a message whose id it has seen lately, even if that one is purged. */
    g_autofree char *id =
        g_strdup_printf("%s.%s.%" G_GUINT64_FORMAT, subject, dispatch->id, relay->era);
    size_t size = 0;
    const void *bytes = g_bytes_get_data(dispatch->bytes, &size);
    g_autoptr(jsPubAck) ack = NULL;
    if (!link_check(js_Publish(&ack, relay->link.jetstream, subject, bytes, (int)size,
                               &(jsPubOptions){.MsgId = id}, NULL),
                    "write to the stream", error)) {
        return false;
    }
    dispatch->place = ack->Sequence;
    worker_count(worker, COUNT_SENT, 1);
    worker_count(worker, COUNT_SENT_BYTES, size);
    return true;
}

static bool batch_send(Relay *relay, GError **error) {
    TimeMs start = worker_now();
    int64_t max_payload = natsConnection_GetMaxPayload(relay->link.connection);
    bool retries = max_payload != relay->max_payload;
    sql_begin(relay->store, retries ? SQL_WRITE : SQL_READ);
    if (retries) {
        ledger_retry(relay->store);
    }
    g_autoptr(GArray) batch = ledger_unsent(relay->store, BATCH);
    if (!sql_end(relay->store, error)) {
        return false;
    }
    relay->max_payload = max_payload;
    guint sent = 0;
    while (sent < batch->len &&
           dispatch_send(relay, &g_array_index(batch, Dispatch, sent), error)) {
        sent++;
    }
    sql_begin(relay->store, sent ? SQL_WRITE : SQL_READ);
    for (guint i = 0; i < sent; i++) {
        ledger_note_sent(relay->store, &g_array_index(batch, Dispatch, i));
    }
    bool withholds = ledger_withholds_annotation(relay->store);
    bool ok = sql_end(relay->store, sent == batch->len ? error : NULL) && sent == batch->len;
    if (ok && batch->len < BATCH) {
        moment_raise(relay, &relay->annotations_sent, withholds ? 0 : start);
        moment_raise(relay, &relay->sent, start);
    }
    return ok;
}

/* NATS 2.9 can wait for ever for the acknowledgement of a message that was lost on its way and then
 * replaced. The store would never count as caught up, so the consumer is made anew. */
static bool consumer_unstick(Relay *relay, const jsConsumerInfo *consumer, GError **error) {
    if (consumer->NumAckPending == 0 || consumer->AckFloor.Stream != relay->ack_floor) {
        relay->ack_floor = consumer->AckFloor.Stream;
        relay->unstuck = worker_now();
    }
    if (worker_now() - relay->unstuck <= STUCK_LEASES * relay->link.worker->config->lease_ms) {
        return true;
    }
    js_DeleteConsumer(relay->link.jetstream, relay->stream, relay->consumer, NULL, NULL);
    return error_set(error, ERROR_SYSTEM,
                     "NATS: the consumer %s is stuck; the stream is read again", relay->consumer);
}

/* A fetch cannot tell an empty stream from one that is gone, or that has no leader. */
static bool consumer_check(Relay *relay, GError **error) {
    TimeMs start = worker_now();
    if (!relay->is_rereading &&
        moment_get(relay, &relay->wanted) < moment_get(relay, &relay->received) &&
        start - relay->checked < relay->link.worker->config->lease_ms) {
        return true;
    }
    g_autoptr(jsStreamInfo) stream = NULL;
    g_autoptr(jsConsumerInfo) consumer = NULL;
    jsCtx *jetstream = relay->link.jetstream;
    if (!link_check(js_GetStreamInfo(&stream, jetstream, relay->stream, NULL, NULL),
                    "open the stream", error) ||
        !link_check(
            js_GetConsumerInfo(&consumer, jetstream, relay->stream, relay->consumer, NULL, NULL),
            "read the stream", error)) {
        return false;
    }
    sql_begin(relay->store, SQL_READ);
    bool has_lost = has_lost_records(relay, stream);
    if (!sql_end(relay->store, error)) {
        return false;
    }
    if (has_lost) {
        return error_set(error, ERROR_SYSTEM,
                         "NATS: the stream %s has lost records; they are sent again",
                         relay->stream);
    }
    relay->checked = start;
    if (consumer->AckFloor.Stream >= stream->State.LastSeq ||
        (consumer->NumPending == 0 && consumer->NumAckPending == 0)) {
        moment_raise(relay, &relay->received, start);
        relay->is_rereading = false;
    }
    relay->is_rereading &= consumer->AckFloor.Stream < relay->era;
    return consumer_unstick(relay, consumer, error);
}

/* It reads before it writes, so that what is out of date is mostly never sent. */
static bool turn_take(Relay *relay, GError **error) {
    bool is_full = false;
    return link_open(&relay->link, error) && (relay->link.subscription || attach(relay, error)) &&
           batch_receive(relay, &is_full, error) &&
           (is_full ||
            ((relay->is_rereading || batch_send(relay, error)) && consumer_check(relay, error)));
}

static void *relay_run(void *data) {
    Relay *relay = data;
    for (bool ok = true; worker_nap(relay->link.worker, ok ? 0 : PAUSE_MS);) {
        g_autoptr(GError) error = NULL;
        ok = turn_take(relay, &error);
        worker_note_trouble(relay->link.worker, TROUBLE_STREAM, error);
        if (!ok) {
            link_unsubscribe(&relay->link);
        }
    }
    link_close(&relay->link);
    return NULL;
}

Relay *relay_start(FleetWorker *worker, Store *store, void (*on_news)(void *data), void *data) {
    Relay *relay = g_new(Relay, 1);
    /* With the version in its name, an upgraded worker reads again what it had to drop. */
    *relay = (Relay){.link.worker = worker,
                     .store = store,
                     .stream = worker->config->name,
                     .subjects = g_strconcat(worker->config->name, ".record.>", NULL),
                     .consumer = g_strdup_printf("%s-v%d", worker->name, MESSAGE_VERSION),
                     .on_news = on_news,
                     .data = data};
    relay->thread = g_thread_new("relay", relay_run, relay);
    return relay;
}

void relay_free(Relay *relay) {
    g_thread_join(relay->thread);
    store_free(relay->store);
    g_free(relay->subjects);
    g_free(relay->consumer);
    g_free(relay);
}

bool relay_has_sent(Relay *relay, TimeMs moment) {
    return moment_get(relay, &relay->sent) > moment;
}

bool relay_has_received(Relay *relay, TimeMs moment) {
    moment_raise(relay, &relay->wanted, moment);
    return moment_get(relay, &relay->received) > moment;
}

bool relay_flush(Relay *relay, TimeMs patience_ms) {
    FleetWorker *worker = relay->link.worker;
    TimeMs start = worker_now();
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&worker->lock);
    while (relay->sent <= start && !worker->stop &&
           g_cond_wait_until(&worker->stirred, &worker->lock,
                             (start + patience_ms) * G_TIME_SPAN_MILLISECOND)) {
    }
    return relay->annotations_sent > start;
}
