#include "base/error.h"
#include "base/id.h"
#include "engine/recall/problem_list.h"
#include "serve/api/routes.h"
#include "store/annotations.h"
#include "store/codec.h"
#include "store/sql.h"

/* Owns its text. */
typedef struct {
    char *label;
    char *rename;
    char *merge_into;
    char *note;
} EditText;

static void edit_text_clear(EditText *text) {
    g_free(text->label);
    g_free(text->rename);
    g_free(text->merge_into);
    g_free(text->note);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(EditText, edit_text_clear)

static void edit_describe(Codec *codec, void *record) {
    EditText *text = record;
    field_describe(codec, "label", &text->label, MOST_NAME_BYTES);
    field_describe(codec, "rename", &text->rename, MOST_NAME_BYTES);
    field_describe(codec, "merge_into", &text->merge_into, MOST_NAME_BYTES);
    field_describe(codec, "note", &text->note, MOST_NOTE_BYTES);
}

static bool ids_resolve(Store *store, const JsonNode *list, GArray *ids, GError **error) {
    if (list && list->kind != JSON_ARRAY_START) {
        return error_set(error, ERROR_INPUT, "incidents must be a list of ids");
    }
    for (size_t i = 0; i < json_child_count(list); i++) {
        uint64_t id = 0;
        if (!store_resolve(store, json_item(list, i)->text, &id, error)) {
            return false;
        }
        g_array_append_val(ids, id);
    }
    return true;
}

static const char *label_after(const ProblemEdit *edit) {
    return edit->rename ? edit->rename : edit->merge_into ? edit->merge_into : edit->label;
}

static bool version_read(Store *store, const char *label, IdText *version, GError **error) {
    g_autoptr(PastIncidents) past = store_load_past_incidents(store, error);
    *version = id_text(past ? past_incidents_problem_version(past, label) : 0);
    return past != NULL;
}

static bool version_check(Exchange *exchange, const char *label, const JsonNode *if_version,
                          GError **error) {
    IdText version;
    if (!if_version || !version_read(exchange->store, label, &version, error)) {
        return !if_version;
    }
    if (!g_str_equal(if_version->text, version.digits)) {
        exchange->status = 409;
        return error_set(error, ERROR_INPUT,
                         "someone else has changed this problem since it was read");
    }
    return true;
}

/* In one transaction, so that nobody comes between the check and the change. */
static bool edit_store(Exchange *exchange, const ProblemEdit *edit, const JsonNode *if_version,
                       GArray *moved, IdText *version, GError **error) {
    sql_begin(exchange->store, SQL_WRITE);
    bool ok = version_check(exchange, edit->label, if_version, error) &&
              store_edit_problem(exchange->store, edit, moved, error) &&
              version_read(exchange->store, label_after(edit), version, error);
    return sql_end(exchange->store, ok ? error : NULL) && ok;
}

bool problem_edit(Exchange *exchange, GError **error) {
    static const char *const keys[] = {"label", "rename",     "merge_into", "incidents",
                                       "note",  "if_version", NULL};
    g_auto(JsonTree) tree = {0};
    g_auto(EditText) text = {0};
    if (!exchange_parse_body(exchange, &tree, error) || !members_check(tree.root, keys, error) ||
        !codec_decode(edit_describe, tree.root, &text, error)) {
        return false;
    }
    const JsonNode *list = json_node_member(tree.root, "incidents");
    g_autoptr(GArray) ids = g_array_new(false, false, sizeof(uint64_t));
    g_autoptr(GArray) moved = g_array_new(false, false, sizeof(uint64_t));
    ProblemEdit edit = {text.label, text.rename, text.merge_into, list ? ids : NULL, text.note};
    IdText version;
    if (!ids_resolve(exchange->store, list, ids, error) ||
        !edit_store(exchange, &edit, json_node_member(tree.root, "if_version"), moved, &version,
                    error)) {
        return false;
    }
    exchange->status = fleet_flush(exchange->fleet) ? 200 : 202;
    JsonWriter *writer = json_answer_begin();
    json_write_string(writer, "label", label_after(&edit));
    json_write_string(writer, "version", version.digits);
    json_begin_array(writer, "moved");
    for (guint i = 0; i < moved->len; i++) {
        json_write_id(writer, NULL, g_array_index(moved, uint64_t, i));
    }
    json_end_array(writer);
    return exchange_answer_json(exchange, writer);
}
