/* Each signal is a noisy-OR of the faults that lessons name, the workload, and a leak, fitted by EM
 * to the lessons in which it fired; those in which it was quiet only count against their causes. A
 * fault's learned arcs start at a hidden node under its origin, "as taught", so that another kind
 * of fault in the same place loses at most a constant factor for looking different.
 *
 * The leak comes from healthy lessons alone: a signal that fires in every fault is no noise. */
#include "engine/belief/imprints.h"

#include <math.h>

#include "base/names.h"
#include "engine/belief/noisy_or.h"
#include "engine/sensors/confidence.h"

static const double AS_TAUGHT = 0.5;      /* that a fault looks like the earlier ones there */
static const double NEW_WEIGHT = 1;       /* in lessons, of the belief that there is no such arc */
static const double KNOWN_WEIGHT = 2;     /* and of an untrained strength */
static const double LEAST_STRENGTH = 0.2; /* a weaker arc is not worth a denser graph */
static const double QUIET_TRUST = 0.8;    /* that a signal which looks quiet is so */
static const double POWER = 3;            /* as in engine/belief/effects.c */
static const double FIXED_WEIGHT = 1e9;
/* Most faults slow the same services. A resource of the fault's own component that it strained in
 * nearly every lesson is its mark: without that, it is some other fault. */
static const double MARK_SHARE = 0.9;
static const double MARK_TRUST = 0.95;

enum { LEAK, WORKLOAD, FIRST_FAULT };
G_STATIC_ASSERT(FIRST_FAULT + MOST_ORIGINS <= MOST_ACTIVE_CAUSES);

typedef struct {
    size_t component;
    Part part;     /* PART_COUNT if it is not known */
    NodeId origin; /* NO_NODE for the leak */
    NodeId node;
    size_t lessons; /* for the leak, the healthy ones */
    bool shows;     /* in the incident at hand */
} Taught;

struct Imprints {
    const CallGraph *graph;
    GArray *causes;    /* Taught */
    GHashTable *fired; /* an array of OrTrial per interned name of a signal */
    GArray *arcs;      /* TaughtArc */
    size_t lesson_count;
};

void imprints_free(Imprints *imprints) {
    if (imprints) {
        g_array_unref(imprints->causes);
        g_hash_table_unref(imprints->fired);
        g_array_unref(imprints->arcs);
        g_free(imprints);
    }
}

static Taught *taught_at(const Imprints *imprints, size_t index) {
    return &g_array_index(imprints->causes, Taught, index);
}

static size_t fault_find(Imprints *imprints, size_t component, Part part) {
    size_t at = FIRST_FAULT;
    while (at < imprints->causes->len && (taught_at(imprints, at)->component != component ||
                                          taught_at(imprints, at)->part != part)) {
        at++;
    }
    if (at == imprints->causes->len) {
        g_array_append_vals(imprints->causes, &(Taught){.component = component, .part = part}, 1);
    }
    return at;
}

/* The leak is the first cause of every trial. */
static bool trial_of(Imprints *imprints, const Truth *truth, OrTrial *trial) {
    size_t components[MOST_ORIGINS];
    for (size_t i = 0; i < truth->count; i++) {
        if (!call_graph_find(imprints->graph, truth->origins[i].component, &components[i])) {
            return false;
        }
    }
    *trial = (OrTrial){{LEAK, WORKLOAD}, truth->workload ? 2 : 1, 0};
    for (size_t i = 0; i < truth->count; i++) {
        trial->causes[trial->count++] =
            fault_find(imprints, components[i], part_named(truth->origins[i].part));
    }
    return true;
}

static void lesson_take(Imprints *imprints, const Lesson *lesson) {
    OrTrial trial;
    if (!lesson->located || !trial_of(imprints, &lesson->window.truth, &trial)) {
        return;
    }
    imprints->lesson_count++;
    for (size_t i = trial.count > 1; i < trial.count; i++) {
        taught_at(imprints, trial.causes[i])->lessons++;
    }
    const GArray *signals = lesson->confidences.signals;
    for (size_t i = 0; i < signals->len; i++) {
        const Chance *signal = &g_array_index(signals, Chance, i);
        GArray *trials = g_hash_table_lookup(imprints->fired, signal->name);
        if (!trials) {
            trials = g_array_new(false, false, sizeof(OrTrial));
            g_hash_table_insert(imprints->fired, (char *)signal->name, trials);
        }
        trial.log_ratio = POWER * log((1 + confidence_score(signal->value)) / SCORE_NOTABLE);
        g_array_append_val(trials, trial);
    }
}

Imprints *imprints_draft(Draft *draft, const Situation *situation, const CauseNodes *nodes) {
    Imprints *imprints = g_new(Imprints, 1);
    *imprints = (Imprints){situation->input->graph, g_array_new(false, true, sizeof(Taught)),
                           g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref),
                           g_array_new(false, false, sizeof(TaughtArc)), 0};
    g_array_set_size(imprints->causes, FIRST_FAULT);
    taught_at(imprints, WORKLOAD)->node = nodes->workload;
    for (size_t i = 0; situation->lessons && i < situation->lessons->len; i++) {
        lesson_take(imprints, &g_array_index(situation->lessons, Lesson, i));
    }
    for (size_t i = FIRST_FAULT; i < imprints->causes->len; i++) {
        Taught *fault = taught_at(imprints, i);
        const ComponentNodes *own = &nodes->components[fault->component];
        fault->origin = fault->part == PART_COUNT ? own->faulty : own->origins[fault->part];
        draft_cause(draft, fault->origin, AS_TAUGHT);
        fault->node =
            draft_effect(draft, network_node(draft->network, fault->origin)->name, "as taught", 0);
    }
    return imprints;
}

/* Per Taught. The caller frees it. */
static OrCause *causes_fit(const Imprints *imprints, const GArray *fired) {
    const OrTrial *trials = fired ? (const OrTrial *)(void *)fired->data : NULL;
    size_t trial_count = fired ? fired->len : 0;
    OrCause *causes = g_new0(OrCause, imprints->causes->len);
    for (size_t i = 0; i < imprints->causes->len; i++) {
        causes[i].weight = NEW_WEIGHT + (double)taught_at(imprints, i)->lessons;
    }
    double noise = 0;
    for (const OrTrial *trial = trials; trial_count > 0 && trial < trials + trial_count; trial++) {
        noise += trial->count == 1;
        for (size_t i = 1; i < trial->count; i++) {
            causes[trial->causes[i]].weight--;
        }
    }
    causes[LEAK] =
        (OrCause){.prior = noise / (KNOWN_WEIGHT + (double)taught_at(imprints, LEAK)->lessons),
                  .weight = FIXED_WEIGHT};
    noisy_or_fit(causes, imprints->causes->len, trials, trial_count);
    return causes;
}

static void arc_note(Imprints *imprints, TaughtArc arc) {
    g_array_append_val(imprints->arcs, arc);
}

void imprints_apply(Imprints *imprints, Draft *draft, SignalCauses *signal) {
    if (imprints->lesson_count == 0) {
        return;
    }
    g_autofree char *text =
        g_strconcat(imprints->graph->components[signal->component].name, "/", signal->what, NULL);
    const char *name = name_intern(text);
    g_autofree OrCause *causes = causes_fit(imprints, g_hash_table_lookup(imprints->fired, name));
    signal->leak = fmax(signal->leak, causes[LEAK].prior);
    for (size_t i = WORKLOAD; i < imprints->causes->len; i++) {
        Taught *taught = taught_at(imprints, i);
        if (i >= FIRST_FAULT && taught->component == signal->component &&
            taught->part != PART_COUNT && signal->origins[taught->part] > 0) {
            double *strength = &signal->origins[taught->part];
            arc_note(imprints, (TaughtArc){taught->origin, name, *strength, taught->lessons});
            *strength = (causes[i].effects + KNOWN_WEIGHT * *strength) /
                        ((double)taught->lessons + KNOWN_WEIGHT);
        }
        if (causes[i].strength >= LEAST_STRENGTH && signal->notable) {
            draft_cause(draft, taught->node, causes[i].strength);
            arc_note(imprints, (TaughtArc){taught->node, name, 0, taught->lessons});
            taught->shows = true;
        } else if (causes[i].strength >= LEAST_STRENGTH && i >= FIRST_FAULT) {
            bool is_mark = signal->is_resource && taught->component == signal->component &&
                           causes[i].effects >= MARK_SHARE * (double)taught->lessons;
            draft_rule_out(draft, taught->node,
                           is_mark ? MARK_TRUST : QUIET_TRUST * causes[i].strength);
        }
    }
}

size_t imprints_lesson_count(const Imprints *imprints) {
    return imprints->lesson_count;
}

double imprints_belief(const Imprints *imprints, size_t component, const Posterior *posterior) {
    double belief = 0;
    for (size_t i = FIRST_FAULT; i < imprints->causes->len; i++) {
        const Taught *fault = taught_at(imprints, i);
        if (fault->component == component && fault->shows) {
            belief = fmax(belief, posterior->probability[fault->node]);
        }
    }
    return belief;
}

const GArray *imprints_arcs(const Imprints *imprints) {
    return imprints->arcs;
}
