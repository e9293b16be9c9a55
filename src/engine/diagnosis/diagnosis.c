#include "engine/diagnosis/diagnosis.h"

#include "base/array.h"
#include "engine/diagnosis/added_time.h"

#include <math.h>

#include "base/names.h"

static void suspect_clear(void *data) {
    Suspect *suspect = data;
    g_free(suspect->component);
    g_free(suspect->replica);
    g_clear_pointer(&suspect->reasons, g_array_unref);
    g_clear_pointer(&suspect->parts, g_array_unref);
}

void symptom_clear(void *data) {
    Symptom *symptom = data;
    g_free(symptom->series);
    g_free(symptom->phrase);
    g_free(symptom->component);
    g_free(symptom->replica);
    g_free(symptom->message);
    g_free(symptom->example);
    g_free(symptom->query);
    g_free(symptom->learned_on);
}

static void noted_change_clear(void *data) {
    g_free(((NotedChange *)data)->change.text);
}

Diagnosis *diagnosis_new(void) {
    Diagnosis *diagnosis = g_new0(Diagnosis, 1);
    diagnosis->suspects = array_new(sizeof(Suspect), suspect_clear);
    diagnosis->affected = affected_new();
    diagnosis->symptoms = array_new(sizeof(Symptom), symptom_clear);
    diagnosis->changes = array_new(sizeof(NotedChange), noted_change_clear);
    diagnosis->problems = probabilities_new();
    diagnosis->confidences = confidences_new();
    diagnosis->blind_spots = blind_spots_new();
    diagnosis->plot_data = plot_data_new();
    diagnosis->load_ratio = NAN;
    diagnosis->exact = true;
    diagnosis->signature = signature_new(0);
    diagnosis->epochs = epoch_signatures_new();
    diagnosis->recall_result = recall_result_new();
    diagnosis->phases = g_array_new(false, false, sizeof(Phase));
    return diagnosis;
}

void diagnosis_free(Diagnosis *diagnosis) {
    if (diagnosis) {
        g_free(diagnosis->instance);
        g_free(diagnosis->objective.text);
        g_free(diagnosis->objective.subject);
        g_free(diagnosis->objective.bound);
        g_array_unref(diagnosis->suspects);
        g_array_unref(diagnosis->symptoms);
        g_array_unref(diagnosis->affected);
        g_array_unref(diagnosis->changes);
        g_array_unref(diagnosis->problems);
        evidence_table_free(diagnosis->table);
        confidences_clear(&diagnosis->confidences);
        g_array_unref(diagnosis->blind_spots);
        plot_data_clear(&diagnosis->plot_data);
        added_time_free(diagnosis->added_time);
        g_array_unref(diagnosis->signature);
        g_array_unref(diagnosis->epochs);
        g_array_unref(diagnosis->phases);
        recall_result_clear(&diagnosis->recall_result);
        annotation_clear(&diagnosis->annotation);
        ensemble_free(diagnosis->learned);
        g_free(diagnosis);
    }
}

/* As the store has it. */
static const char *valid_name(const char *text) {
    g_autofree char *valid = text ? g_utf8_make_valid(text, -1) : NULL;
    return name_intern(valid);
}

/* Interned; NULL unless one component is blamed firmly. */
static const char *sure_suspect(const Diagnosis *diagnosis) {
    const Suspect *first = (const void *)diagnosis->suspects->data;
    bool blames = diagnosis->verdict == VERDICT_FAULT || diagnosis->verdict == VERDICT_ENVIRONMENT;
    return blames && diagnosis->suspects->len > 0 && first->probability >= PROBABILITY_SURE
               ? valid_name(first->component)
               : NULL;
}

void diagnosis_recall(Diagnosis *diagnosis, const PastIncidents *past) {
    PastIncident incident = {.instance = valid_name(diagnosis->instance),
                             .objective = valid_name(diagnosis->objective.text),
                             .time = diagnosis->time,
                             .suspect = sure_suspect(diagnosis),
                             .signature = diagnosis->signature};
    recall_result_clear(&diagnosis->recall_result);
    diagnosis->recall_result = past_incidents_search(past, &incident);
    g_array_unref(diagnosis->phases);
    diagnosis->phases = phases_find(past, &incident, diagnosis->epochs);
}

const NotedChange *diagnosis_blamed_change(const Diagnosis *diagnosis) {
    const NotedChange *first = (const void *)diagnosis->changes->data;
    return diagnosis->changes->len > 0 && first->blamed ? first : NULL;
}

const char *verdict_name(Verdict verdict) {
    static const char *const names[VERDICT_COUNT] = {
        [VERDICT_NONE] = "none",
        [VERDICT_FAULT] = "fault",
        [VERDICT_WORKLOAD] = "workload",
        [VERDICT_ENVIRONMENT] = "environment",
        [VERDICT_UNEXPLAINED] = "unexplained",
    };
    return names[verdict];
}

const char *load_change_name(LoadChange change) {
    static const char *const names[] = {
        [LOAD_UNMEASURED] = "unmeasured", [LOAD_NORMAL] = "normal", [LOAD_HIGHER] = "higher",
        [LOAD_LOWER] = "lower",           [LOAD_MIX] = "mix",
    };
    return names[change];
}
