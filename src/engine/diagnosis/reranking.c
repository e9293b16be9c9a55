#include "engine/diagnosis/reranking.h"

#include <math.h>

#include "base/names.h"
#include "engine/diagnosis/ranking_query.h"

bool diagnosis_can_rerank(const Diagnosis *diagnosis) {
    return diagnosis->table && diagnosis->suspects->len > 0 &&
           g_array_index(diagnosis->suspects, Suspect, 0).reasons;
}

static OriginBelief belief_in(const Ranking *ranking, const char *component) {
    size_t c = system_view_find(ranking->view, name_intern(component));
    return c == NO_COMPONENT ? (OriginBelief){0} : ranking->beliefs.origins[c];
}

/* The changes are in order of how likely they were, so the first that may have touched the cause
 * takes the blame that changes get. */
static void changes_reweigh(Diagnosis *diagnosis, const Ranking *ranking) {
    const char *cause = g_array_index(diagnosis->suspects, Suspect, 0).component;
    double blame = belief_in(ranking, cause).environment;
    NotedChange *changes = (NotedChange *)diagnosis->changes->data;
    for (guint i = 0; i < diagnosis->changes->len; i++) {
        const char *component = changes[i].change.component;
        bool is_blamed = diagnosis->verdict == VERDICT_FAULT && blame >= PROBABILITY_LIKELY &&
                         (!component || g_str_equal(component, cause));
        double most = component ? belief_in(ranking, component).environment : blame;
        NotedChange noted = {changes[i].change,
                             is_blamed ? blame : fmin(changes[i].probability, most), is_blamed};
        memmove(changes + 1, changes, is_blamed ? i * sizeof *changes : 0);
        changes[is_blamed ? 0 : i] = noted;
        diagnosis->verdict = is_blamed ? VERDICT_ENVIRONMENT : diagnosis->verdict;
    }
}

void diagnosis_rerank(Diagnosis *diagnosis, const RankingModel *model) {
    g_autoptr(GHashTable) replicas = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    for (guint i = 0; i < diagnosis->suspects->len; i++) {
        Suspect *suspect = &g_array_index(diagnosis->suspects, Suspect, i);
        g_hash_table_insert(replicas, (char *)name_intern(suspect->component),
                            g_strdup(suspect->replica));
    }
    g_autoptr(Ranking) ranking = ranking_new(diagnosis->table, model);
    ranking_query(ranking, diagnosis);
    diagnosis->trained = model->labelled_example_count > 0;
    for (guint i = 0; i < diagnosis->suspects->len; i++) {
        Suspect *suspect = &g_array_index(diagnosis->suspects, Suspect, i);
        suspect->replica = g_strdup(g_hash_table_lookup(replicas, name_intern(suspect->component)));
    }
    for (guint i = 0; i < diagnosis->plot_data.components->len; i++) {
        ShownComponent *shown = &g_array_index(diagnosis->plot_data.components, ShownComponent, i);
        shown->probability = belief_in(ranking, shown->name).faulty;
    }
    if (diagnosis->suspects->len > 0) {
        changes_reweigh(diagnosis, ranking);
    }
}
