/* The small files beside the inputs: calls, labelled windows, changes and a cache's keys. */
#include "fuzz/fuzz.h"
#include "ingest/files/change_file.h"
#include "ingest/files/key_list_file.h"
#include "ingest/files/topology_file.h"
#include "ingest/files/window_file.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const char *path = fuzz_file(data, size);
    const ReadOptions options = {0};
    GError *error = NULL;

    g_autoptr(Topology) topology = topology_new();
    fuzz_settle(topology_file_read(path, topology, &error), &error);

    g_autoptr(GArray) windows = window_file_read(path, &options, NULL, NULL, &error);
    fuzz_settle(windows, &error);

    g_autoptr(InputStream) events = input_stream_open(path, &error);
    g_autoptr(GArray) changes = changes_new();
    fuzz_settle(events && change_file_read(events, &options, FUZZ_NOW_MS, changes, NULL, &error),
                &error);

    g_autoptr(InputStream) keys = input_stream_open(path, &error);
    g_autoptr(MissRatioCurve) curve = miss_ratio_curve_new(16);
    if (fuzz_settle(keys && key_list_file_read(keys, curve, &error), &error)) {
        g_assert_false(miss_ratio_curve_at(curve, 8) > miss_ratio_curve_at(curve, 2));
    }
    return 0;
}
