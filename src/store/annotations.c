#include "store/annotations.h"

#include "base/id.h"
#include "base/text.h"
#include "engine/diagnosis/review.h"
#include "store/incident_rows.h"
#include "store/stored_evidence.h"

/* "db/disk + web" in `component` becomes a component, a part and the other faults. */
static void faults_spell_out(Annotation *change) {
    annotation_split_faults(change);
    char *slash = change->component ? strrchr(change->component, '/') : NULL;
    if (slash && !(change->part && *change->part) && part_named(slash + 1) != PART_COUNT) {
        g_free(change->part);
        change->part = g_strdup(slash + 1);
        *slash = '\0';
    }
}

bool store_annotate(Store *store, uint64_t id, const Annotation *change, Notices *notices,
                    GError **error) {
    g_auto(Annotation) spelled_out = annotation_copy(change);
    faults_spell_out(&spelled_out);
    sql_begin(store, SQL_WRITE);
    int64_t number = incident_need(store, id);
    g_auto(Annotation) before = annotation_read(store, number);
    annotation_change(store, number, &spelled_out);
    g_auto(Annotation) after = annotation_read(store, number);
    GError *failure = NULL;
    if (!after.component && ((change->part && *change->part) || (change->also && *change->also))) {
        error_set(&failure, ERROR_INPUT,
                  "a part or another fault needs a component; name that too");
        sql_abandon(store, failure);
    } else if (!annotation_truth(&after, &(Truth){0}, &failure) && failure) {
        sql_abandon(store, failure);
    }
    if (g_strcmp0(before.component, after.component) != 0 ||
        g_strcmp0(before.part, after.part) != 0 || g_strcmp0(before.also, after.also) != 0) {
        Truth former = {0};
        dependents_rerank(store, number, annotation_truth(&before, &former, NULL) ? &former : NULL,
                          notices);
    }
    return sql_end(store, error);
}

static int64_t label_count(Store *store, const char *label) {
    return query_run(
        QUERY(store, "SELECT count(*) FROM annotations WHERE label = ?", SQL_TEXT(label)));
}

/* Another label that `typed` could be a slip for; or NULL. The caller frees it. */
static char *label_near(Store *store, const char *typed) {
    g_autoptr(GPtrArray) labels = g_ptr_array_new_with_free_func(g_free);
    NearestWord nearest = {.typed = typed};
    g_auto(Query) query =
        QUERY(store, "SELECT DISTINCT label FROM annotations WHERE label != ? ORDER BY label",
              SQL_TEXT(typed));
    while (query_next(&query)) {
        g_ptr_array_add(labels, g_strdup(query_text(&query, 0)));
        nearest_word_offer(&nearest, labels->pdata[labels->len - 1]);
    }
    return nearest.word && nearest.distance <= 1 ? text_excerpt(nearest.word, -1) : NULL;
}

bool store_check_annotation(Store *store, uint64_t id, const Annotation *change,
                            const NetworkSpec *network_spec, Notices *notices, GError **error) {
    sql_begin(store, SQL_READ);
    g_autoptr(Diagnosis) diagnosis = incident_read_evidence(store, incident_need(store, id));
    const Annotation *now = &diagnosis->annotation;
    if (change->component || change->part || change->also) {
        review_check_faults(diagnosis, network_spec, notices);
    }
    g_autofree char *near = change->label && now->label && label_count(store, now->label) == 1
                                ? label_near(store, now->label)
                                : NULL;
    if (near) {
        notices_warn(notices, "that label starts a new problem; did you mean \"%s\"?", near);
    }
    return sql_end(store, error);
}

static void problem_need(Store *store, const char *label) {
    if (label_count(store, label) > 0) {
        return;
    }
    g_autofree char *shown = text_excerpt(label, -1);
    g_autofree char *near = label_near(store, label);
    GError *failure = NULL;
    error_set(&failure, ERROR_INPUT, "no problem has the label \"%s\"%s%s%s", shown,
              near ? "; did you mean \"" : "", near ? near : "", near ? "\"?" : "");
    sql_abandon(store, failure);
}

static void edit_refuse(Store *store, const char *reason) {
    sql_abandon(store, g_error_new_literal(ERROR_DOMAIN, ERROR_INPUT, reason));
}

static void edit_check(Store *store, const ProblemEdit *edit) {
    const char *target = edit->rename ? edit->rename : edit->merge_into;
    if (edit->rename && edit->merge_into) {
        edit_refuse(store, "give a new label or a problem to merge into, not both");
    } else if (!target && (edit->incidents || !edit->note)) {
        edit_refuse(store, edit->incidents
                               ? "give those incidents a new label, or a problem to merge into"
                               : "give a new label, a problem to merge into, or a note");
    } else if (!edit->label && !edit->incidents) {
        edit_refuse(store, "name the problem by its label");
    } else if (edit->incidents && edit->incidents->len == 0) {
        edit_refuse(store, "name at least one incident to split off");
    } else if (target && !*target) {
        edit_refuse(store, "a label cannot be empty");
    } else if (edit->rename && g_strcmp0(edit->rename, edit->label) != 0 &&
               label_count(store, edit->rename) > 0) {
        edit_refuse(store, "another problem has that label; to make them one, merge into it");
    }
    if (edit->label) {
        problem_need(store, edit->label);
    }
    if (edit->merge_into) {
        problem_need(store, edit->merge_into);
    }
}

/* One that only resembles the problem has no label, and may be split off too. */
static void incidents_pick(Store *store, const ProblemEdit *edit, GArray *picked) {
    for (guint i = 0; edit->incidents && i < edit->incidents->len; i++) {
        uint64_t id = g_array_index(edit->incidents, uint64_t, i);
        g_auto(Annotation) own = annotation_read(store, incident_need(store, id));
        if (own.label && g_strcmp0(own.label, edit->label) != 0) {
            g_autofree char *reason =
                g_strdup_printf("incident %s belongs to another problem", id_text(id).digits);
            edit_refuse(store, reason);
        }
        g_array_append_val(picked, id);
    }
    g_auto(Query) query = QUERY(store,
                                "SELECT id FROM annotations JOIN incidents ON incident = number"
                                " WHERE label = ? ORDER BY start_ms",
                                SQL_TEXT(edit->incidents ? NULL : edit->label));
    while (query_next(&query)) {
        g_array_append_vals(picked, &(uint64_t){query_id(&query, 0)}, 1);
    }
}

/* The fix is the note of the problem's latest incident that has one: see past_incidents_fix. */
static void fix_write(Store *store, const char *label, const char *note) {
    int64_t number = query_run(QUERY(store,
                                     "SELECT number FROM annotations JOIN incidents"
                                     " ON incident = number WHERE label = ?"
                                     " ORDER BY note IS NULL, start_ms DESC, number DESC LIMIT 1",
                                     SQL_TEXT(label)));
    annotation_change(store, number, &(Annotation){.note = (char *)note});
}

bool store_edit_problem(Store *store, const ProblemEdit *edit, GArray *moved, GError **error) {
    const char *target = edit->rename ? edit->rename : edit->merge_into;
    sql_begin(store, SQL_WRITE);
    edit_check(store, edit);
    if (target) {
        incidents_pick(store, edit, moved);
    }
    for (guint i = 0; i < moved->len; i++) {
        annotation_change(store, incident_find(store, g_array_index(moved, uint64_t, i)),
                          &(Annotation){.label = (char *)target});
    }
    if (edit->note) {
        fix_write(store, target ? target : edit->label, edit->note);
    }
    return sql_end(store, error);
}
