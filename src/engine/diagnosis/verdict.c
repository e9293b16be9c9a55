/* The network always has a likeliest origin, if only by elimination. A fault is declared only when
 * the origins that some measurement speaks for hold half a probability between them. */
#include "engine/diagnosis/verdict.h"

#include <math.h>

#include "base/names.h"
#include "engine/sensors/move.h"
#include "engine/sensors/replicas.h"

static const double LIKELY = 0.5;
static const double CERTAIN = 1 - 1e-9;
enum { MOST_SUSPECTS = 10, WHOLE_COMPONENT = 1 << PART_COUNT };

typedef struct {
    size_t component;
    double probability;
    double strongest; /* of its readings */
} Rank;

static int descending(double a, double b) {
    return (a < b) - (a > b);
}

/* Past CERTAIN, probabilities differ only by rounding. Ties keep the graph's order. */
static int rank_compare(const void *a, const void *b) {
    const Rank *x = a;
    const Rank *y = b;
    int order = descending(MIN(x->probability, CERTAIN), MIN(y->probability, CERTAIN));
    return order ? order : descending(x->strongest, y->strongest);
}

/* The SLO's own series, another of the same symptom on the same component, or a symptom of the
 * only component there is. */
static bool restates_objective(const Situation *situation, const Evidence *evidence) {
    const SensorInput *input = situation->input;
    const Meaning *watched = situation->objective;
    bool symptom = evidence->signal == SIGNAL_LATENCY || evidence->signal == SIGNAL_ERRORS;
    bool same = watched && watched->role == ROLE_SYMPTOM &&
                move_of(watched, 1).signal == evidence->signal &&
                input->graph->component_of[evidence->series] == situation->subject;
    return input->in_objective[evidence->series] || same || (symptom && input->graph->count == 1);
}

static unsigned parts_witnessed(Signal signal) {
    bool logged = signal == SIGNAL_MESSAGES || signal == SIGNAL_ERROR_MESSAGES;
    return signal < SIGNAL_OTHER ? 1U << signal : WHOLE_COMPONENT | (logged ? 1U << PART_CODE : 0);
}

/* Per component, a bit for each part that evidence points to, or WHOLE_COMPONENT. */
static unsigned *witnesses_find(const Situation *situation) {
    const CallGraph *graph = situation->input->graph;
    const GArray *all = situation->readings->evidence;
    unsigned *witnessed = g_new0(unsigned, graph->count);
    for (size_t i = 0; i < all->len; i++) {
        const Evidence *evidence = &g_array_index(all, Evidence, i);
        size_t c = graph->component_of[evidence->series];
        if (restates_objective(situation, evidence) || evidence->signal == SIGNAL_LULL) {
            continue;
        }
        if (evidence->signal == SIGNAL_SURGE) {
            IndexList callers = graph->components[c].callers;
            witnessed[c] |= 1U << PART_CODE;
            for (size_t k = 0; k < callers.count; k++) {
                witnessed[callers.items[k]] |= 1U << PART_CODE;
            }
        } else if (evidence->signal == SIGNAL_OUTBOUND) {
            IndexList callees = graph->components[c].callees;
            witnessed[c] |= 1U << PART_NETWORK;
            for (size_t k = 0; k < callees.count; k++) {
                witnessed[callees.items[k]] |= 1U << PART_NETWORK;
            }
        } else {
            IndexList hosts = graph->components[c].hosts;
            witnessed[c] |= parts_witnessed(evidence->signal);
            for (size_t k = 0; k < hosts.count; k++) {
                witnessed[hosts.items[k]] |= WHOLE_COMPONENT;
            }
        }
    }
    return witnessed;
}

static double witnessed_probability(const OriginBelief *belief, unsigned witnessed) {
    double sum = witnessed & WHOLE_COMPONENT ? 1 : belief->taught;
    for (Part part = 0; part < PART_COUNT; part++) {
        sum += witnessed & (1U << part) ? belief->parts[part] : 0;
    }
    return MIN(sum, belief->faulty);
}

static Suspect suspect_of(const char *name, const OriginBelief *belief, unsigned witnessed) {
    Part likeliest = 0;
    for (Part part = 0; part < PART_COUNT; part++) {
        likeliest = belief->parts[part] > belief->parts[likeliest] ? part : likeliest;
    }
    bool stands_out =
        (witnessed & 1U << likeliest) && belief->parts[likeliest] > 2 * belief->faulty / 3;
    return (Suspect){.component = g_strdup(name),
                     .probability = belief->faulty,
                     .part = stands_out ? name_intern(part_name(likeliest)) : NULL};
}

static void suspects_rank(const Situation *situation, const Beliefs *beliefs,
                          const unsigned *witnessed, GArray *suspects) {
    const CallGraph *graph = situation->input->graph;
    g_autoptr(GArray) ranks = g_array_new(false, false, sizeof(Rank));
    for (size_t c = 0; c < graph->count; c++) {
        Rank rank = {c, beliefs->origins[c].faulty, 0};
        for (Signal signal = 0; signal < SIGNAL_COUNT; signal++) {
            rank.strongest = MAX(rank.strongest, situation->readings->of[c][signal].beyond_load);
        }
        g_array_append_val(ranks, rank);
    }
    g_array_sort(ranks, rank_compare);
    for (size_t i = 0; i < ranks->len; i++) {
        size_t c = g_array_index(ranks, Rank, i).component;
        if (i < MOST_SUSPECTS || beliefs->origins[c].faulty >= LIKELY) {
            Suspect suspect =
                suspect_of(graph->components[c].name, &beliefs->origins[c], witnessed[c]);
            suspect.replica = g_strdup(replica_alone(situation->input, situation->readings, c));
            g_array_append_val(suspects, suspect);
        }
    }
}

void load_describe(const Situation *situation, double probability, Diagnosis *diagnosis) {
    LoadMove load = situation->input->load;
    double mix = situation->readings->load_mix;
    diagnosis->workload_probability = probability;
    diagnosis->load_ratio = load.measured ? load.ratio : NAN;
    if (probability >= LIKELY && mix >= MAX(SCORE_NOTABLE, load.score)) {
        diagnosis->load = LOAD_MIX;
    } else if (probability >= LIKELY && fabs(load.score) >= SCORE_NOTABLE) {
        diagnosis->load = load.ratio > 1 ? LOAD_HIGHER : LOAD_LOWER;
    } else {
        diagnosis->load = load.measured ? LOAD_NORMAL : LOAD_UNMEASURED;
    }
}

static bool something_moved(const Readings *readings) {
    bool moved = false;
    for (size_t i = 0; i < readings->evidence->len; i++) {
        moved |= fabs(g_array_index(readings->evidence, Evidence, i).score) >= SCORE_PLAIN;
    }
    return moved;
}

void verdict_reach(const Situation *situation, const Beliefs *beliefs, Diagnosis *diagnosis) {
    const CallGraph *graph = situation->input->graph;
    g_autofree unsigned *witnessed = witnesses_find(situation);
    suspects_rank(situation, beliefs, witnessed, diagnosis->suspects);
    load_describe(situation, beliefs->workload, diagnosis);
    diagnosis->exact = beliefs->exact;
    diagnosis->trained = situation->precedent_count > 0 || beliefs->lesson_count > 0;
    double fault = 0;
    for (size_t c = 0; c < graph->count; c++) {
        fault += witnessed_probability(&beliefs->origins[c], witnessed[c]);
    }
    bool broke = situation->broke == 1;
    /* Less load slows nothing: beside a broken SLO, it is more likely an effect than the cause. */
    bool fall_explains = !broke || situation->objective->role == ROLE_LOAD;
    if (fault >= LIKELY) {
        diagnosis->verdict = VERDICT_FAULT;
    } else if (diagnosis->load == LOAD_HIGHER || diagnosis->load == LOAD_MIX ||
               (diagnosis->load == LOAD_LOWER && fall_explains)) {
        diagnosis->verdict = VERDICT_WORKLOAD;
    } else {
        bool trouble = broke || (isnan(situation->broke) && something_moved(situation->readings));
        diagnosis->verdict = trouble ? VERDICT_UNEXPLAINED : VERDICT_NONE;
    }
}
