/* The size of each message that the workers of a fleet send about one incident, in a made-up
 * instance of 100,000 series per shard; and whether its shards name the planted fault.
 *
 *     cmake --build build --target bench_fleet && build/bench/bench_fleet
 */
#include <glib/gstdio.h>
#include <stdio.h>

#include "serve/fleet/fleet_message.h"
#include "serve/fleet/shard_records.h"
#include "serve/fleet/sync_state.h"
#include "store/annotations.h"
#include "store/incidents.h"
#include "store/tracked_incidents.h"
#include "support/estate.h"
#include "support/shards.h"

enum { SHARDS = 2, COMPONENTS = 200 * SHARDS, REPLICAS = 10, EPOCHS = 360 };

static void records_print(Diagnosis *diagnosis) {
    g_autofree char *folder = g_dir_make_tmp(NULL, NULL);
    g_autofree char *path = g_build_filename(folder, "store", NULL);
    Store *store = store_open(path, STORE_CREATE, NULL);
    g_autoptr(GPtrArray) one = g_ptr_array_new();
    g_ptr_array_add(one, diagnosis);
    sql_begin(store, SQL_WRITE);
    sync_state_open(store);
    store_record(store, one, (RunCoverage){0}, NULL, NULL);
    store_annotate(store, diagnosis->id,
                   &(Annotation){"nightly-backup", "db", "moved to 04:00", NULL, NULL}, NULL, NULL);
    tracked_incident_write(
        store, &(TrackedIncident){.id = diagnosis->id, .cause = "fault db", .told = "fault db"});
    progress_write(store, "east/shard-1", g_get_real_time() / G_TIME_SPAN_MILLISECOND);
    g_autoptr(GArray) unsent = sync_state_unsent(store, G_MAXINT);
    sql_end(store, NULL);
    for (const RecordKind *kind = RECORD_KINDS; kind->name; kind++) {
        size_t largest = 0;
        for (guint i = 0; i < unsent->len; i++) {
            const OutgoingRecord *sent = &g_array_index(unsent, OutgoingRecord, i);
            largest = sent->kind == kind ? MAX(largest, g_bytes_get_size(sent->bytes)) : largest;
        }
        if (largest) {
            printf("  %-12s %8zu bytes\n", kind->name, largest);
        }
    }
    store_free(store);
    g_remove(path);
    g_rmdir(folder);
}

static void trouble_print(Trouble trouble, const char *title) {
    g_autoptr(Estate) estate =
        estate_new((EstateShape){COMPONENTS, REPLICAS, EPOCHS, trouble, {0}});
    for (size_t epoch = 0; epoch < EPOCHS; epoch++) {
        estate_measure(estate);
        estate_step(estate);
    }
    g_autoptr(Diagnosis) whole = estate_diagnose(estate, COMPARISON_CHOSEN);
    g_autoptr(PastIncidents) past = past_incidents_new();
    DiagnoseOptions options = {.objectives = (const char *const[]){whole->objective.text, NULL},
                               .incident = whole->time,
                               .topology = estate->topology,
                               .past = past};
    size_t watched = 0;
    frame_find_series(estate->observations->frame, whole->objective.subject, &watched);
    Traffic traffic;
    g_autoptr(Diagnosis) split =
        shards_diagnose(estate->observations, options, watched, SHARDS, &traffic);
    printf("%s: one process says %s (%s), and the shards %s (%s)\n", title,
           verdict_name(whole->verdict), g_array_index(whole->suspects, Suspect, 0).component,
           verdict_name(split->verdict), g_array_index(split->suspects, Suspect, 0).component);
    printf("  %-12s %8zu bytes\n", "question", traffic.question);
    printf("  %-12s %8zu bytes\n", "findings", traffic.findings);
    records_print(split);
}

int main(void) {
    trouble_print(TROUBLE_FAULT, "A fault");
    trouble_print(TROUBLE_STORM, "Every series moves");
    g_autoptr(GBytes) notice = fleet_message_write(&(Envelope){"segment", "host-0123abcd", 0},
                                                   notice_describe, &(Notice){"shard-1", DAY_MS});
    printf("A segmentation notice: %zu bytes\n", g_bytes_get_size(notice));
    return 0;
}
