#include "engine/diagnosis/grade.h"

#include "engine/belief/network_spec.h"

static bool same_name(const char *a, const char *b) {
    return a && g_ascii_strcasecmp(a, b) == 0;
}

static size_t origins_in(const Truth *truth, const char *component) {
    size_t count = 0;
    for (size_t i = 0; i < truth->count; i++) {
        count += truth->origins[i].component == component;
    }
    return count;
}

static size_t component_count(const Truth *truth) {
    size_t count = 0;
    for (size_t i = 0; i < truth->count; i++) {
        Truth earlier = *truth;
        earlier.count = i;
        count += origins_in(&earlier, truth->origins[i].component) == 0;
    }
    return count;
}

static bool is_among(const GArray *probabilities, size_t first, const char *name) {
    bool found = false;
    for (size_t i = 0; i < MIN(first, probabilities_likely(probabilities)); i++) {
        found |= same_name(g_array_index(probabilities, NamedProbability, i).name, name);
    }
    return found;
}

static bool is_a_change(Origin origin) {
    return same_name(origin.part, ENVIRONMENT_NAME);
}

static bool origin_is_found(const Diagnosis *diagnosis, const Truth *truth, Origin origin) {
    bool found = is_among(diagnosis->problems, truth->count, origin.component);
    for (size_t i = 0; i < MIN(component_count(truth), diagnosis->suspects->len); i++) {
        const Suspect *suspect = &g_array_index(diagnosis->suspects, Suspect, i);
        found |= same_name(suspect->component, origin.component) &&
                 (i == 0 || suspect->probability >= PROBABILITY_LIKELY) &&
                 (!origin.part || is_a_change(origin) || same_name(suspect->part, origin.part) ||
                  is_among(suspect->parts, origins_in(truth, origin.component), origin.part));
    }
    return found;
}

bool diagnosis_is_right(const Diagnosis *diagnosis, const Truth *truth) {
    if (truth->count == 0) {
        return diagnosis->verdict == (truth->workload ? VERDICT_WORKLOAD : VERDICT_NONE);
    }
    bool right = diagnosis->verdict ==
                 (is_a_change(truth->origins[0]) ? VERDICT_ENVIRONMENT : VERDICT_FAULT);
    for (size_t i = 0; i < truth->count; i++) {
        right &= origin_is_found(diagnosis, truth, truth->origins[i]);
    }
    return right;
}

char *diagnosis_answer(const Diagnosis *diagnosis) {
    if (diagnosis->verdict != VERDICT_FAULT) {
        return g_strdup(verdict_name(diagnosis->verdict));
    }
    Truth said = {0};
    for (size_t i = 0; i < diagnosis->suspects->len; i++) {
        const Suspect *suspect = &g_array_index(diagnosis->suspects, Suspect, i);
        if (i > 0 && suspect->probability < PROBABILITY_LIKELY) {
            break;
        }
        truth_add(&said, suspect->component, suspect->part, NULL);
        for (size_t k = 1; k < probabilities_likely(suspect->parts); k++) {
            truth_add(&said, suspect->component,
                      g_array_index(suspect->parts, NamedProbability, k).name, NULL);
        }
    }
    g_autofree char *places = truth_format(&said);
    return probabilities_likely(diagnosis->problems) > 0
               ? g_strdup_printf("%s (%s)",
                                 g_array_index(diagnosis->problems, NamedProbability, 0).name,
                                 places)
               : g_steal_pointer(&places);
}
