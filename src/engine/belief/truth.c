#include "engine/belief/truth.h"

#include "base/error.h"
#include "base/names.h"
#include "base/text.h"

static Origin origin_of(const char *component, const char *part) {
    const char *slash = strrchr(component, '/');
    if (part && *part) {
        return (Origin){name_intern(component), name_intern(part)};
    }
    if (!slash || slash == component || !slash[1]) {
        return (Origin){name_intern(component), NULL};
    }
    g_autofree char *owner = g_strndup(component, (size_t)(slash - component));
    return (Origin){name_intern(owner), name_intern(slash + 1)};
}

static bool is_same_name(const char *a, const char *b) {
    return a && b ? g_ascii_strcasecmp(a, b) == 0 : a == b;
}

bool truth_add(Truth *truth, const char *component, const char *part, GError **error) {
    bool workload = g_ascii_strcasecmp(component, WORKLOAD_NAME) == 0;
    if (workload || g_ascii_strcasecmp(component, "none") == 0) {
        truth->workload |= workload;
        return true;
    }
    Origin origin = origin_of(component, part);
    for (size_t i = 0; i < truth->count; i++) {
        if (!is_same_name(truth->origins[i].component, origin.component)) {
            continue;
        }
        origin.component = truth->origins[i].component;
        if (is_same_name(truth->origins[i].part, origin.part)) {
            return true;
        }
    }
    if (truth->count == MOST_ORIGINS) {
        return error_set(error, ERROR_LIMIT, "the limit is %d faults at a time", MOST_ORIGINS);
    }
    truth->origins[truth->count++] = origin;
    return true;
}

bool truth_check_part(const char *part, GError **error) {
    return !part || part_named(part) != PART_COUNT || is_same_name(part, ENVIRONMENT_NAME) ||
           error_set(error, ERROR_INPUT,
                     "a part is cpu, memory, disk, network, code or environment; name one of "
                     "those or none, or describe your own under \"network:\"");
}

static bool origin_check(Origin origin, const CallGraph *graph, GError **error) {
    size_t found = 0;
    if (call_graph_find(graph, origin.component, &found)) {
        return truth_check_part(origin.part, error);
    }
    NearestWord nearest = {.typed = origin.component};
    for (size_t c = 0; c < graph->count; c++) {
        nearest_word_offer(&nearest, graph->components[c].name);
    }
    return error_set(
        error, ERROR_INPUT,
        "neither the inputs nor the topology have that component; the nearest is \"%s\"",
        nearest.word ? nearest.word : "");
}

bool truth_check_in_graph(const Truth *truth, const CallGraph *graph, GError **error) {
    for (size_t i = 0; i < truth->count; i++) {
        if (!origin_check(truth->origins[i], graph, error)) {
            return false;
        }
    }
    return true;
}

char *truth_format(const Truth *truth) {
    GString *text = g_string_new(truth->workload ? WORKLOAD_NAME : truth->count ? "" : "none");
    for (const Origin *origin = truth->origins; origin < truth->origins + truth->count; origin++) {
        g_string_append_printf(text, "%s%s%s%s", text->len ? " + " : "", origin->component,
                               origin->part ? "/" : "", origin->part ? origin->part : "");
    }
    return g_string_free(text, false);
}
