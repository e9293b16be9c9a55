#include "store/export_import.h"

#include "base/id.h"
#include "base/limits.h"
#include "base/number.h"
#include "base/text.h"
#include "store/changes.h"
#include "store/example_records.h"
#include "store/export_records.h"
#include "store/format.h"
#include "store/incident_rows.h"
#include "store/labelled_examples.h"
#include "store/models.h"

typedef struct Import Import;
typedef bool RecordImporter(Import *import, const JsonNode *record, GError **error);

struct Import {
    Store *store;
    Notices *notices;
    ImportSummary *summary;
    int64_t last_number; /* of the incidents that were there before */
    GHashTable *models;  /* an Ensemble per interned instance */
    bool marked;         /* the document has said that it is an export */
    bool at_mark;        /* the member being read */
    RecordImporter *section;
    JsonTree record;
    size_t record_bytes;
};

/* The imported text if the store has none; else NULL. */
static char *field_merge(const Import *import, const Diagnosis *diagnosis, const char *field,
                         const char *stored, char *imported) {
    if (stored && imported && !g_str_equal(stored, imported)) {
        g_autofree char *shown = text_excerpt(imported, -1);
        notices_warn(import->notices, "incident %s keeps its own %s; the export has \"%s\"",
                     id_text(diagnosis->id).digits, field, shown);
    }
    return stored ? NULL : imported;
}

static bool incident_import(Import *import, const JsonNode *record, GError **error) {
    Store *store = import->store;
    g_autoptr(Diagnosis) diagnosis = diagnosis_new();
    if (!codec_decode(incident_describe, record, diagnosis, error)) {
        return false;
    }
    int64_t number = incident_find_same(store, diagnosis, import->last_number);
    if (number) {
        diagnosis->id = incident_id(store, number);
        import->summary->present++;
    } else {
        number = incident_add(store, diagnosis);
        import->summary->added++;
    }
    g_auto(Annotation) stored = annotation_read(store, number);
    annotation_split_faults(&diagnosis->annotation);
    const Annotation *imported = &diagnosis->annotation;
    bool same_place = !stored.component || g_strcmp0(stored.component, imported->component) == 0;
    Annotation change = {
        field_merge(import, diagnosis, "label", stored.label, imported->label),
        field_merge(import, diagnosis, "component", stored.component, imported->component),
        field_merge(import, diagnosis, "note", stored.note, imported->note),
        same_place ? field_merge(import, diagnosis, "part", stored.part, imported->part) : NULL,
        same_place ? field_merge(import, diagnosis, "other faults", stored.also, imported->also)
                   : NULL};
    annotation_change(store, number, &change);
    return true;
}

static bool model_import(Import *import, const JsonNode *record, GError **error) {
    ModelRecord kept = {0};
    if (!codec_decode(model_record_describe, record, &kept, error)) {
        return false;
    }
    Ensemble *models = g_hash_table_lookup(import->models, kept.instance);
    if (!models) {
        models = ensemble_new();
        g_hash_table_insert(import->models, (char *)kept.instance, models);
    }
    ensemble_add(models, &kept.model, kept.origin, &kept.trust);
    import->summary->models++;
    return true;
}

static bool template_import(Import *import, const JsonNode *record, GError **error) {
    TemplateRow row = {0};
    bool decoded = codec_decode(template_row_describe, record, &row, error);
    if (decoded) {
        template_row_add(import->store, &row);
    }
    g_free(row.known.text);
    return decoded;
}

static bool labelled_example_import(Import *import, const JsonNode *record, GError **error) {
    LabelledExample labelled_example = {.confidences = confidences_new()};
    bool decoded = codec_decode(labelled_example_describe, record, &labelled_example, error);
    if (decoded) {
        labelled_example_add(import->store, &labelled_example);
        import->summary->examples++;
    }
    labelled_example_clear(&labelled_example);
    return decoded;
}

static bool change_import(Import *import, const JsonNode *record, GError **error) {
    InstanceChange kept = {0};
    bool decoded = codec_decode(instance_change_describe, record, &kept, error);
    if (decoded) {
        g_autoptr(GArray) one = changes_new();
        changes_add(one, kept.change);
        store_save_changes(import->store, kept.instance, one, NULL);
    }
    g_free(kept.change.text);
    return decoded;
}

static bool fail_foreign(GError **error) {
    g_clear_error(error);
    return error_set(error, ERROR_INPUT,
                     "this is not an export of a store; `culprit export` writes one");
}

static bool mark_read(Import *import, const JsonEvent *event, GError **error) {
    double version = 0;
    if (!number_parse(event->text, event->length, &version) || version < 1) {
        return fail_foreign(error);
    }
    import->marked = true;
    return version <= FORMAT_VERSION ||
           error_set(error, ERROR_INPUT,
                     "a newer culprit wrote this export (format %g; this one reads up to %d); "
                     "upgrade culprit to import it",
                     version, FORMAT_VERSION);
}

static bool member_read(Import *import, const JsonEvent *event, GError **error) {
    if (event->kind == JSON_KEY) {
        import->at_mark = json_event_is(event, EXPORT_MARK);
        import->section = json_event_is(event, "incidents")   ? incident_import
                          : json_event_is(event, "lessons")   ? labelled_example_import
                          : json_event_is(event, "changes")   ? change_import
                          : json_event_is(event, "models")    ? model_import
                          : json_event_is(event, "templates") ? template_import
                                                              : NULL;
        return true;
    }
    if (import->at_mark) {
        return mark_read(import, event, error);
    }
    return !import->section || event->kind == JSON_ARRAY_START || event->kind == JSON_ARRAY_END ||
           fail_foreign(error);
}

static bool record_read(Import *import, const JsonEvent *event, GError **error) {
    import->record_bytes += event->length + sizeof(JsonNode);
    if (import->record_bytes > LIMIT_EXPORTED_BYTES) {
        return error_set(error, ERROR_LIMIT, "one record is over the limit of %zu MiB",
                         LIMIT_EXPORTED_BYTES / MEBIBYTE);
    }
    if (!json_tree_add(&import->record, event)) {
        return true;
    }
    import->record_bytes = 0;
    return import->section(import, import->record.root, error) ||
           (!import->marked && fail_foreign(error));
}

/* Several exports may follow one another, and each is imported as if it came alone. */
static bool document_step(Import *import, const JsonEvent *event, GError **error) {
    if (event->kind == JSON_OBJECT_START) {
        import->marked = false;
        import->last_number =
            query_run(query_new(import->store, "SELECT max(number) FROM incidents", NULL));
        return true;
    }
    if (event->kind != JSON_OBJECT_END || !import->marked) {
        return fail_foreign(error);
    }
    GHashTableIter each;
    g_hash_table_iter_init(&each, import->models);
    for (void *instance = NULL, *models = NULL;
         g_hash_table_iter_next(&each, &instance, &models);) {
        store_restore_models(import->store, instance, models, NULL);
        g_hash_table_iter_remove(&each);
    }
    return true;
}

static bool on_event(const JsonEvent *event, void *data, GError **error) {
    Import *import = data;
    switch (event->depth) {
    case 0:
        return document_step(import, event, error);
    case 1:
        return member_read(import, event, error);
    default:
        return !import->section || record_read(import, event, error);
    }
}

static bool input_read(Import *import, InputStream *input, GError **error) {
    g_autoptr(JsonReader) reader = json_reader_new(input_stream_name(input), on_event, import);
    InputBlock block;
    do {
        if (!input_stream_next_block(input, &block, error) ||
            !json_reader_feed(reader, block.text, block.size, error)) {
            return false;
        }
    } while (block.size > 0 && !import->store->failure);
    return import->store->failure || json_reader_finish(reader, error);
}

bool store_import(Store *store, InputStream *input, ImportSummary *summary, Notices *notices,
                  GError **error) {
    g_autoptr(GHashTable) models =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)ensemble_free);
    *summary = (ImportSummary){0};
    Import import = {.store = store, .notices = notices, .summary = summary, .models = models};
    sql_begin(store, SQL_WRITE);
    GError *failure = NULL;
    if (!input_read(&import, input, &failure)) {
        sql_abandon(store, failure);
    }
    json_tree_clear(&import.record);
    return sql_end(store, error);
}
