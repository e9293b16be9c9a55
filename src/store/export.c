#include "store/export_import.h"

#include "base/names.h"
#include "store/example_records.h"
#include "store/export_records.h"
#include "store/format.h"
#include "store/incident_rows.h"
#include "store/labelled_examples.h"
#include "store/models.h"
#include "store/signatures.h"

typedef struct {
    Store *store;
    ExportSink *sink;
    void *data;
    const char *separator; /* before the next record */
} Export;

static void record_export(Export *export, Description *describe, const void *record) {
    g_autofree char *text = codec_encode(describe, record);
    export->sink(export->separator, export->data);
    export->sink(g_strchomp(text), export->data);
    export->separator = ",\n";
}

static void incidents_export(Export *export) {
    Store *store = export->store;
    g_autoptr(GArray) names = series_names_read(store);
    g_auto(Query) query = query_new(store, "SELECT number FROM incidents ORDER BY number", NULL);
    while (query_next(&query)) {
        g_autoptr(Diagnosis) diagnosis = incident_read(store, query_integer(&query, 0), names);
        annotation_join_faults(&diagnosis->annotation);
        if (!store->failure) {
            record_export(export, incident_describe, diagnosis);
        }
    }
}

static void models_export(Export *export) {
    g_auto(Query) query =
        query_new(export->store, "SELECT DISTINCT instance FROM models ORDER BY instance", NULL);
    while (query_next(&query)) {
        const char *instance = query_text(&query, 0);
        g_autoptr(Ensemble) models = store_load_models(export->store, instance, false, NULL);
        for (size_t i = 0; i < ensemble_size(models); i++) {
            ModelRecord record = model_record_of(instance, ensemble_member(models, i));
            record_export(export, model_record_describe, &record);
        }
    }
}

static void templates_export(Export *export) {
    g_auto(Query) query = template_rows_select(export->store, -1);
    while (query_next(&query)) {
        TemplateRow row = template_row_read(&query);
        record_export(export, template_row_describe, &row);
    }
}

static void labelled_examples_export(Export *export) {
    g_autoptr(GArray) labelled_examples = labelled_examples_new();
    labelled_examples_read(export->store, -1, labelled_examples);
    for (size_t i = 0; i < labelled_examples->len && !export->store->failure; i++) {
        record_export(export, labelled_example_describe,
                      &g_array_index(labelled_examples, LabelledExample, i));
    }
}

static void changes_export(Export *export) {
    g_auto(Query) query =
        query_new(export->store,
                  "SELECT instance, start_ms, end_ms, nullif(component, ''), kind,"
                  " text FROM changes ORDER BY 1, 2, 3, 4, 5, 6",
                  NULL);
    while (query_next(&query)) {
        InstanceChange record = {name_intern(query_text(&query, 0)),
                                 {{query_integer(&query, 1), query_integer(&query, 2)},
                                  name_intern(query_text_or_null(&query, 3)),
                                  change_kind_guess(query_text(&query, 4)),
                                  (char *)query_text(&query, 5)}};
        record_export(export, instance_change_describe, &record);
    }
}

static void section_export(Export *export, const char *key, void (*write)(Export *)) {
    g_autofree char *opening = g_strdup_printf(",\n\"%s\": [", key);
    export->sink(opening, export->data);
    export->separator = "\n";
    write(export);
    export->sink("\n]", export->data);
}

bool store_export(Store *store, ExportSink *sink, void *data, GError **error) {
    Export export = {store, sink, data, NULL};
    g_autofree char *opening = g_strdup_printf("{\"" EXPORT_MARK "\": %d", FORMAT_VERSION);
    sql_begin(store, SQL_READ);
    sink(opening, data);
    section_export(&export, "incidents", incidents_export);
    section_export(&export, "lessons", labelled_examples_export);
    section_export(&export, "changes", changes_export);
    section_export(&export, "models", models_export);
    section_export(&export, "templates", templates_export);
    if (!sql_end(store, error)) {
        return false; /* and unclosed, so that it cannot pass for the whole store */
    }
    sink("}\n", data);
    return true;
}
