/* A host is strained by a fault of its own, or by one tenant that hogs it, and a strained host
 * makes its tenants slow. So one sick host explains ten slow tenants more cheaply than ten faults
 * do, while tenants that are well, or in trouble on other hosts, speak against it. Only hosts under
 * some suspicion are wired, which keeps the network sparse. */
#include "engine/belief/hosts.h"

#include "engine/sensors/replicas.h"
#include "engine/system/bystanders.h"

/* The chance that a strained host reaches a tenant, by where that tenant's trouble is. */
static const double REACH_HERE = 0.8;
static const double REACH_UNLOCATED = 0.6;
static const double REACH_CALM = 0.2;
static const double REACH_EVERYWHERE = 0.1;
static const double REACH_ELSEWHERE = 0.02;
static const double FAILING_SHARE = 0.4; /* of that, for its failing and not only being slow */
static const double SHOWING_SHARE = 0.2; /* and for its other signals */

static const double HOG_STRAINS = 0.6;
static const double HOG_SHOWS = 0.8; /* in the host's signal for that part; in another, half */
static const double HOG_LEAD = 2;    /* its score over any other tenant's */

/* At any moment, something somewhere on a large site is out of the ordinary. */
static const double COINCIDENCE = 0.01;

/* So many tenants, each in trouble only there, make a host a suspect that shows nothing itself. */
enum { LEAST_POINTING = 2 };

typedef struct {
    GArray *strains; /* Cause: its hosts' being strained; or NULL */
    NodeId hog;      /* of a host: the origin in a tenant that may be straining it */
    Part hogged;
} Seat;

struct Hosts {
    const Situation *situation;
    Seat *seats;     /* per component */
    bool *ruled_out; /* likewise */
};

void hosts_free(Hosts *hosts) {
    for (size_t c = 0; c < hosts->situation->input->graph->count; c++) {
        g_clear_pointer(&hosts->seats[c].strains, g_array_unref);
    }
    g_free(hosts->seats);
    g_free(hosts->ruled_out);
    g_free(hosts);
}

static bool is_troubled(const Reading readings[SIGNAL_COUNT]) {
    bool troubled = false;
    for (Signal signal = 0; signal < SIGNAL_COUNT; signal++) {
        troubled |= readings[signal].beyond_load >= SCORE_NOTABLE && signal != SIGNAL_SURGE &&
                    signal != SIGNAL_LULL;
    }
    return troubled;
}

static double reach_of(const Situation *situation, size_t host, size_t tenant,
                       const ReplicaSplit *split) {
    const SensorInput *input = situation->input;
    const Component *components = input->graph->components;
    const GArray *placements = input->observations->placements;
    bool present = false;
    bool here = false;
    bool elsewhere = false;
    for (guint i = 0; i < placements->len; i++) {
        const Placement *placement = &g_array_index(placements, Placement, i);
        if (placement->component == components[tenant].name &&
            time_range_overlaps(placement->time, input->time)) {
            bool on_host = placement->host == components[host].name;
            bool troubled = g_ptr_array_find(split->troubled, placement->replica, NULL);
            present |= on_host;
            here |= troubled && on_host;
            elsewhere |= troubled && !on_host;
        }
    }
    if (!present) {
        return 0;
    }
    if (here || elsewhere) {
        return !here             ? REACH_ELSEWHERE
               : elsewhere       ? REACH_EVERYWHERE
               : split->well > 0 ? REACH_HERE
                                 : REACH_UNLOCATED;
    }
    const Reading *readings = situation->readings->of[tenant];
    bool calm = readings[SIGNAL_LATENCY].measured && !is_troubled(readings) &&
                !(situation->objective && situation->subject == tenant);
    return calm ? REACH_CALM : REACH_UNLOCATED;
}

/* A tenant that is busy on all its hosts hogs none unless most of them show it. */
static double hog_score(const Situation *situation, size_t tenant, Part part, double reach) {
    IndexList hosts = situation->input->graph->components[tenant].hosts;
    size_t showing = 0;
    for (size_t i = 0; i < hosts.count; i++) {
        showing += situation->readings->of[hosts.items[i]][part].score >= SCORE_NOTABLE;
    }
    bool located =
        reach > REACH_EVERYWHERE || (reach == REACH_EVERYWHERE && 2 * showing > hosts.count);
    return located ? situation->readings->of[tenant][part].beyond_load : 0;
}

/* The tenant whose use of one part stands out from the others'. Returns whether there is one. */
static bool hog_find(const Situation *situation, IndexList tenants, const double *reaches,
                     size_t *hog, Part *hogged) {
    double best = 0;
    for (Part part = 0; part < PART_CODE; part++) {
        double scores[2] = {0};
        size_t leader = 0;
        for (size_t i = 0; i < tenants.count; i++) {
            double score = hog_score(situation, tenants.items[i], part, reaches[i]);
            scores[1] = MAX(scores[1], MIN(score, scores[0]));
            leader = score > scores[0] ? tenants.items[i] : leader;
            scores[0] = MAX(scores[0], score);
        }
        if (scores[0] >= MAX(SCORE_NOTABLE, HOG_LEAD * scores[1]) && scores[0] > best) {
            best = scores[0];
            *hog = leader;
            *hogged = part;
        }
    }
    return best > 0;
}

static void strain_add(Seat *seat, NodeId strained, double reach) {
    seat->strains = seat->strains ? seat->strains : g_array_new(false, false, sizeof(Cause));
    g_array_append_vals(seat->strains, &(Cause){strained, reach}, 1);
}

static void host_wire(Draft *draft, Hosts *hosts, const CauseNodes *nodes, size_t host,
                      const ReplicaSplit *splits) {
    const Situation *situation = hosts->situation;
    const Component *machine = &situation->input->graph->components[host];
    IndexList tenants = machine->tenants;
    g_autofree double *reaches = g_new(double, tenants.count);
    size_t pointing = 0;
    for (size_t i = 0; i < tenants.count; i++) {
        reaches[i] = reach_of(situation, host, tenants.items[i], &splits[tenants.items[i]]);
        pointing += reaches[i] == REACH_HERE;
    }
    bool shows = is_troubled(situation->readings->of[host]);
    if (!shows && pointing < LEAST_POINTING) {
        return;
    }
    Seat *seat = &hosts->seats[host];
    size_t hog = 0;
    double strain = 0;
    if (hog_find(situation, tenants, reaches, &hog, &seat->hogged)) {
        seat->hog = nodes->components[hog].origins[seat->hogged];
        const Reading *felt = &situation->readings->of[host][seat->hogged];
        strain = !felt->measured || felt->score >= SCORE_NOTABLE ? HOG_STRAINS : 0;
        hosts->ruled_out[hog] &= strain == 0;
    }
    draft_cause(draft, nodes->components[host].faulty, 1);
    draft_cause(draft, seat->hog, strain);
    NodeId strained = draft_effect(draft, machine->name, "strained", 0);
    strain_add(seat, seat->hog, strain);
    for (size_t i = 0; i < tenants.count; i++) {
        strain_add(&hosts->seats[tenants.items[i]], strained, reaches[i]);
    }
}

Hosts *hosts_draft(Draft *draft, const Situation *situation, const CauseNodes *nodes) {
    const CallGraph *graph = situation->input->graph;
    Hosts *hosts = g_new(Hosts, 1);
    *hosts = (Hosts){
        situation, g_new0(Seat, graph->count),
        bystanders_of_objective(situation->input->observations, graph, situation->objective)};
    g_autofree ReplicaSplit *splits = g_new0(ReplicaSplit, graph->count);
    for (size_t c = 0; c < graph->count; c++) {
        hosts->seats[c].hog = NO_NODE;
        if (graph->components[c].hosts.count > 0) {
            splits[c] = replicas_split(situation->input, situation->readings, c);
        }
    }
    for (size_t c = 0; c < graph->count; c++) {
        if (graph->components[c].tenants.count > 0 && !hosts->ruled_out[c]) {
            host_wire(draft, hosts, nodes, c, splits);
        }
    }
    for (size_t c = 0; c < graph->count; c++) {
        g_clear_pointer(&splits[c].troubled, g_ptr_array_unref);
    }
    return hosts;
}

static void strains_cause(Draft *draft, const Seat *seat, double share) {
    for (guint i = 0; seat->strains && i < seat->strains->len; i++) {
        Cause strain = g_array_index(seat->strains, Cause, i);
        draft_cause(draft, strain.parent, share * strain.strength);
    }
}

void hosts_affect(Draft *draft, const Hosts *hosts, size_t component, SymptomKind kind) {
    strains_cause(draft, &hosts->seats[component], kind == SYMPTOM_LATENCY ? 1 : FAILING_SHARE);
}

void hosts_show(Draft *draft, const Hosts *hosts, size_t component, Signal signal) {
    const Seat *seat = &hosts->seats[component];
    if (hosts->situation->readings->of[component][signal].beyond_load < SCORE_NOTABLE ||
        signal == SIGNAL_LATENCY || signal == SIGNAL_ERRORS || signal == SIGNAL_SURGE) {
        return;
    }
    if (seat->hog == NO_NODE) {
        strains_cause(draft, seat, SHOWING_SHARE);
    } else {
        draft_cause(draft, seat->hog, signal == (Signal)seat->hogged ? HOG_SHOWS : HOG_SHOWS / 2);
    }
}

bool hosts_rule_out(const Hosts *hosts, size_t component) {
    return hosts->ruled_out[component];
}

/* An export holds what someone thought relevant; what was scraped is just everything. */
double hosts_coincidence(const Hosts *hosts, size_t component) {
    const Situation *situation = hosts->situation;
    const Component *own = &situation->input->graph->components[component];
    if (situation->broke != 1 || component_is_placed(own) || component == situation->subject) {
        return 0;
    }
    bool scraped = false;
    for (size_t i = 0; i < own->series.count && !scraped; i++) {
        const SeriesInfo *info =
            frame_series(situation->input->observations->frame, own->series.items[i]);
        scraped = info->query || series_info_label(info, "job");
    }
    return scraped ? COINCIDENCE : 0;
}
