/* An export, into a store. What the store accepts, it must be able to export and show. */
#include <glib/gstdio.h>

#include "engine/recall/past_incidents.h"
#include "fuzz/fuzz.h"
#include "store/export_import.h"
#include "store/incidents.h"

static void append(const char *text, void *document) {
    g_string_append(document, text);
}

static void show_incidents(Store *store) {
    g_autoptr(PastIncidents) past = store_load_past_incidents(store, NULL);
    g_assert_nonnull(past);
    g_autoptr(GPtrArray) diagnoses = g_ptr_array_new_with_free_func((GDestroyNotify)diagnosis_free);
    for (size_t i = 0; i < past->len; i++) {
        uint64_t id = past_incident_at(past, i)->id;
        Diagnosis *diagnosis = store_recall_incident(store, id, past, NULL);
        g_assert_nonnull(diagnosis);
        g_ptr_array_add(diagnoses, diagnosis);
    }
    fuzz_report(diagnoses);
}

static void import(const char *path, const uint8_t *data, size_t size) {
    g_autoptr(Store) store = store_open(path, STORE_CREATE, NULL);
    GError *error = NULL;
    g_autoptr(InputStream) input = input_stream_from_bytes("export", data, size, &error);
    ImportSummary summary;
    if (fuzz_settle(input && store_import(store, input, &summary, NULL, &error), &error)) {
        g_autoptr(GString) document = g_string_new(NULL);
        g_assert_true(store_export(store, append, document, NULL));
        show_incidents(store);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autofree char *folder = g_dir_make_tmp("culprit-XXXXXX", NULL);
    g_autofree char *path = g_build_filename(folder, "store.db", NULL);
    import(path, data, size);
    g_assert_true(g_remove(path) == 0 && g_remove(folder) == 0);
    return 0;
}
