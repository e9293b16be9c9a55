#include "engine/recall/search.h"

#include "base/array.h"
#include "engine/recall/refinement.h"

enum { MOST_NEAREST = 5, MOST_PROBLEMS = 3 };
/* How many of the nearest incidents get a closer look. */
enum { SHORTLIST_ANNOTATED = 128, SHORTLIST_OTHERS = 32 };
static const double MOST_OF_RIVALS_DISTANCE = 0.85;

static void match_clear(void *data) {
    annotation_clear(&((Match *)data)->annotation);
    g_free(((Match *)data)->fix);
}

RecallResult recall_result_new(void) {
    GArray *similar = array_new(sizeof(Match), match_clear);
    return (RecallResult){.similar = similar};
}

void recall_result_clear(RecallResult *recall_result) {
    g_clear_pointer(&recall_result->similar, g_array_unref);
    g_clear_pointer(&recall_result->known_as, g_free);
    g_clear_pointer(&recall_result->fix, g_free);
}

/* Of equals, the latest. */
static int nearer_first(const void *a, const void *b) {
    const SimilarIncident *left = a;
    const SimilarIncident *right = b;
    if (left->similarity != right->similarity) {
        return left->similarity > right->similarity ? -1 : 1;
    }
    TimeMs later = right->incident->time.start - left->incident->time.start;
    return (later > 0) - (later < 0);
}

static GArray *candidates_rank(const GPtrArray *precedents, const Probe *probe) {
    GArray *candidates = g_array_new(false, false, sizeof(SimilarIncident));
    for (size_t i = 0; i < precedents->len; i++) {
        const PastIncident *stored = precedents->pdata[i];
        SimilarIncident candidate = {stored, probe_similarity(probe, stored->signature)};
        /* The learned measure may see a likeness where the cosine sees none. */
        bool hopeful = candidate.similarity > 0 || !annotation_is_empty(&stored->annotation);
        if (hopeful) {
            g_array_append_val(candidates, candidate);
        }
    }
    g_array_sort(candidates, nearer_first);
    return candidates;
}

static GArray *shortlist_draw(const GPtrArray *precedents, const PastIncident *incident,
                              const Probe *probe) {
    g_autoptr(GArray) candidates = candidates_rank(precedents, probe);
    GArray *shortlist = g_array_new(false, false, sizeof(SimilarIncident));
    size_t annotated = 0;
    size_t others = 0;
    for (size_t i = 0; i < candidates->len; i++) {
        const SimilarIncident *candidate = &g_array_index(candidates, SimilarIncident, i);
        if (annotation_is_empty(&candidate->incident->annotation)
                ? others++ < SHORTLIST_OTHERS
                : annotated++ < SHORTLIST_ANNOTATED) {
            g_array_append_val(shortlist, *candidate);
        }
    }
    if (candidates_refine((SimilarIncident *)shortlist->data, shortlist->len,
                          incident->signature)) {
        g_array_sort(shortlist, nearer_first);
    }
    return shortlist;
}

static Match match_of(const SimilarIncident *candidate, const PastIncidents *past,
                      const GPtrArray *precedents, const PastIncident *incident) {
    const PastIncident *stored = candidate->incident;
    const char *fix = past_incidents_fix(past, stored->annotation.label);
    Match match = {.id = stored->id,
                   .instance = stored->instance,
                   .time = stored->time,
                   .annotation = annotation_copy(&stored->annotation),
                   .similarity = candidate->similarity,
                   .fix = g_strdup(fix ? fix : stored->annotation.note),
                   .last_seen = stored->time.start};
    if (!match.annotation.note) {
        match.annotation.note = g_strdup(fix);
    }
    match.difference_count = signature_differences(incident->signature, stored->signature,
                                                   match.differences, MATCH_MOST_DIFFERENCES);
    for (size_t i = 0; stored->annotation.label && i < precedents->len; i++) {
        const PastIncident *other = precedents->pdata[i];
        if (g_strcmp0(other->annotation.label, stored->annotation.label) == 0 &&
            (other->time.start < incident->time.end) == (stored->time.start < incident->time.end)) {
            match.occurrences++;
            match.last_seen = MAX(match.last_seen, other->time.start);
        }
    }
    return match;
}

/* Whether it names a problem, a place or a first fix that no match so far does. */
static bool is_another_problem(const GArray *similar, const Annotation *annotation) {
    for (size_t i = 0; i < similar->len; i++) {
        const Annotation *listed = &g_array_index(similar, Match, i).annotation;
        if (!annotation_is_empty(listed) && g_strcmp0(listed->label, annotation->label) == 0 &&
            g_strcmp0(listed->component, annotation->component) == 0 &&
            g_strcmp0(listed->also, annotation->also) == 0 && (listed->note || !annotation->note)) {
            return false;
        }
    }
    return !annotation_is_empty(annotation);
}

/* Two faults can have the same symptoms. If culprit placed the earlier one rightly, and is sure of
 * another place now, this is not that. */
static bool is_same(const SimilarIncident *candidate, const PastIncident *incident,
                    const Probe *probe) {
    const PastIncident *stored = candidate->incident;
    bool was_right =
        stored->suspect && g_strcmp0(stored->suspect, stored->annotation.component) == 0;
    bool is_elsewhere = incident->suspect && incident->suspect != stored->suspect &&
                        incident->instance == stored->instance && !stored->annotation.also;
    return !(was_right && is_elsewhere) &&
           probe_confirms(probe, stored->signature, candidate->similarity);
}

/* The nearest label, if it is near, and plainly nearer than any other. */
static const char *trusted_label(const GArray *candidates, const PastIncident *incident,
                                 const Probe *probe) {
    const char *label = NULL;
    double distance = 1;
    for (size_t i = 0; i < candidates->len; i++) {
        const SimilarIncident *candidate = &g_array_index(candidates, SimilarIncident, i);
        const char *other = candidate->incident->annotation.label;
        if (other && !label) {
            if (!is_same(candidate, incident, probe)) {
                return NULL;
            }
            label = other;
            distance = 1 - candidate->similarity;
        } else if (other && !g_str_equal(other, label) &&
                   distance >= MOST_OF_RIVALS_DISTANCE * (1 - candidate->similarity)) {
            return NULL;
        }
    }
    return label;
}

RecallResult past_incidents_search(const PastIncidents *past, const PastIncident *incident) {
    g_autoptr(Probe) probe = probe_new();
    probe_aim(probe, incident->signature);
    g_autoptr(GPtrArray) precedents = past_incidents_precedents(past, incident);
    g_autoptr(GArray) candidates = shortlist_draw(precedents, incident, probe);
    RecallResult recall_result = recall_result_new();
    size_t problems = 0;
    for (size_t i = 0; i < candidates->len && (i < MOST_NEAREST || problems < MOST_PROBLEMS); i++) {
        const SimilarIncident *candidate = &g_array_index(candidates, SimilarIncident, i);
        bool another = is_another_problem(recall_result.similar, &candidate->incident->annotation);
        if (candidate->similarity > 0 && (i < MOST_NEAREST || another)) {
            Match match = match_of(candidate, past, precedents, incident);
            match.same = is_same(candidate, incident, probe);
            match.leads = another;
            g_array_append_val(recall_result.similar, match);
            problems += another;
        }
    }
    recall_result.known_as = g_strdup(trusted_label(candidates, incident, probe));
    recall_result.fix = g_strdup(past_incidents_fix(past, recall_result.known_as));
    return recall_result;
}
