#include "store/lessons.h"

#include "base/names.h"
#include "store/incident_rows.h"
#include "store/lesson_records.h"
#include "store/table_records.h"

/* Of the latest windows, and of the latest annotations: enough to move a few dozen weights. */
enum { MOST_TABLES = 100 };

#define OVERLAPPING "instance = ?1 AND end_ms > ?2 AND start_ms < ?3"

static Lesson *lesson_append(Store *store, GArray *lessons, Description *describe,
                             const char *text) {
    g_array_append_vals(lessons, &(Lesson){.confidences = confidences_new(), .located = true}, 1);
    Lesson *lesson = &g_array_index(lessons, Lesson, lessons->len - 1);
    g_auto(JsonTree) tree = {0};
    g_autoptr(GError) error = NULL;
    if (!json_tree_parse(&tree, "a lesson", text, &error) ||
        !codec_decode(describe, tree.root, lesson, &error)) {
        sql_fail_damaged(store, error->message);
    }
    return lesson;
}

static void latest_read(Store *store, int most, int most_tables, GArray *lessons) {
    g_auto(Query) query =
        QUERY(store,
              "SELECT iif(row_number() OVER (ORDER BY start_ms DESC, instance) <= ?2, lesson,"
              " json_remove(lesson, '$.table'))"
              " FROM (SELECT * FROM lessons ORDER BY start_ms DESC, instance LIMIT ?1)"
              " ORDER BY start_ms, instance",
              SQL_INTEGER(most), SQL_INTEGER(most_tables));
    while (query_next(&query)) {
        lesson_append(store, lessons, lesson_describe, query_text(&query, 0));
    }
}

void lessons_read(Store *store, int most, GArray *lessons) {
    latest_read(store, most, G_MAXINT, lessons);
}

static bool last_repeats(const GArray *lessons) {
    const Lesson *last = &g_array_index(lessons, Lesson, lessons->len - 1);
    bool repeats = false;
    for (const Lesson *other = &g_array_index(lessons, Lesson, 0); other < last; other++) {
        repeats |= other->instance == last->instance &&
                   time_range_overlaps(other->window.time, last->window.time);
    }
    return repeats;
}

static void readings_describe(Codec *codec, void *lesson) {
    confidences_describe(codec, &((Lesson *)lesson)->confidences);
    evidence_table_describe(codec, &((Lesson *)lesson)->table);
}

static void annotations_read(Store *store, GArray *lessons) {
    g_auto(Query) query = QUERY(
        store,
        "SELECT json_object('sensors', diagnosis -> 'sensors', 'signals', diagnosis -> 'signals',"
        " 'table', iif(row_number() OVER (ORDER BY component IS NULL, start_ms DESC, id) <= ?2"
        "  AND component IS NOT NULL, diagnosis -> 'table', NULL)),"
        " instance, start_ms, end_ms, label, component, note, part"
        " FROM (SELECT * FROM annotations JOIN incidents ON incident = number"
        "  WHERE coalesce(label, component) IS NOT NULL ORDER BY start_ms DESC, id LIMIT ?1)"
        " JOIN evidence USING (incident) ORDER BY component IS NULL, start_ms, id",
        SQL_INTEGER(MOST_LESSONS), SQL_INTEGER(MOST_TABLES));
    while (query_next(&query)) {
        Lesson *lesson = lesson_append(store, lessons, readings_describe, query_text(&query, 0));
        g_auto(Annotation) annotation = query_annotation(&query, 4);
        lesson->instance = name_intern(query_text(&query, 1));
        lesson->window.time = (TimeRange){query_integer(&query, 2), query_integer(&query, 3)};
        lesson->label = name_intern(annotation.label);
        lesson->located = annotation_truth(&annotation, &lesson->window.truth, NULL);
        if (last_repeats(lessons)) {
            g_array_set_size(lessons, lessons->len - 1);
        }
    }
}

GArray *store_load_lessons(Store *store, GError **error) {
    g_autoptr(GArray) lessons = lessons_new();
    sql_begin(store, SQL_READ);
    latest_read(store, MOST_LESSONS, MOST_TABLES, lessons);
    annotations_read(store, lessons);
    return sql_end(store, error) ? g_steal_pointer(&lessons) : NULL;
}

bool store_forget_lessons(Store *store, const char *instance, TimeRange time, size_t *count,
                          GError **error) {
    sql_begin(store, SQL_WRITE);
    query_run(QUERY(store, "DELETE FROM lessons WHERE " OVERLAPPING, SQL_TEXT(instance),
                    SQL_INTEGER(time.start), SQL_INTEGER(time.end)));
    *count = (size_t)sqlite3_changes(store->connection);
    return sql_end(store, error);
}

void lesson_add(Store *store, const Lesson *lesson) {
    g_autofree char *text = codec_encode(lesson_describe, lesson);
    query_run(QUERY(store,
                    "INSERT INTO lessons (instance, start_ms, end_ms, lesson)"
                    " SELECT ?1, ?2, ?3, json(?4)"
                    " WHERE NOT EXISTS (SELECT 1 FROM lessons WHERE " OVERLAPPING ")",
                    SQL_TEXT(lesson->instance), SQL_INTEGER(lesson->window.time.start),
                    SQL_INTEGER(lesson->window.time.end), SQL_TEXT(text)));
}
