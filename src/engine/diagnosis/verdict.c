/* Top down, as in Ghanbari and Amza's section 3.4: the load, then a change, then a fault. The first
 * that is likelier than not is the verdict, and failing that, the likeliest of all. Where the
 * probabilities add up to 1, that is always the likeliest. */
#include "engine/diagnosis/verdict.h"

/* An input already lowers the components that it feeds. One that stays this likely is at fault. */
static const double FAULT_DESPITE_INPUT = 0.9;

static Verdict verdict_of(const double probabilities[VERDICT_COUNT], const GArray *suspects) {
    double lead = suspects->len > 0 ? g_array_index(suspects, Suspect, 0).probability : 0;
    if (probabilities[VERDICT_FAULT] >= FAULT_DESPITE_INPUT) {
        return VERDICT_FAULT;
    }
    if (probabilities[VERDICT_WORKLOAD] >= PROBABILITY_LIKELY) {
        return VERDICT_WORKLOAD;
    }
    if (probabilities[VERDICT_ENVIRONMENT] >= PROBABILITY_LIKELY) {
        return VERDICT_ENVIRONMENT;
    }
    if (fmax(probabilities[VERDICT_FAULT], lead) >= PROBABILITY_LIKELY) {
        return VERDICT_FAULT;
    }
    Verdict likeliest = VERDICT_NONE;
    for (Verdict verdict = 0; verdict <= VERDICT_UNEXPLAINED; verdict++) {
        likeliest = probabilities[verdict] > probabilities[likeliest] ? verdict : likeliest;
    }
    return likeliest;
}

static void load_describe(const EvidenceTable *table, double probability, Diagnosis *diagnosis) {
    const EvidenceRow *load = evidence_table_find(table, NULL, SIGNAL_LOAD);
    double score = load ? load->standing : 0;
    double mix = evidence_table_surprise(table, NULL, SIGNAL_LOAD_MIX);
    bool measured = load && load->series == NULL;
    bool is_cause = probability >= PROBABILITY_LIKELY || diagnosis->verdict == VERDICT_WORKLOAD;
    diagnosis->workload_probability = probability;
    diagnosis->load_ratio = measured ? load->incident : NAN;
    if (is_cause && mix >= MAX(SCORE_NOTABLE, load && load->incident > 1 ? score : 0)) {
        diagnosis->load = LOAD_MIX;
    } else if (load &&
               (is_cause ? score >= SCORE_NOTABLE : measured && load->surprise >= SCORE_PLAIN)) {
        diagnosis->load = load->incident > 1 ? LOAD_HIGHER : LOAD_LOWER;
    } else {
        diagnosis->load = measured ? LOAD_NORMAL : LOAD_UNMEASURED;
    }
}

void verdict_reach(const double probabilities[VERDICT_COUNT], const EvidenceTable *table,
                   Diagnosis *diagnosis) {
    diagnosis->verdict = verdict_of(probabilities, diagnosis->suspects);
    load_describe(table, probabilities[VERDICT_WORKLOAD], diagnosis);
}
