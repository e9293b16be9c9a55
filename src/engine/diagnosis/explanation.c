#include "engine/diagnosis/explanation.h"

#include <math.h>

#include "base/error.h"
#include "base/names.h"
#include "base/quantity.h"
#include "base/text.h"
#include "engine/diagnosis/aspects.h"
#include "engine/diagnosis/reranking.h"
#include "engine/diagnosis/review.h"

enum { MOST_REASONS = 8 };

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

static const Suspect *suspect_named(const Diagnosis *diagnosis, const char *component) {
    for (guint i = 0; i < diagnosis->suspects->len; i++) {
        const Suspect *suspect = &g_array_index(diagnosis->suspects, Suspect, i);
        if (g_str_equal(suspect->component, component)) {
            return suspect;
        }
    }
    return NULL;
}

static double kept_probability(const Diagnosis *diagnosis, const char *component) {
    const Suspect *suspect = suspect_named(diagnosis, component);
    if (suspect) {
        return suspect->probability;
    }
    for (guint i = 0; i < diagnosis->plot_data.components->len; i++) {
        const ShownComponent *shown =
            &g_array_index(diagnosis->plot_data.components, ShownComponent, i);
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
            Reason reason = {symptom->message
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
            Reason reason = {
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

/* The kept reasons are those that the report gave, whatever has been learned since. */
static void reasons_weigh(const Diagnosis *diagnosis, const GArray *labelled_examples,
                          Explanation *explanation) {
    const Suspect *suspect = suspect_named(diagnosis, explanation->component);
    if (suspect && suspect->reasons) {
        for (guint i = 0; i < suspect->reasons->len; i++) {
            const Reason *kept = &g_array_index(suspect->reasons, Reason, i);
            Reason reason = {g_strdup(kept->text), kept->weight, g_strdup(kept->series)};
            g_array_append_val(explanation->reasons, reason);
        }
        return;
    }
    RankingModel model = ranking_model_train(labelled_examples);
    g_autoptr(Ranking) ranking = ranking_new(diagnosis->table, &model);
    size_t c = system_view_find(ranking->view, name_intern(explanation->component));
    if (c != NO_COMPONENT) {
        g_array_unref(explanation->reasons);
        explanation->reasons = reasons_find(ranking, c, MOST_REASONS);
        if (isnan(explanation->probability)) {
            explanation->probability = ranking->beliefs.origins[c].faulty;
        }
    }
}

/* What did not move adds nothing to the odds, and is often the whole answer to "why not?". */
static void aspects_list(const EvidenceTable *table, Explanation *explanation) {
    g_autofree char *still = aspects_format(table, explanation->component, ASPECT_STILL);
    g_autofree char *lacking = aspects_format(table, explanation->component, ASPECT_UNMEASURED);
    if (still) {
        Reason reason = {g_strconcat("no trouble shows in its ", still, NULL),
                         explanation->is_weighed ? 0 : NAN, NULL};
        g_array_append_val(explanation->reasons, reason);
    }
    if (lacking) {
        g_ptr_array_add(explanation->not_measured, g_strconcat("its ", lacking, NULL));
    }
}

static char *rival_format(const Diagnosis *diagnosis, const Explanation *explanation) {
    if (diagnosis->verdict == VERDICT_WORKLOAD) {
        return g_strdup("a change in the load is likelier");
    }
    const Suspect *first = (const Suspect *)diagnosis->suspects->data;
    bool blames = diagnosis->verdict == VERDICT_FAULT || diagnosis->verdict == VERDICT_ENVIRONMENT;
    if (!blames || diagnosis->suspects->len == 0 ||
        explanation->probability >= PROBABILITY_LIKELY ||
        g_str_equal(first->component, explanation->component)) {
        return NULL;
    }
    const Reason *best = NULL;
    for (guint i = 0; first->reasons && i < first->reasons->len && !best; i++) {
        const Reason *reason = &g_array_index(first->reasons, Reason, i);
        best = reason->weight > 0 ? reason : NULL;
    }
    return g_strconcat(first->component, " is likelier", best ? ", since " : NULL,
                       best ? best->text : NULL, NULL);
}

static bool table_has(const EvidenceTable *table, const char *component) {
    bool has = false;
    for (guint i = 0; table && i < table->components->len; i++) {
        has |= g_str_equal(g_array_index(table->components, EvidenceComponent, i).name, component);
    }
    return has;
}

Explanation *explanation_new(const Diagnosis *diagnosis, const char *component,
                             const GArray *labelled_examples, GError **error) {
    const char *name = component_find(diagnosis, component, error);
    if (!name) {
        return NULL;
    }
    bool has_rows = table_has(diagnosis->table, name);
    Explanation *explanation = g_new(Explanation, 1);
    *explanation = (Explanation){g_strdup(name), kept_probability(diagnosis, name),
                                 reasons_new(),  g_ptr_array_new_with_free_func(g_free),
                                 NULL,           has_rows && diagnosis_can_rerank(diagnosis)};
    if (explanation->is_weighed) {
        reasons_weigh(diagnosis, labelled_examples, explanation);
    } else {
        moves_list(diagnosis, name, explanation->reasons);
    }
    if (has_rows) {
        aspects_list(diagnosis->table, explanation);
    }
    blind_spots_list(diagnosis, explanation);
    explanation->instead = rival_format(diagnosis, explanation);
    return explanation;
}

void explanation_free(Explanation *explanation) {
    g_free(explanation->component);
    g_free(explanation->instead);
    g_array_unref(explanation->reasons);
    g_ptr_array_unref(explanation->not_measured);
    g_free(explanation);
}
