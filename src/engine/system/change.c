#include "engine/system/change.h"

#include "base/array.h"
#include "base/names.h"
#include "engine/logs/secrets.h"

static void change_clear(void *data) {
    g_free(((Change *)data)->text);
}

GArray *changes_new(void) {
    return array_new(sizeof(Change), change_clear);
}

static int change_compare(const void *first, const void *second, void *data G_GNUC_UNUSED) {
    const Change *a = first;
    const Change *b = second;
    if (a->time.start != b->time.start) {
        return a->time.start < b->time.start ? -1 : 1;
    }
    if (a->time.end != b->time.end) {
        return a->time.end < b->time.end ? -1 : 1;
    }
    int order = a->kind != b->kind ? (int)a->kind - (int)b->kind : strcmp(a->text, b->text);
    return order ? order : g_strcmp0(a->component, b->component);
}

void changes_add(GArray *changes, Change change) {
    change.component = change.component && *change.component ? name_intern(change.component) : NULL;
    g_autoptr(GString) text = g_string_new(change.text);
    secrets_hide(text);
    change.text = g_utf8_make_valid(text->str, -1);
    change.time.end = MAX(change.time.start, change.time.end);
    guint low = 0;
    for (guint high = changes->len; low < high;) {
        guint middle = low + (high - low) / 2;
        int order = change_compare(&g_array_index(changes, Change, middle), &change, NULL);
        if (order == 0) {
            change_clear(&change);
            return;
        }
        *(order < 0 ? &low : &high) = order < 0 ? middle + 1 : middle;
    }
    g_array_insert_val(changes, low, change);
}

void changes_add_all(GArray *changes, const GArray *more) {
    /* Tools list the newest first, and each would be inserted before all the others. */
    g_autofree Change *sorted = g_memdup2(more->data, more->len * sizeof(Change));
    g_qsort_with_data(sorted, (int)more->len, sizeof(Change), change_compare, NULL);
    for (guint i = 0; i < more->len; i++) {
        changes_add(changes, sorted[i]);
    }
}

const char *change_kind_name(ChangeKind kind) {
    static const char *const names[CHANGE_KIND_COUNT] = {
        [CHANGE_DEPLOY] = "deploy",   [CHANGE_CONFIG] = "config",     [CHANGE_JOB] = "job",
        [CHANGE_RESTART] = "restart", [CHANGE_OOM_KILL] = "oom_kill", [CHANGE_OTHER] = "other",
    };
    return names[kind];
}

ChangeKind change_kind_guess(const char *word) {
    static const char *const patterns[CHANGE_OTHER] = {
        [CHANGE_DEPLOY] = "deploy|release|roll.?(out|back)|revert|upgrade|migrat",
        [CHANGE_CONFIG] = "config|setting|flag|toggle",
        [CHANGE_JOB] = "job|cron|schedul|batch|backup",
        [CHANGE_RESTART] = "restart|reboot",
        [CHANGE_OOM_KILL] = "\\boom|out.of.memory",
    };
    ChangeKind kind = 0;
    while (kind < CHANGE_OTHER &&
           !g_regex_match_simple(patterns[kind], word, G_REGEX_CASELESS | G_REGEX_RAW, 0)) {
        kind++;
    }
    return kind;
}

bool change_text_undoes(const char *text) {
    return g_regex_match_simple("(^|: )(roll(ed|ing)?.?back|revert)", text,
                                G_REGEX_CASELESS | G_REGEX_RAW, 0);
}
