/*     rank = log(1 + |score|) x relevance x REPEAT ^ (better series of that component and signal)
 *
 * so that the cause's evidence leads, and five quantiles of one latency do not fill the list. One
 * series is enough to show a silence. */
#include "engine/diagnosis/symptoms.h"

#include <math.h>

#include "engine/series/series_query.h"
#include "engine/system/bystanders.h"
#include "engine/system/series_phrase.h"

static const double NEIGHBOUR =
    0.1; /* the probability from which one that is off the SLO's path is shown */

static const double BYSTANDER = 0.25; /* the relevance of a component that is not suspected */
/* Of that, for one that the series' own call graph does not know, and that hosts none. */
static const double STRANGER = 0.2;
static const double REPEAT = 0.4;
static const double SAME_LEVEL = 0.05;
enum { MOST_SYMPTOMS = 20, LEAST_TREND_SIDE = 4 };

typedef struct {
    const Evidence *evidence;
    const char *name;
    double rank;
} RankedSymptom;

static int candidate_compare(const void *a, const void *b) {
    const RankedSymptom *x = a;
    const RankedSymptom *y = b;
    return x->rank != y->rank ? (x->rank < y->rank ? 1 : -1) : strcmp(x->name, y->name);
}

static double relevance(const SensorResults *sensed, const Beliefs *beliefs, Verdict verdict,
                        const Evidence *evidence) {
    const SensorInput *input = sensed->input;
    const OriginBelief *belief = &beliefs->origins[input->graph->component_of[evidence->series]];
    Role role = input->observations->meanings[evidence->series].role;
    if (evidence->signal == SIGNAL_SILENCE) { /* its requests say it best */
        return (BYSTANDER + belief->faulty) * (evidence->of_slice ? 1 : role == ROLE_LOAD ? 3 : 2);
    }
    if (role == ROLE_LOAD) {
        return verdict == VERDICT_WORKLOAD ? 1 : BYSTANDER / 2;
    }
    switch (evidence->signal) {
    case SIGNAL_CPU:
    case SIGNAL_MEMORY:
    case SIGNAL_DISK:
    case SIGNAL_NETWORK:
        return BYSTANDER + belief->faulty + belief->parts[evidence->signal];
    case SIGNAL_MESSAGES:
    case SIGNAL_ERROR_MESSAGES:
        return BYSTANDER + 2 * belief->faulty;
    case SIGNAL_HOST:
    case SIGNAL_TRAFFIC_DROP:
        return (BYSTANDER + belief->faulty) / 2;
    default:
        return BYSTANDER + belief->faulty;
    }
}

static GArray *candidates_rank(const SensorResults *sensed, const Beliefs *beliefs,
                               Verdict verdict) {
    const SensorInput *input = sensed->input;
    const GArray *all = sensed->readings->evidence;
    GArray *candidates = g_array_new(false, false, sizeof(RankedSymptom));
    g_autofree bool *off_path =
        bystanders_of_objective(input->observations, input->graph, sensed->objective);
    for (size_t i = 0; i < all->len; i++) {
        const Evidence *evidence = &g_array_index(all, Evidence, i);
        RankedSymptom candidate = {
            evidence, frame_series(input->observations->frame, evidence->series)->name,
            log1p(fabs(evidence->score)) * relevance(sensed, beliefs, verdict, evidence)};
        size_t c = input->graph->component_of[evidence->series];
        const Component *component = &input->graph->components[c];
        bool suspected = beliefs->origins[c].faulty >= NEIGHBOUR;
        bool stranger = topology_call_count(input->observations->calls) > 0 &&
                        !component_is_placed(component) && component->tenants.count == 0;
        candidate.rank *= stranger && !suspected ? STRANGER : 1;
        if (!input->in_objective[evidence->series] && (!off_path[c] || suspected)) {
            g_array_append_val(candidates, candidate);
        }
    }
    g_array_sort(candidates, candidate_compare);
    g_autofree unsigned *seen = g_new0(unsigned, input->graph->count *SIGNAL_COUNT);
    for (size_t i = 0; i < candidates->len; i++) {
        RankedSymptom *candidate = &g_array_index(candidates, RankedSymptom, i);
        size_t c = input->graph->component_of[candidate->evidence->series];
        Signal signal = candidate->evidence->signal;
        candidate->rank *=
            pow(signal == SIGNAL_SILENCE ? 0 : REPEAT, seen[c * SIGNAL_COUNT + signal]++);
    }
    g_array_sort(candidates, candidate_compare);
    return candidates;
}

static void trend_fill(const Frame *frame, size_t series, const EpochSet *incident, float *trend) {
    size_t last = incident->epochs[incident->count - 1];
    size_t side = MAX(last + 1 - incident->epochs[0], LEAST_TREND_SIDE);
    size_t first = incident->epochs[0] - MIN(incident->epochs[0], side);
    size_t end = MIN(frame_epoch_count(frame), last + 1 + side);
    for (size_t point = 0; point < SYMPTOM_TREND_POINTS; point++) {
        size_t from = first + point * (end - first) / SYMPTOM_TREND_POINTS;
        size_t to = first + (point + 1) * (end - first) / SYMPTOM_TREND_POINTS;
        double sum = 0;
        size_t count = 0;
        for (size_t epoch = from; epoch < MAX(to, from + 1); epoch++) {
            float value = frame_get(frame, series, epoch);
            sum += isfinite(value) ? value : 0;
            count += isfinite(value) ? 1 : 0;
        }
        trend[point] = count ? (float)(sum / (double)count) : NAN;
    }
}

Symptom symptom_of(const SensorInput *input, const Evidence *evidence) {
    const Observations *observations = input->observations;
    const SeriesInfo *info = frame_series(observations->frame, evidence->series);
    const Meaning *meaning = &observations->meanings[evidence->series];
    Symptom symptom = {.series = g_strdup(info->name),
                       .phrase = series_phrase(observations, evidence->series),
                       .component = g_strdup(meaning->component),
                       .replica = g_strdup(meaning->replica),
                       .query = series_query(info),
                       .role = meaning->role,
                       .unit = info->unit,
                       .baseline = evidence->baseline,
                       .incident = evidence->incident,
                       .score = evidence->score};
    const Occurrences *records = observations_messages(observations, evidence->series);
    if (records) {
        symptom.message = g_strdup(records->template->text);
        symptom.example = g_strdup(occurrences_example(records, input->time));
        symptom.first_seen = time_range_is_empty(records->span) ? 0 : records->span.start;
    }
    const SeriesAttribution *by_models = attributions_find(input->attributions, evidence->series);
    if (by_models && by_models->overall == ATTRIBUTION_ATTRIBUTED) {
        symptom.attributed = true;
        symptom.learned_on = g_strdup(by_models->learned_on);
    }
    trend_fill(observations->frame, evidence->series, input->incident, symptom.trend);
    return symptom;
}

/* Many libraries count each request in a counter and again in a histogram. */
static bool is_said(const GArray *symptoms, const Symptom *symptom) {
    bool is = false;
    for (guint i = 0; i < symptoms->len && symptom->phrase; i++) {
        const Symptom *other = &g_array_index(symptoms, Symptom, i);
        is |= g_strcmp0(other->phrase, symptom->phrase) == 0 &&
              fabs(other->incident - symptom->incident) <= SAME_LEVEL * fabs(symptom->incident);
    }
    return is;
}

void symptoms_select(const SensorResults *sensed, const Beliefs *beliefs, Diagnosis *diagnosis) {
    g_autoptr(GArray) candidates = candidates_rank(sensed, beliefs, diagnosis->verdict);
    g_autoptr(GHashTable) shown = g_hash_table_new(NULL, NULL); /* two sensors may give a series */
    for (size_t i = 0; i < candidates->len && diagnosis->symptoms->len < MOST_SYMPTOMS; i++) {
        const RankedSymptom *candidate = &g_array_index(candidates, RankedSymptom, i);
        if (candidate->rank > 0 && g_hash_table_add(shown, (char *)candidate->name)) {
            Symptom symptom = symptom_of(sensed->input, candidate->evidence);
            if (is_said(diagnosis->symptoms, &symptom)) {
                symptom_clear(&symptom);
            } else {
                g_array_append_val(diagnosis->symptoms, symptom);
            }
        }
    }
}
