/* But for an incident, a record is one row, and its members are named as the store's columns. */
#include "serve/fleet/shared_record.h"

#include "base/id.h"
#include "base/names.h"
#include "engine/diagnosis/shard_findings.h"
#include "store/diagnosis_record.h"
#include "store/example_records.h"
#include "store/incident_rows.h"
#include "store/signatures.h"

#define LARGEST_INTEGER (INT64_C(1) << 50)

#define INTEGER(name)                                                                              \
    { name, COLUMN_INTEGER, false }
#define TEXT(name)                                                                                 \
    { name, COLUMN_TEXT, false }
#define OPTIONAL_TEXT(name)                                                                        \
    { name, COLUMN_TEXT, true }

const RecordKind RECORD_KINDS[] = {
    {"incident", "incidents", 1, {{"id", COLUMN_ID, false}}, true, true, NULL},
    {"annotation",
     "fleet_annotations",
     1,
     {{"id", COLUMN_INCIDENT, false},
      OPTIONAL_TEXT("label"),
      OPTIONAL_TEXT("component"),
      OPTIONAL_TEXT("note"),
      OPTIONAL_TEXT("part")},
     .is_removable = true},
    {"case",
     "cases",
     1,
     {{"id", COLUMN_INCIDENT, false},
      INTEGER("open"),
      INTEGER("done"),
      OPTIONAL_TEXT("standing"),
      OPTIONAL_TEXT("candidate"),
      INTEGER("candidate_ms"),
      {"lead", COLUMN_ID, false},
      OPTIONAL_TEXT("told"),
      INTEGER("told_ms")},
     .is_removable = true,
     .is_watchers = true},
    /* Its counts grow with every epoch: they are sent at each tenfold, and hourly while in use. */
    {"model",
     "models",
     2,
     {TEXT("instance"),
      {"model", COLUMN_MODEL, false},
      TEXT("learned_on"),
      INTEGER("healthy_epochs"),
      INTEGER("healthy_alarms"),
      INTEGER("violating_epochs"),
      INTEGER("violating_alarms"),
      INTEGER("last_useful_ms"),
      INTEGER("induced_ms")},
     .is_watchers = true,
     .mark = "length(new.healthy_epochs) || ' ' || (new.last_useful_ms / 3600000)"},
    {"template",
     "templates",
     1,
     {{"id", COLUMN_ID, false}, {"family", COLUMN_ID, false}, TEXT("level"), TEXT("text")},
     .mark = "new.text"},
    {"lesson",
     "lessons",
     2,
     {INTEGER("start_ms"),
      TEXT("instance"),
      INTEGER("end_ms"),
      {"lesson", COLUMN_LABELLED_EXAMPLE, false}},
     .is_removable = true},
    {"change",
     "changes",
     6,
     {TEXT("instance"), INTEGER("start_ms"), INTEGER("end_ms"), TEXT("kind"), TEXT("component"),
      TEXT("text")},
     .is_removable = true},
    {"alert",
     "alerts",
     3,
     {TEXT("instance"),
      INTEGER("start_ms"),
      TEXT("fingerprint"),
      TEXT("name"),
      {"end_ms", COLUMN_INTEGER, true},
      INTEGER("heard_ms"),
      {"incident", COLUMN_INCIDENT, true},
      INTEGER("settled")},
     .is_removable = true},
    {"progress", "watches", 1, {TEXT("instance"), INTEGER("progress_ms")}, .is_watchers = true},
    {0},
};

/* An incident's number differs from store to store. */
const char *const RECORD_VIEWS =
    "CREATE VIEW IF NOT EXISTS fleet_annotations AS SELECT id, label, component, note, part"
    " FROM annotations JOIN incidents ON incident = number;\n"
    "CREATE TRIGGER IF NOT EXISTS fleet_annotate INSTEAD OF INSERT ON fleet_annotations BEGIN"
    " INSERT INTO annotations (incident, label, component, note, part)"
    " SELECT number, new.label, new.component, new.note, new.part FROM incidents"
    " WHERE id = new.id AND coalesce(new.label, new.component, new.note) IS NOT NULL; END;\n"
    "CREATE TRIGGER IF NOT EXISTS fleet_unannotate INSTEAD OF DELETE ON fleet_annotations BEGIN"
    " DELETE FROM annotations WHERE incident = (SELECT number FROM incidents WHERE id = old.id);"
    " END;\n";

const RecordKind *record_kind_named(const char *name) {
    const RecordKind *kind = RECORD_KINDS;
    while (kind->name && !g_str_equal(kind->name, name)) {
        kind++;
    }
    return kind->name ? kind : NULL;
}

void shared_record_clear(SharedRecord *record) {
    for (size_t i = 0; i < RECORD_MOST_COLUMNS; i++) {
        g_free(record->cells[i]);
    }
    diagnosis_free(record->incident);
    g_free(record->edits);
}

static bool is_labelled_example(const char *text) {
    g_auto(JsonTree) tree = {0};
    LabelledExample labelled_example = {.confidences = confidences_new()};
    bool valid = json_tree_parse(&tree, "a lesson", text, NULL) &&
                 codec_decode(labelled_example_describe, tree.root, &labelled_example, NULL);
    labelled_example_clear(&labelled_example);
    return valid;
}

static bool fits(const RecordColumn *column, const char *cell) {
    uint64_t id = 0;
    switch (column->type) {
    case COLUMN_ID:
    case COLUMN_INCIDENT:
        return id_parse(cell, &id) && g_str_equal(cell, id_text(id).digits);
    case COLUMN_MODEL:
        return model_parse(cell, &(Model){0}, NULL);
    case COLUMN_LABELLED_EXAMPLE:
        return is_labelled_example(cell);
    default:
        return true;
    }
}

static void cell_describe(Codec *codec, const RecordColumn *column, char **cell) {
    if (!column->is_optional) {
        codec_require(codec, column->name);
    }
    if (!codec_has(codec, column->name, *cell != NULL)) {
        return;
    }
    if (column->type == COLUMN_INTEGER) {
        int64_t value =
            codec_integer(codec, column->name, *cell ? g_ascii_strtoll(*cell, NULL, 10) : 0,
                          -LARGEST_INTEGER, LARGEST_INTEGER);
        *cell = *cell ? *cell : g_strdup_printf("%" G_GINT64_FORMAT, value);
    } else {
        codec_text(codec, column->name, cell);
        codec_expect(codec, *cell && fits(column, *cell), column->name, "as culprit writes it");
    }
}

static size_t column_count(const RecordKind *kind) {
    size_t count = 0;
    while (kind->columns[count].name) {
        count++;
    }
    return count;
}

void record_describe(Codec *codec, void *data) {
    SharedRecord *record = data;
    const RecordKind *kind = record->kind;
    if (codec_has(codec, "removed", record->is_removed)) {
        codec_bool(codec, "removed", &record->is_removed);
        codec_expect(codec, kind->is_removable, "removed", "left out of this kind");
    }
    if (kind == ANNOTATION_KIND && codec_has(codec, "edits", record->edits != NULL)) {
        codec_text(codec, "edits", &record->edits);
    }
    if (kind == INCIDENT_KIND && !record->is_removed) {
        record->incident = record->incident ? record->incident : diagnosis_new();
        incident_describe(codec, record->incident);
        g_free(record->cells[0]);
        record->cells[0] = g_strdup(id_text(record->incident->id).digits);
        return;
    }
    for (size_t i = 0; i < (record->is_removed ? kind->key_count : column_count(kind)); i++) {
        cell_describe(codec, &kind->columns[i], &record->cells[i]);
    }
}

char *shared_record_key(const SharedRecord *record) {
    char *parts[RECORD_MOST_COLUMNS + 1] = {0};
    memcpy(parts, record->cells, record->kind->key_count * sizeof *parts);
    return g_strjoinv(KEY_SEPARATOR, parts);
}

/* `pattern` may name TABLE, COLUMNS, and PLACES or KEY, which are bound to the record's cells. */
static Query record_query(Store *store, const SharedRecord *record, const char *pattern) {
    const RecordKind *kind = record->kind;
    size_t bound = strstr(pattern, "KEY") ? kind->key_count : column_count(kind);
    g_autoptr(GString) columns = g_string_new(NULL);
    g_autoptr(GString) places = g_string_new(NULL);
    g_autoptr(GString) key = g_string_new(NULL);
    SqlValue values[RECORD_MOST_COLUMNS + 1] = {0};
    for (size_t i = 0; i < column_count(kind); i++) {
        g_string_append_printf(columns, "%s%s", i ? ", " : "", kind->columns[i].name);
    }
    for (size_t i = 0; i < bound; i++) {
        g_string_append(places, i ? ", ?" : "?");
        g_string_append_printf(key, "%s%s = ?", i ? " AND " : "", kind->columns[i].name);
        values[i] = SQL_TEXT(record->cells[i]);
    }
    g_autoptr(GString) text = g_string_new(pattern);
    g_string_replace(text, "TABLE", kind->table, 1);
    g_string_replace(text, "COLUMNS", columns->str, 1);
    g_string_replace(text, "PLACES", places->str, 1);
    g_string_replace(text, "KEY", key->str, 1);
    return query_new(store, name_intern(text->str), values);
}

static uint64_t id_of(const char *cell) {
    uint64_t id = 0;
    id_parse(cell, &id);
    return id;
}

/* A chart is a raw series. The signatures of single epochs serve only its own report. */
static Diagnosis *incident_load(Store *store, int64_t number) {
    g_autoptr(GArray) names = series_names_read(store);
    Diagnosis *incident = incident_read(store, number, names);
    PlotData *plot_data = &incident->plot_data;
    plot_data->objective.count = plot_data->distant_baseline.count = 0;
    for (guint i = 0; i < plot_data->evidence->len; i++) {
        g_array_index(plot_data->evidence, Curve, i).count = 0;
    }
    for (guint i = 0; i < incident->symptoms->len; i++) {
        symptom_blur(&g_array_index(incident->symptoms, Symptom, i));
    }
    g_array_set_size(incident->epochs, 0);
    annotation_clear(&incident->annotation);
    incident->annotation = (Annotation){0};
    return incident;
}

SharedRecord shared_record_load(Store *store, const RecordKind *kind, const char *key) {
    SharedRecord record = {.kind = kind};
    g_auto(GStrv) parts = g_strsplit(key, KEY_SEPARATOR, (int)kind->key_count);
    for (size_t i = 0; parts[i]; i++) {
        record.cells[i] = g_strdup(parts[i]);
    }
    g_auto(Query) query = record_query(store, &record, "SELECT COLUMNS FROM TABLE WHERE KEY");
    record.is_removed = !query_next(&query);
    for (size_t i = kind->key_count; !record.is_removed && i < column_count(kind); i++) {
        record.cells[i] = g_strdup(query_text_or_null(&query, (int)i));
    }
    if (kind == INCIDENT_KIND && !record.is_removed) {
        record.incident = incident_load(store, incident_find(store, id_of(key)));
    }
    return record;
}

#define SWAP(a, b)                                                                                 \
    do {                                                                                           \
        __auto_type swapped = (a);                                                                 \
        (a) = (b);                                                                                 \
        (b) = swapped;                                                                             \
    } while (0)

static bool has_same_evidence(const Diagnosis *a, const Diagnosis *b) {
    bool same = a->time.start == b->time.start && a->time.end == b->time.end &&
                a->symptoms->len == b->symptoms->len;
    for (guint i = 0; same && i < a->symptoms->len; i++) {
        same = g_str_equal(g_array_index(a->symptoms, Symptom, i).series,
                           g_array_index(b->symptoms, Symptom, i).series);
    }
    return same;
}

/* Another worker may have only ranked it again. What does not travel must outlast that. */
static void charts_take(Diagnosis *incident, Diagnosis *own) {
    SWAP(incident->plot_data.objective, own->plot_data.objective);
    SWAP(incident->plot_data.distant_baseline, own->plot_data.distant_baseline);
    SWAP(incident->plot_data.evidence, own->plot_data.evidence);
    SWAP(incident->symptoms, own->symptoms);
    SWAP(incident->epochs, own->epochs);
}

static void incident_put(Store *store, Diagnosis *incident) {
    int64_t number = incident_find(store, incident->id);
    g_autoptr(GArray) names = series_names_read(store);
    g_autoptr(Diagnosis) own = number ? incident_read(store, number, names) : NULL;
    if (own && has_same_evidence(own, incident)) {
        charts_take(incident, own);
    }
    signatures_write(store, incident_write(store, number, incident), incident);
}

bool shared_record_put(Store *store, const SharedRecord *record) {
    const RecordKind *kind = record->kind;
    if (record->incident) {
        incident_put(store, record->incident);
        return true;
    }
    for (size_t i = 0; !record->is_removed && i < column_count(kind); i++) {
        if (kind->columns[i].type == COLUMN_INCIDENT && record->cells[i] &&
            !incident_find(store, id_of(record->cells[i]))) {
            return false;
        }
    }
    query_run(record_query(store, record, "DELETE FROM TABLE WHERE KEY"));
    if (!record->is_removed) {
        query_run(record_query(store, record, "INSERT INTO TABLE (COLUMNS) VALUES (PLACES)"));
    }
    return true;
}
