/* The stream keeps only the last message on each record, which need not be the latest version: a
 * worker that was cut off may send an old one late. Whoever sees that sends the latest again.
 *
 * A record that cannot be put yet is held: an annotation before its incident, or an incident that
 * two workers found under different ids. Of those, the one written last stands for both, unless
 * only the other is annotated. */
#include "serve/fleet/sync_state.h"

#include <xxhash.h>

#include "base/array.h"
#include "base/id.h"
#include "base/names.h"
#include "serve/fleet/annotation_merge.h"
#include "serve/fleet/link.h"
#include "store/models.h"

#define THE_RECORD " WHERE kind = ?1 AND key = ?2"
/* A value of the column `unsent`, beside 0 and 1. */
#define SET_ASIDE "2"
/* A value of the column `mark`, and whether a tracked incident's message may be waiting. */
#define UNTOLD "'untold'"
#define IS_UNDELIVERED                                                                             \
    "EXISTS (SELECT 1 FROM cases JOIN incidents USING (id) JOIN outbox ON written_ms BETWEEN "     \
    "start_ms AND told_ms WHERE id = key)"
enum { CELL_DONE = 2, CELL_TOLD = 7 }; /* of CASE_KIND */
enum { MOST_HOST_BYTES = 40 };

static const char TABLES[] =
    "CREATE TABLE fleet (\n"
    "  seed TEXT NOT NULL, worker TEXT, jobs TEXT, leased_ms INTEGER NOT NULL,\n"
    "  receiving INTEGER NOT NULL, stream_created INTEGER NOT NULL, place INTEGER NOT NULL);\n"
    "INSERT INTO fleet VALUES (hex(randomblob(8)), NULL, NULL, 0, 0, 0, 0);\n"
    "CREATE TABLE fleet_records (\n"
    "  kind TEXT NOT NULL, key TEXT NOT NULL, stamp INTEGER NOT NULL DEFAULT 0,\n"
    "  writer TEXT NOT NULL DEFAULT '', place INTEGER NOT NULL DEFAULT 0,\n"
    "  unsent INTEGER NOT NULL DEFAULT 0, mark TEXT, held BLOB, PRIMARY KEY (kind, key))\n"
    "  WITHOUT ROWID;\n"
    "CREATE INDEX fleet_unsent ON fleet_records (kind, stamp) WHERE unsent;\n"
    "CREATE INDEX fleet_held ON fleet_records (kind) WHERE held IS NOT NULL;\n";

/* The SQL for the key of `row`. The caller frees it. */
static char *key_expression(const RecordKind *kind, const char *row) {
    GString *key = g_string_new(NULL);
    for (size_t i = 0; i < kind->key_count; i++) {
        g_string_append_printf(key, "%s%s.%s", i ? " || '" KEY_SEPARATOR "' || " : "", row,
                               kind->columns[i].name);
    }
    return g_string_free(key, false);
}

static void trigger_add(Store *store, const RecordKind *kind, const char *event, const char *row) {
    bool is_annotation = kind == ANNOTATION_KIND;
    g_autofree char *key =
        is_annotation
            ? g_strdup_printf("(SELECT id FROM incidents WHERE number = %s.incident)", row)
            : key_expression(kind, row);
    /* No upsert, since the conflict policy of the statement that fires a trigger overrides it. */
    g_autoptr(GString) text = g_string_new(
        "CREATE TRIGGER fleet_$KIND_$EVENT AFTER $EVENT ON $TABLE"
        " WHEN NOT (SELECT receiving FROM fleet) AND $KEY IS NOT NULL BEGIN"
        " INSERT INTO fleet_records (kind, key) SELECT '$KIND', $KEY WHERE NOT EXISTS"
        " (SELECT 1 FROM fleet_records WHERE kind = '$KIND' AND key = $KEY);"
        " UPDATE fleet_records SET stamp = max(stamp + 1, iif($YIELDS, 0, " NOW_MS ")),"
        " writer = (SELECT worker FROM fleet), unsent = 1, mark = $MARK, held = NULL"
        " WHERE kind = '$KIND' AND key = $KEY AND coalesce(mark != $MARK, 1); END");
    g_string_replace(text, "$KIND", kind->name, 0);
    g_string_replace(text, "$EVENT", event, 0);
    g_string_replace(text, "$TABLE", is_annotation ? "annotations" : kind->table, 0);
    g_string_replace(text, "$KEY", key, 0);
    g_string_replace(
        text, "$YIELDS",
        kind->is_watchers ? "(SELECT jobs != '' AND leased_ms <= " NOW_MS " FROM fleet)" : "0", 0);
    g_autofree char *mark = g_strdup_printf("(%s)", kind->mark ? kind->mark : "NULL");
    g_string_replace(text, "$MARK", mark, 0);
    sql_execute(store, text->str);
}

/* What it had before it joined has the earliest stamp, and so yields to what the fleet has. */
static void kind_stamp_existing(Store *store, const RecordKind *kind) {
    g_autofree char *key = key_expression(kind, "new");
    g_autofree char *enrolment =
        g_strdup_printf("INSERT OR IGNORE INTO fleet_records (kind, key, stamp, writer, unsent)"
                        " SELECT '%s', %s, 1, worker, 1 FROM %s AS new, fleet",
                        kind->name, key, kind->table);
    sql_execute(store, enrolment);
    trigger_add(store, kind, "insert", "new");
    trigger_add(store, kind, "update", "new");
    if (kind->is_removable) {
        trigger_add(store, kind, "delete", "old");
    }
}

static const char *name_choose(Store *store) {
    g_auto(Query) query = query_new(store, "SELECT seed FROM fleet", NULL);
    g_autofree char *path = g_canonicalize_filename(store->path, NULL);
    g_autofree char *identity = g_strjoin("\n", query_next(&query) ? query_text(&query, 0) : "",
                                          g_get_host_name(), path, NULL);
    g_autofree char *host = g_strndup(g_get_host_name(), MOST_HOST_BYTES);
    g_strcanon(host, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS, '-');
    g_autofree char *name =
        g_strdup_printf("%s-%.8s", host, id_text(XXH3_64bits(identity, strlen(identity))).digits);
    return name_intern(name);
}

const char *sync_state_open(Store *store) {
    bool is_new =
        !query_run(query_new(store, "SELECT 1 FROM sqlite_schema WHERE name = 'fleet'", NULL));
    if (is_new) {
        sql_execute(store, TABLES);
        sql_execute(store, RECORD_VIEWS);
    }
    const char *name = name_choose(store);
    query_run(QUERY(store, "UPDATE fleet SET worker = ?", SQL_TEXT(name)));
    for (const RecordKind *kind = RECORD_KINDS; is_new && kind->name; kind++) {
        kind_stamp_existing(store, kind);
    }
    annotation_edits_open(store, is_new);
    sql_execute(
        store,
        "CREATE INDEX IF NOT EXISTS fleet_untold ON fleet_records (kind) WHERE mark = " UNTOLD);
    return name;
}

char *sync_state_jobs(Store *store) {
    g_auto(Query) query = query_new(store, "SELECT jobs FROM fleet", NULL);
    return query_next(&query) ? g_strdup(query_text_or_null(&query, 0)) : NULL;
}

void sync_state_note_jobs(Store *store, const char *jobs, TimeMs leased_ms) {
    query_run(QUERY(store, "UPDATE fleet SET jobs = ?, leased_ms = ? + " NOW_MS, SQL_TEXT(jobs),
                    SQL_INTEGER(leased_ms)));
}

void sync_state_rewind(Store *store) {
    sql_execute(store,
                "UPDATE fleet SET place = 0; UPDATE fleet_records SET unsent = 1, place = 0");
}

uint64_t sync_state_attach(Store *store, int64_t stream_created) {
    if (query_run(QUERY(store,
                        "UPDATE fleet SET stream_created = ?1"
                        " WHERE stream_created != ?1 RETURNING 1",
                        SQL_INTEGER(stream_created)))) {
        sync_state_rewind(store);
    }
    return (uint64_t)query_run(query_new(store, "SELECT place FROM fleet", NULL));
}

bool sync_state_is_ahead(Store *store, uint64_t last_place, uint64_t messages) {
    return query_run(
        QUERY(store, "SELECT max(place) > ? OR count(*) > ? FROM fleet_records WHERE place > 0",
              SQL_INTEGER(last_place), SQL_INTEGER(messages)));
}

void sync_state_note_evicted(Store *store, const char *subject_end, uint64_t place) {
    g_auto(GStrv) parts = g_strsplit(subject_end, ".", 2);
    if (g_strv_length(parts) < 2) {
        return;
    }
    g_autofree char *key = NULL;
    Query query = QUERY(store, "SELECT key FROM fleet_records WHERE kind = ?", SQL_TEXT(parts[0]));
    while (!key && query_next(&query)) {
        const char *each = query_text(&query, 0);
        key = g_str_equal(link_token(each).digits, parts[1]) ? g_strdup(each) : NULL;
    }
    query_clear(&query);
    query_run(QUERY(store,
                    "UPDATE fleet_records SET unsent = 1, place = ?3" THE_RECORD " AND place < ?3",
                    SQL_TEXT(parts[0]), SQL_TEXT(key), SQL_INTEGER(place)));
}

static GBytes *query_bytes(const Query *query, int column) {
    const void *bytes = sqlite3_column_blob(query->row, column);
    return bytes ? g_bytes_new(bytes, (size_t)sqlite3_column_bytes(query->row, column)) : NULL;
}

static SharedRecord record_load_whole(Store *store, const RecordKind *kind, const char *key) {
    SharedRecord record = shared_record_load(store, kind, key);
    record.edits = kind == ANNOTATION_KIND ? annotation_edits_load(store, key) : NULL;
    return record;
}

/* As the store has it; NULL if it is gone, and that is not shared. */
static GBytes *record_pack(Store *store, const RecordKind *kind, const char *key, TimeMs stamp,
                           const char *writer) {
    g_auto(SharedRecord) record = record_load_whole(store, kind, key);
    return record.is_removed && !kind->is_removable
               ? NULL
               : fleet_message_write(&(Envelope){kind->name, writer, stamp}, record_describe,
                                     &record);
}

static GBytes *untold_case_pack(Store *store, const char *key, TimeMs stamp, const char *writer) {
    g_auto(SharedRecord) record = shared_record_load(store, CASE_KIND, key);
    g_clear_pointer(&record.cells[CELL_TOLD], g_free);
    g_free(record.cells[CELL_DONE]);
    record.cells[CELL_DONE] = g_strdup("0");
    return fleet_message_write(&(Envelope){CASE_KIND->name, writer, stamp}, record_describe,
                               &record);
}

static void dispatch_clear(void *data) {
    OutgoingRecord *outgoing = data;
    g_free(outgoing->key);
    g_free(outgoing->id);
    g_clear_pointer(&outgoing->bytes, g_bytes_unref);
}

GArray *sync_state_unsent(Store *store, size_t most) {
    GArray *outgoing_records = array_new(sizeof(OutgoingRecord), dispatch_clear);
    for (const RecordKind *kind = RECORD_KINDS; kind->name; kind++) {
        g_auto(Query) query = QUERY(
            store,
            "SELECT key, stamp, writer, held,"
            " printf('%d.%s.%d', stamp, writer, place), kind = 'case' AND held IS NULL"
            " AND writer = (SELECT worker FROM fleet) AND " IS_UNDELIVERED " FROM fleet_records"
            " WHERE unsent AND unsent != " SET_ASIDE " AND kind = ?"
            " ORDER BY stamp LIMIT ?",
            SQL_TEXT(kind->name), SQL_INTEGER(most - outgoing_records->len));
        while (query_next(&query)) {
            OutgoingRecord outgoing = {kind,
                                       g_strdup(query_text(&query, 0)),
                                       query_integer(&query, 1),
                                       g_strdup(query_text(&query, 4)),
                                       query_bytes(&query, 3),
                                       0,
                                       false,
                                       query_integer(&query, 5)};
            if (outgoing.is_untold) {
                outgoing.bytes =
                    untold_case_pack(store, outgoing.key, outgoing.stamp, query_text(&query, 2));
            } else if (!outgoing.bytes) {
                outgoing.bytes =
                    record_pack(store, kind, outgoing.key, outgoing.stamp, query_text(&query, 2));
            }
            g_array_append_val(outgoing_records, outgoing);
        }
    }
    return outgoing_records;
}

int64_t sync_state_unsent_count(Store *store) {
    return query_run(query_new(store, "SELECT count(*) FROM fleet_records WHERE unsent", NULL));
}

void sync_state_note_sent(Store *store, const OutgoingRecord *outgoing) {
    query_run(QUERY(store,
                    "UPDATE fleet_records SET unsent = iif(stamp != ?3, 1, ?5 * " SET_ASIDE "),"
                    " place = max(place, ?4), mark = iif(stamp = ?3 AND ?6, " UNTOLD
                    ", mark)" THE_RECORD,
                    SQL_TEXT(outgoing->kind->name), SQL_TEXT(outgoing->key),
                    SQL_INTEGER(outgoing->stamp), SQL_INTEGER(outgoing->place),
                    SQL_INTEGER(outgoing->is_too_large), SQL_INTEGER(outgoing->is_untold)));
}

#define DELIVERED " WHERE kind = 'case' AND mark = " UNTOLD " AND NOT " IS_UNDELIVERED

bool sync_state_note_deliveries(Store *store, GError **error) {
    sql_begin(store, SQL_READ);
    bool has_any = query_run(query_new(store, "SELECT 1 FROM fleet_records" DELIVERED, NULL));
    bool ok = sql_end(store, error);
    if (!ok || !has_any) {
        return ok;
    }
    sql_begin(store, SQL_WRITE);
    sql_execute(store,
                "UPDATE fleet_records SET stamp = stamp + 1, unsent = 1, mark = NULL" DELIVERED);
    return sql_end(store, error);
}

void sync_state_retry(Store *store) {
    sql_execute(store, "UPDATE fleet_records SET unsent = 1 WHERE unsent");
}

bool sync_state_withholds_annotation(Store *store) {
    return query_run(query_new(store,
                               "SELECT 1 FROM fleet_records WHERE unsent AND unsent = " SET_ASIDE
                               " AND (kind = 'annotation' OR kind = 'incident' AND EXISTS"
                               " (SELECT 1 FROM fleet_annotations WHERE id = key))",
                               NULL));
}

/* `bytes` is NULL to let go. */
static void record_hold(Store *store, const RecordKind *kind, const char *key, GBytes *bytes) {
    query_run(QUERY(
        store, "UPDATE fleet_records SET held = ?3" THE_RECORD, SQL_TEXT(kind->name), SQL_TEXT(key),
        bytes ? SQL_BLOB(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes)) : SQL_TEXT(NULL)));
}

/* Takes a stored incident out, and holds it, like what hangs on it. */
static void incident_hold(Store *store, const char *id) {
    g_auto(Query) query = QUERY(store,
                                "SELECT kind, stamp, writer FROM fleet_records WHERE key = ?"
                                " AND kind IN ('incident', 'case') AND held IS NULL",
                                SQL_TEXT(id));
    while (query_next(&query)) {
        const RecordKind *kind = record_kind_named(query_text(&query, 0));
        g_autoptr(GBytes) bytes =
            record_pack(store, kind, id, query_integer(&query, 1), query_text(&query, 2));
        record_hold(store, kind, id, bytes);
    }
    query_run(QUERY(store, "DELETE FROM incidents WHERE id = ?", SQL_TEXT(id)));
}

static bool is_annotated(Store *store, const char *id) {
    return query_run(QUERY(store,
                           "SELECT 1 FROM fleet_annotations WHERE id = ?1 UNION SELECT 1"
                           " FROM fleet_records WHERE kind = 'annotation' AND key = ?1"
                           " AND held IS NOT NULL",
                           SQL_TEXT(id)));
}

/* Shelves the incidents that are the same as this one; or this one, and then returns false. */
static bool incident_prevails(Store *store, const Diagnosis *incident, const char *id) {
    g_autoptr(GPtrArray) beaten = g_ptr_array_new_with_free_func(g_free);
    bool annotated = is_annotated(store, id);
    bool prevails = true;
    Query query = QUERY(
        store,
        "SELECT id, (stamp, id) > (SELECT stamp, key FROM fleet_records WHERE kind = 'incident'"
        " AND key = ?1) FROM incidents JOIN fleet_records ON kind = 'incident' AND key = id"
        " WHERE id != ?1 AND instance = ?2 AND end_ms > ?4 AND start_ms < ?5 AND same_slo(slo, ?3)"
        " AND NOT marked AND NOT ?6",
        SQL_TEXT(id), SQL_TEXT(incident->instance), SQL_TEXT(incident->objective.text),
        SQL_INTEGER(incident->time.start), SQL_INTEGER(incident->time.end),
        SQL_INTEGER(incident->marked));
    while (query_next(&query)) {
        bool rival_annotated = is_annotated(store, query_text(&query, 0));
        prevails &= annotated || !(rival_annotated || query_integer(&query, 1));
        if (!rival_annotated) {
            g_ptr_array_add(beaten, g_strdup(query_text(&query, 0)));
        }
    }
    query_clear(&query);
    for (guint i = 0; prevails && i < beaten->len; i++) {
        incident_hold(store, beaten->pdata[i]);
    }
    if (!prevails) {
        incident_hold(store, id);
    }
    return prevails;
}

/* Makes what the store has of it the latest version. */
static void record_renew(Store *store, const RecordKind *kind, const char *key) {
    query_run(QUERY(store,
                    "UPDATE fleet_records SET stamp = stamp + 1, unsent = 1,"
                    " writer = (SELECT worker FROM fleet)" THE_RECORD,
                    SQL_TEXT(kind->name), SQL_TEXT(key)));
}

/* Puts it, or holds its `bytes`. */
static void record_take(Store *store, const SharedRecord *record, const char *key, GBytes *bytes) {
    bool is_put = true;
    sql_execute(store, "UPDATE fleet SET receiving = 1");
    if (record->kind == INCIDENT_KIND && record->is_removed && is_annotated(store, key)) {
        record_renew(store, INCIDENT_KIND, key); /* its remover had not heard of the annotation */
    } else {
        is_put = (!record->incident || incident_prevails(store, record->incident, key)) &&
                 shared_record_put(store, record);
    }
    annotation_edits_put(store, key, is_put ? record->edits : NULL);
    record_hold(store, record->kind, key, is_put ? NULL : bytes);
    sql_execute(store, "UPDATE fleet SET receiving = 0");
}

static bool record_unpack(GBytes *bytes, Envelope *envelope, SharedRecord *record, GError **error) {
    g_auto(FleetMessage) message = {0};
    if (!fleet_message_read(&message, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes),
                            error)) {
        return false;
    }
    *envelope = message.envelope;
    record->kind = record_kind_named(envelope->kind);
    return record->kind ? fleet_message_decode(&message, record_describe, record, error)
                        : error_set(error, ERROR_INPUT, "\"kind\" is not a kind of record");
}

/* The one that is held, or else the store's. */
static SharedRecord annotation_own(Store *store, const char *key) {
    g_auto(Query) query = QUERY(store, "SELECT held FROM fleet_records" THE_RECORD,
                                SQL_TEXT(ANNOTATION_KIND->name), SQL_TEXT(key));
    g_autoptr(GBytes) held = query_next(&query) ? query_bytes(&query, 0) : NULL;
    SharedRecord record = {0};
    if (held && record_unpack(held, &(Envelope){0}, &record, NULL)) {
        return record;
    }
    shared_record_clear(&record);
    return record_load_whole(store, ANNOTATION_KIND, key);
}

/* Whatever its stamp, it may have edits that the store lacks. A merger that neither side had under
 * the standing stamp is a new version, for all to get. Returns whether the store has changed. */
static bool annotation_take(Store *store, SharedRecord *record, const char *key, bool is_later) {
    g_auto(SharedRecord) own = annotation_own(store, key);
    MergeOutcome outcome = annotation_merge(record, &own, is_later);
    if (is_later ? outcome.differs_from_received : outcome.differs_from_own) {
        record_renew(store, ANNOTATION_KIND, key);
    }
    g_auto(Query) query = QUERY(store, "SELECT stamp, writer FROM fleet_records" THE_RECORD,
                                SQL_TEXT(ANNOTATION_KIND->name), SQL_TEXT(key));
    if (!(is_later || outcome.differs_from_own) || !query_next(&query)) {
        return false;
    }
    Envelope envelope = {ANNOTATION_KIND->name, query_text(&query, 1), query_integer(&query, 0)};
    g_autoptr(GBytes) bytes = fleet_message_write(&envelope, record_describe, record);
    record_take(store, record, key, bytes);
    return true;
}

Receipt sync_state_receive(Store *store, GBytes *bytes, uint64_t place, GError **error) {
    query_run(QUERY(store, "UPDATE fleet SET place = max(place, ?)", SQL_INTEGER(place)));
    Envelope envelope;
    g_auto(SharedRecord) record = {0};
    if (!record_unpack(bytes, &envelope, &record, error)) {
        return RECEIPT_REFUSED;
    }
    g_autofree char *key = shared_record_key(&record);
    const SqlValue version[] = {SQL_TEXT(envelope.kind),     SQL_TEXT(key),
                                SQL_INTEGER(envelope.stamp), SQL_TEXT(envelope.worker),
                                SQL_INTEGER(place),          {0}};
    bool is_news = query_run(query_new(
        store,
        "INSERT INTO fleet_records (kind, key, stamp, writer, place) VALUES (?1, ?2, ?3, ?4, ?5)"
        " ON CONFLICT DO UPDATE SET stamp = ?3, writer = ?4, unsent = place > ?5,"
        " place = max(place, ?5), mark = NULL WHERE (stamp, writer) < (?3, ?4) RETURNING 1",
        version));
    if (!is_news) {
        query_run(query_new(
            store,
            "UPDATE fleet_records SET unsent = (stamp, writer) != (?3, ?4), place = ?5" THE_RECORD
            " AND place < ?5",
            version));
    }
    if (record.edits) {
        is_news = annotation_take(store, &record, key, is_news);
    } else if (is_news) {
        record_take(store, &record, key, bytes);
    }
    return is_news ? RECEIPT_NEWS : RECEIPT_KNOWN;
}

static void held_retry(Store *store, const RecordKind *kind) {
    g_autoptr(GPtrArray) held = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    Query query = QUERY(store, "SELECT held FROM fleet_records WHERE held IS NOT NULL AND kind = ?",
                        SQL_TEXT(kind->name));
    while (query_next(&query)) {
        g_ptr_array_add(held, query_bytes(&query, 0));
    }
    query_clear(&query);
    for (guint i = 0; i < held->len; i++) {
        Envelope envelope;
        g_auto(SharedRecord) record = {0};
        g_autofree char *key = record_unpack(held->pdata[i], &envelope, &record, NULL)
                                   ? shared_record_key(&record)
                                   : NULL;
        if (key) {
            record_take(store, &record, key, held->pdata[i]);
        }
    }
}

void sync_state_settle(Store *store) {
    for (const RecordKind *kind = RECORD_KINDS; kind->name; kind++) {
        held_retry(store, kind);
    }
    g_autoptr(GPtrArray) crowded = g_ptr_array_new_with_free_func(g_free);
    Query query = QUERY(store, "SELECT instance FROM models GROUP BY instance HAVING count(*) > ?",
                        SQL_INTEGER(ENSEMBLE_MAX_MODELS));
    while (query_next(&query)) {
        g_ptr_array_add(crowded, g_strdup(query_text(&query, 0)));
    }
    query_clear(&query);
    for (guint i = 0; i < crowded->len; i++) {
        g_autoptr(Ensemble) models = store_load_models(store, crowded->pdata[i], false, NULL);
        sql_execute(store, "UPDATE fleet SET receiving = 1");
        store_restore_models(store, crowded->pdata[i], models, NULL);
        sql_execute(store, "UPDATE fleet SET receiving = 0");
    }
}
