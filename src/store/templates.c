#include "store/templates.h"

#include "base/array.h"
#include "base/names.h"
#include "engine/series/series_info.h"
#include "store/template_rows.h"

/* Enough for a large system, and a small part of the miner's room. */
enum { MOST_SEEDS = 10000 };

bool store_save_templates(Store *store, const GPtrArray *templates, GError **error) {
    sql_begin(store, SQL_WRITE);
    /* The commonest come first, and are saved last so that they are the last to be left out. */
    for (size_t i = templates->len; i-- > 0;) {
        const LogTemplate *template = g_ptr_array_index(templates, i);
        query_run(QUERY(store, "DELETE FROM templates WHERE id = ?", SQL_ID(template->id)));
        template_row_add(
            store,
            &(TemplateRow){template->id, {template->text, template->family, template->level}});
    }
    return sql_end(store, error);
}

static void known_template_clear(void *template) {
    g_free(((KnownTemplate *)template)->text);
}

GArray *store_load_templates(Store *store, GError **error) {
    g_autoptr(GArray) templates = array_new(sizeof(KnownTemplate), known_template_clear);
    sql_begin(store, SQL_READ);
    Query query = template_rows_select(store, MOST_SEEDS);
    while (query_next(&query)) {
        KnownTemplate template = template_row_read(&query).known;
        template.text = g_strdup(template.text);
        g_array_append_val(templates, template);
    }
    query_clear(&query);
    return sql_end(store, error) ? g_steal_pointer(&templates) : NULL;
}

const char *template_counted_by(Store *store, const char *series) {
    g_autoptr(SeriesInfo) info = series_info_new(series);
    g_auto(Query) query = QUERY(store, "SELECT text FROM templates WHERE id = ?",
                                SQL_TEXT(series_info_label(info, "template")));
    return query_next(&query) ? name_intern(query_text(&query, 0)) : NULL;
}

bool store_name_messages(Store *store, RecallResult *recall_result, GError **error) {
    sql_begin(store, SQL_READ);
    for (size_t i = 0; i < recall_result->similar->len; i++) {
        Match *match = &g_array_index(recall_result->similar, Match, i);
        for (size_t n = 0; n < match->difference_count; n++) {
            match->differences[n].message =
                template_counted_by(store, match->differences[n].series);
        }
    }
    return sql_end(store, error);
}
