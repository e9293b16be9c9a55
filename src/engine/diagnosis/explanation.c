#include "engine/diagnosis/explanation.h"

#include <math.h>

#include "base/error.h"
#include "base/quantity.h"
#include "base/text.h"
#include "engine/diagnosis/review.h"

static void kept_reason_clear(void *data) {
    g_free(((KeptReason *)data)->text);
    g_free(((KeptReason *)data)->series);
}

/* Borrowed. */
static const char *component_find(const Diagnosis *diagnosis, const char *typed, GError **error) {
    g_autoptr(GPtrArray) names = diagnosis_components(diagnosis);
    NearestWord nearest = {.typed = typed};
    for (guint i = 0; i < names->len; i++) {
        if (g_str_equal(names->pdata[i], typed)) {
            return names->pdata[i];
        }
        nearest_word_offer(&nearest, names->pdata[i]);
    }
    if (nearest.word && nearest.distance == 0) {
        return nearest.word;
    }
    enum { MOST_LISTED = 12 };
    g_autoptr(GString) advice = g_string_new(NULL);
    for (guint i = 0; i < MIN(names->len, MOST_LISTED); i++) {
        g_autofree char *name = text_excerpt(names->pdata[i], -1);
        g_string_append_printf(advice, "%s%s", i ? ", " : "; it has ", name);
    }
    g_string_append(advice, names->len > MOST_LISTED ? " and others" : "");
    if (nearest_word_is_close(&nearest)) {
        g_autofree char *name = text_excerpt(nearest.word, -1);
        g_string_printf(advice, "; did you mean \"%s\"?", name);
    }
    g_autofree char *shown = text_excerpt(typed, -1);
    error_set(error, ERROR_INPUT, "this incident has no evidence on a component \"%s\"%s", shown,
              advice->str);
    return NULL;
}

static double kept_probability(const Diagnosis *diagnosis, const char *component) {
    for (guint i = 0; i < diagnosis->suspects->len; i++) {
        const Suspect *suspect = &g_array_index(diagnosis->suspects, Suspect, i);
        if (g_str_equal(suspect->component, component)) {
            return suspect->probability;
        }
    }
    for (guint i = 0; i < diagnosis->exhibits.components->len; i++) {
        const ShownComponent *shown =
            &g_array_index(diagnosis->exhibits.components, ShownComponent, i);
        if (g_str_equal(shown->name, component)) {
            return shown->probability;
        }
    }
    return NAN;
}

/* Its series that moved, and its changes: all that the first release kept. */
static void moves_list(const Diagnosis *diagnosis, const char *component, GArray *reasons) {
    for (guint i = 0; i < diagnosis->symptoms->len; i++) {
        const Symptom *symptom = &g_array_index(diagnosis->symptoms, Symptom, i);
        if (g_str_equal(symptom->component, component)) {
            g_autofree char *from = quantity_format(symptom->baseline, symptom->unit);
            g_autofree char *to = quantity_format(symptom->incident, symptom->unit);
            KeptReason reason = {symptom->message
                                     ? g_strdup_printf("the log message \"%s\", %s -> %s",
                                                       symptom->message, from, to)
                                     : g_strdup_printf("%s, %s -> %s", symptom->series, from, to),
                                 NAN, g_strdup(symptom->series)};
            g_array_append_val(reasons, reason);
        }
    }
    for (guint i = 0; i < diagnosis->changes->len; i++) {
        const Change *change = &g_array_index(diagnosis->changes, NotedChange, i).change;
        if (g_strcmp0(change->component, component) == 0) {
            KeptReason reason = {
                g_strdup_printf("a change (%s): %s", change_kind_name(change->kind), change->text),
                NAN, NULL};
            g_array_append_val(reasons, reason);
        }
    }
}

static void blind_spots_list(const Diagnosis *diagnosis, Explanation *explanation) {
    for (guint i = 0; i < diagnosis->blind_spots->len; i++) {
        const BlindSpot *spot = &g_array_index(diagnosis->blind_spots, BlindSpot, i);
        if (!spot->component || g_str_equal(spot->component, explanation->component)) {
            g_ptr_array_add(explanation->not_measured, g_strdup(spot->text));
        }
    }
}

Explanation *explanation_new(const Diagnosis *diagnosis, const char *component, GError **error) {
    const char *name = component_find(diagnosis, component, error);
    if (!name) {
        return NULL;
    }
    Explanation *explanation = g_new(Explanation, 1);
    *explanation = (Explanation){g_strdup(name), kept_probability(diagnosis, name),
                                 g_array_new(false, false, sizeof(KeptReason)),
                                 g_ptr_array_new_with_free_func(g_free), false};
    g_array_set_clear_func(explanation->reasons, kept_reason_clear);
    moves_list(diagnosis, name, explanation->reasons);
    blind_spots_list(diagnosis, explanation);
    return explanation;
}

void explanation_free(Explanation *explanation) {
    g_free(explanation->component);
    g_array_unref(explanation->reasons);
    g_ptr_array_unref(explanation->not_measured);
    g_free(explanation);
}
