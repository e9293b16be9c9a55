#include "support/shards.h"

#include "serve/fleet/fleet_message.h"
#include "serve/fleet/shard_records.h"

typedef struct {
    Peers peers;
    const Observations *whole;
    DiagnoseOptions options;
    size_t watched;
    size_t count;
    Traffic traffic;
} Split;

static Observations *shard_observe(const Split *split, size_t shard) {
    const Observations *whole = split->whole;
    size_t epochs = frame_epoch_count(whole->frame);
    Observations *own = observations_new_empty();
    own->frame = frame_new(frame_step(whole->frame));
    own->meanings = g_new(Meaning, frame_series_count(whole->frame));
    for (size_t epoch = 0; epoch < epochs; epoch++) {
        frame_add_epoch(own->frame, frame_epoch_start(whole->frame, epoch));
    }
    g_autofree float *values = g_new(float, epochs);
    for (size_t series = 0; series < frame_series_count(whole->frame); series++) {
        const char *component = whole->meanings[series].component;
        bool is_leads = component == whole->meanings[split->watched].component;
        if (series == split->watched ||
            shard == (is_leads ? 0 : g_str_hash(component) % split->count)) {
            size_t place =
                frame_add_series(own->frame, series_info_copy(frame_series(whole->frame, series)));
            own->meanings[place] = whole->meanings[series];
            frame_read_series(whole->frame, series, 0, epochs, values);
            frame_write_series(own->frame, place, 0, epochs, values);
        }
    }
    return own;
}

static bool travel(Description *describe, const void *sent, void *received, size_t *largest,
                   GError **error) {
    g_autoptr(GBytes) bytes =
        fleet_message_write(&(Envelope){"test", "host-0123abcd", 0}, describe, sent);
    g_auto(FleetMessage) message = {0};
    *largest = MAX(*largest, g_bytes_get_size(bytes));
    return fleet_message_read(&message, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes),
                              error) &&
           fleet_message_decode(&message, describe, received, error);
}

static bool ask(Peers *peers, const ShardQuestion *question, GPtrArray *findings,
                GArray *blind_spots G_GNUC_UNUSED, GError **error) {
    Split *split = (Split *)peers;
    g_auto(ShardQuestion) heard = question_make();
    bool ok = travel(question_describe, question, &heard, &split->traffic.question, error);
    for (size_t shard = 1; ok && shard < split->count; shard++) {
        g_autoptr(Observations) own = shard_observe(split, shard);
        g_auto(ShardAnswer) sent = {"shard", question_answer(&heard, own, &split->options), NULL};
        g_auto(ShardAnswer) received = {0};
        ok = travel(shard_answer_describe, &sent, &received, &split->traffic.findings, error);
        g_ptr_array_add(findings, g_steal_pointer(&received.findings));
    }
    return ok;
}

Diagnosis *shards_diagnose(const Observations *whole, DiagnoseOptions options, size_t watched,
                           size_t count, Traffic *traffic) {
    Split split = {{.ask = ask}, whole, options, watched, count, {0}};
    g_autoptr(Observations) lead = shard_observe(&split, 0);
    g_autoptr(GError) error = NULL;
    options.peers = &split.peers;
    g_autoptr(GPtrArray) diagnoses = diagnose(lead, &options, NULL, &error);
    if (!diagnoses) {
        g_error("%s", error->message);
    }
    if (traffic) {
        *traffic = split.traffic;
    }
    return g_ptr_array_steal_index(diagnoses, 0);
}
