/* The stream has one subject per record, and keeps the last message of each: so it holds all that
 * the fleet knows, and no history. Each worker reads it through a durable consumer of its own, and
 * acknowledges a message once that is on its disk.
 *
 * A worker that finds signs of a purge or a restore reads the stream again, and sends what it does
 * not meet there. So a false alarm costs one reading. */
#include "serve/fleet/replicator.h"

#include "serve/fleet/link.h"
#include "serve/fleet/sync_state.h"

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

struct Replicator {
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

static TimeMs moment_get(Replicator *replicator, const TimeMs *moment) {
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&replicator->link.worker->lock);
    return *moment;
}

static void moment_raise(Replicator *replicator, TimeMs *moment, TimeMs value) {
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&replicator->link.worker->lock);
    *moment = MAX(*moment, value);
    g_cond_broadcast(&replicator->link.worker->changed);
}

/* One that exists is taken as it is: its operator may have changed its replicas or its limits. */
static jsStreamInfo *stream_ensure(const Replicator *replicator, GError **error) {
    jsStreamInfo *info = NULL;
    natsStatus status =
        js_GetStreamInfo(&info, replicator->link.jetstream, replicator->stream, NULL, NULL);
    if (status == NATS_NOT_FOUND) {
        jsStreamConfig config;
        jsStreamConfig_Init(&config);
        config.Name = replicator->stream;
        config.Subjects = (const char **)&replicator->subjects;
        config.SubjectsLen = 1;
        config.MaxMsgsPerSubject = 1;
        config.Replicas = replicator->link.worker->config->replicas;
        status = js_AddStream(&info, replicator->link.jetstream, &config, NULL, NULL);
    }
    return link_check(status, "open the stream", error) ? info : NULL;
}

/* A stream that its operator has limited is meant to lose messages. Needs a transaction. */
static bool has_lost_records(const Replicator *replicator, const jsStreamInfo *stream) {
    const jsStreamConfig *config = stream->Config;
    bool is_limited = config->MaxAge > 0 || config->MaxMsgs > 0 || config->MaxBytes > 0;
    return sync_state_is_ahead(replicator->store, stream->State.LastSeq,
                               is_limited ? INT64_MAX : stream->State.Msgs);
}

/* A store from a backup is behind its consumer, and a consumer from a backup behind its store. */
static bool consumer_ensure(Replicator *replicator, const jsStreamInfo *stream, GError **error) {
    jsCtx *jetstream = replicator->link.jetstream;
    g_autoptr(jsConsumerInfo) info = NULL;
    natsStatus status =
        js_GetConsumerInfo(&info, jetstream, replicator->stream, replicator->consumer, NULL, NULL);
    if (status != NATS_NOT_FOUND && !link_check(status, "read the stream", error)) {
        return false;
    }
    sql_begin(replicator->store, SQL_WRITE);
    uint64_t place = sync_state_attach(replicator->store, stream->Created);
    bool rewinds =
        (info ? info->Delivered.Stream : 0) < place || has_lost_records(replicator, stream);
    if (rewinds) {
        sync_state_rewind(replicator->store);
        replicator->era = stream->State.LastSeq;
        replicator->is_rereading = true;
    }
    if (!sql_end(replicator->store, error)) {
        return false;
    }
    if (info && (rewinds || (info->AckFloor.Consumer > 0 && info->AckFloor.Stream > place))) {
        status = js_DeleteConsumer(jetstream, replicator->stream, replicator->consumer, NULL, NULL);
        status = status == NATS_OK ? NATS_NOT_FOUND : status;
    }
    if (status == NATS_NOT_FOUND) {
        jsConsumerConfig config;
        jsConsumerConfig_Init(&config);
        config.Durable = replicator->consumer;
        config.DeliverPolicy = js_DeliverAll;
        config.AckPolicy = js_AckExplicit;
        config.AckWait = replicator->link.worker->config->lease_ms * NS_PER_MS;
        config.InactiveThreshold = CONSUMER_LIFE_MS * NS_PER_MS;
        status = js_AddConsumer(NULL, jetstream, replicator->stream, &config, NULL, NULL);
    }
    return link_check(status, "read the stream", error);
}

static bool attach(Replicator *replicator, GError **error) {
    g_autoptr(jsStreamInfo) stream = stream_ensure(replicator, error);
    jsSubOptions options;
    jsSubOptions_Init(&options);
    options.Stream = replicator->stream;
    options.Consumer = replicator->consumer;
    replicator->unstuck = worker_now();
    return stream && consumer_ensure(replicator, stream, error) &&
           link_check(js_PullSubscribe(&replicator->link.subscription, replicator->link.jetstream,
                                       replicator->subjects, replicator->consumer, NULL, &options,
                                       NULL),
                      "read the stream", error);
}

/* A worker's id for a message starts with its subject. */
static bool is_from_worker(natsMsg *message) {
    const char *id = NULL;
    return natsMsgHeader_Get(message, "Nats-Msg-Id", &id) == NATS_OK &&
           g_str_has_prefix(id, natsMsg_GetSubject(message));
}

static bool message_take(Replicator *replicator, natsMsg *message) {
    g_autoptr(jsMsgMetaData) data = NULL;
    g_autoptr(GError) refusal = NULL;
    g_autoptr(GBytes) bytes =
        g_bytes_new_static(natsMsg_GetData(message), (size_t)natsMsg_GetDataLength(message));
    uint64_t place = natsMsg_GetMetaData(&data, message) == NATS_OK ? data->Sequence.Stream : 0;
    Receipt receipt = sync_state_receive(replicator->store, bytes, place, &refusal);
    if (refusal) {
        worker_drop(replicator->link.worker, natsMsg_GetSubject(message), refusal);
    }
    /* Not for a worker's message, or two that disagree on what is well formed would never stop. */
    if (!is_from_worker(message) && !fleet_message_is_too_new(refusal)) {
        size_t prefix =
            MIN(strlen(replicator->subjects) - strlen(">"), strlen(natsMsg_GetSubject(message)));
        sync_state_note_evicted(replicator->store, natsMsg_GetSubject(message) + prefix, place);
    }
    return receipt == RECEIPT_NEWS;
}

/* Sets `*is_full` if more may be waiting. */
static bool batch_receive(Replicator *replicator, bool *is_full, GError **error) {
    g_auto(natsMsgList) batch = {0};
    natsStatus status =
        natsSubscription_Fetch(&batch, replicator->link.subscription, BATCH, FETCH_MS, NULL);
    *is_full = batch.Count == BATCH;
    if (batch.Count == 0) {
        return status == NATS_TIMEOUT || link_check(status, "read the stream", error);
    }
    uint64_t news = 0;
    sql_begin(replicator->store, SQL_WRITE);
    for (int i = 0; i < batch.Count; i++) {
        news += message_take(replicator, batch.Msgs[i]);
    }
    if (news > 0) {
        sync_state_settle(replicator->store);
    }
    if (!sql_end(replicator->store, error)) {
        return false;
    }
    for (int i = 0; i < batch.Count; i++) {
        natsMsg_Ack(batch.Msgs[i], NULL);
    }
    worker_count(replicator->link.worker, COUNT_RECEIVED, news);
    if (news > 0) {
        replicator->on_news(replicator->data);
    }
    return true;
}

static bool dispatch_send(const Replicator *replicator, OutgoingRecord *outgoing, GError **error) {
    FleetWorker *worker = replicator->link.worker;
    g_autoptr(GError) refusal = NULL;
    if (!outgoing->bytes) {
        return true;
    }
    if (!link_check_size(&replicator->link, outgoing->bytes, &refusal)) {
        worker_tell(worker, "warning", "one %s stays on this worker: %s", outgoing->kind->name,
                    refusal->message);
        outgoing->is_too_large = true;
        return true;
    }
    g_autofree char *subject =
        g_strdup_printf("%s.record.%s.%s", worker->config->name, outgoing->kind->name,
                        link_token(outgoing->key).digits);
    /* NATS drops a message whose id it has seen lately, even if that one is purged. */
    g_autofree char *id =
        g_strdup_printf("%s.%s.%" G_GUINT64_FORMAT, subject, outgoing->id, replicator->era);
    size_t size = 0;
    const void *bytes = g_bytes_get_data(outgoing->bytes, &size);
    g_autoptr(jsPubAck) ack = NULL;
    if (!link_check(js_Publish(&ack, replicator->link.jetstream, subject, bytes, (int)size,
                               &(jsPubOptions){.MsgId = id}, NULL),
                    "write to the stream", error)) {
        return false;
    }
    outgoing->place = ack->Sequence;
    worker_count(worker, COUNT_SENT, 1);
    worker_count(worker, COUNT_SENT_BYTES, size);
    return true;
}

static bool batch_send(Replicator *replicator, GError **error) {
    TimeMs start = worker_now();
    if (!sync_state_note_deliveries(replicator->store, error)) {
        return false;
    }
    int64_t max_payload = natsConnection_GetMaxPayload(replicator->link.connection);
    bool retries = max_payload != replicator->max_payload;
    sql_begin(replicator->store, retries ? SQL_WRITE : SQL_READ);
    if (retries) {
        sync_state_retry(replicator->store);
    }
    g_autoptr(GArray) batch = sync_state_unsent(replicator->store, BATCH);
    if (!sql_end(replicator->store, error)) {
        return false;
    }
    replicator->max_payload = max_payload;
    guint sent = 0;
    while (sent < batch->len &&
           dispatch_send(replicator, &g_array_index(batch, OutgoingRecord, sent), error)) {
        sent++;
    }
    sql_begin(replicator->store, sent ? SQL_WRITE : SQL_READ);
    for (guint i = 0; i < sent; i++) {
        sync_state_note_sent(replicator->store, &g_array_index(batch, OutgoingRecord, i));
    }
    bool withholds = sync_state_withholds_annotation(replicator->store);
    bool ok = sql_end(replicator->store, sent == batch->len ? error : NULL) && sent == batch->len;
    if (ok && batch->len < BATCH) {
        moment_raise(replicator, &replicator->annotations_sent, withholds ? 0 : start);
        moment_raise(replicator, &replicator->sent, start);
    }
    return ok;
}

/* NATS 2.9 can wait for ever for the acknowledgement of a message that was lost on its way and then
 * replaced. The store would never count as caught up, so the consumer is made anew. */
static bool consumer_reset(Replicator *replicator, const jsConsumerInfo *consumer, GError **error) {
    if (consumer->NumAckPending == 0 || consumer->AckFloor.Stream != replicator->ack_floor) {
        replicator->ack_floor = consumer->AckFloor.Stream;
        replicator->unstuck = worker_now();
    }
    if (worker_now() - replicator->unstuck <=
        STUCK_LEASES * replicator->link.worker->config->lease_ms) {
        return true;
    }
    js_DeleteConsumer(replicator->link.jetstream, replicator->stream, replicator->consumer, NULL,
                      NULL);
    return error_set(error, ERROR_SYSTEM,
                     "NATS: the consumer %s is stuck; the stream is read again",
                     replicator->consumer);
}

/* A fetch cannot tell an empty stream from one that is gone, or that has no leader. */
static bool consumer_check(Replicator *replicator, GError **error) {
    TimeMs start = worker_now();
    if (!replicator->is_rereading &&
        moment_get(replicator, &replicator->wanted) <
            moment_get(replicator, &replicator->received) &&
        start - replicator->checked < replicator->link.worker->config->lease_ms) {
        return true;
    }
    g_autoptr(jsStreamInfo) stream = NULL;
    g_autoptr(jsConsumerInfo) consumer = NULL;
    jsCtx *jetstream = replicator->link.jetstream;
    if (!link_check(js_GetStreamInfo(&stream, jetstream, replicator->stream, NULL, NULL),
                    "open the stream", error) ||
        !link_check(js_GetConsumerInfo(&consumer, jetstream, replicator->stream,
                                       replicator->consumer, NULL, NULL),
                    "read the stream", error)) {
        return false;
    }
    sql_begin(replicator->store, SQL_READ);
    bool has_lost = has_lost_records(replicator, stream);
    if (!sql_end(replicator->store, error)) {
        return false;
    }
    if (has_lost) {
        return error_set(error, ERROR_SYSTEM,
                         "NATS: the stream %s has lost records; they are sent again",
                         replicator->stream);
    }
    replicator->checked = start;
    if (consumer->AckFloor.Stream >= stream->State.LastSeq ||
        (consumer->NumPending == 0 && consumer->NumAckPending == 0)) {
        moment_raise(replicator, &replicator->received, start);
        replicator->is_rereading = false;
    }
    replicator->is_rereading &= consumer->AckFloor.Stream < replicator->era;
    return consumer_reset(replicator, consumer, error);
}

/* It reads before it writes, so that what is out of date is mostly never sent. */
static bool turn_take(Replicator *replicator, GError **error) {
    bool is_full = false;
    return link_open(&replicator->link, error) &&
           (replicator->link.subscription || attach(replicator, error)) &&
           batch_receive(replicator, &is_full, error) &&
           (is_full || ((replicator->is_rereading || batch_send(replicator, error)) &&
                        consumer_check(replicator, error)));
}

static void *replicator_run(void *data) {
    Replicator *replicator = data;
    for (bool ok = true; worker_nap(replicator->link.worker, ok ? 0 : PAUSE_MS);) {
        g_autoptr(GError) error = NULL;
        ok = turn_take(replicator, &error);
        worker_note_trouble(replicator->link.worker, TROUBLE_STREAM, error);
        if (!ok) {
            link_unsubscribe(&replicator->link);
        }
    }
    link_close(&replicator->link);
    return NULL;
}

Replicator *replicator_start(FleetWorker *worker, Store *store, void (*on_news)(void *data),
                             void *data) {
    Replicator *replicator = g_new(Replicator, 1);
    /* With the version in its name, an upgraded worker reads again what it had to drop. */
    *replicator = (Replicator){.link.worker = worker,
                               .store = store,
                               .stream = worker->config->name,
                               .subjects = g_strconcat(worker->config->name, ".record.>", NULL),
                               .consumer = g_strdup_printf("%s-v%d", worker->name, MESSAGE_VERSION),
                               .on_news = on_news,
                               .data = data};
    replicator->thread = g_thread_new("replicator", replicator_run, replicator);
    return replicator;
}

void replicator_free(Replicator *replicator) {
    g_thread_join(replicator->thread);
    store_free(replicator->store);
    g_free(replicator->subjects);
    g_free(replicator->consumer);
    g_free(replicator);
}

bool replicator_has_sent(Replicator *replicator, TimeMs moment) {
    return moment_get(replicator, &replicator->sent) > moment;
}

bool replicator_has_received(Replicator *replicator, TimeMs moment) {
    moment_raise(replicator, &replicator->wanted, moment);
    return moment_get(replicator, &replicator->received) > moment;
}

bool replicator_flush(Replicator *replicator, TimeMs timeout_ms) {
    FleetWorker *worker = replicator->link.worker;
    TimeMs start = worker_now();
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&worker->lock);
    while (replicator->sent <= start && !worker->stop &&
           g_cond_wait_until(&worker->changed, &worker->lock,
                             (start + timeout_ms) * G_TIME_SPAN_MILLISECOND)) {
    }
    return replicator->annotations_sent > start;
}
