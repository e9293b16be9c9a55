#include "support/past.h"

#include <math.h>

#include "base/names.h"
#include "store/export_import.h"
#include "store/incidents.h"
#include "store/templates.h"
#include "support/check.h"

static TimeRange minutes(int first, int end) {
    return (TimeRange){PAST_START_MS + first * MINUTE_MS, PAST_START_MS + end * MINUTE_MS};
}

Signature *past_signature(const char *scores) {
    Signature *signature = signature_new(0);
    g_auto(GStrv) words = g_strsplit_set(scores, " =", -1);
    for (char **word = words; word[0] && word[1]; word += 2) {
        SignatureEntry entry = {.series = name_id(word[0]),
                                .deviation = deviation_of_score(g_ascii_strtod(word[1], NULL)),
                                .telling = g_ascii_isupper(*word[0])};
        g_array_append_val(signature, entry);
    }
    return signature;
}

PastIncident *past_add(PastIncidents *past, int minute, const char *scores, const char *label) {
    PastIncident incident = {.id = past->len + 1,
                             .instance = name_intern("default"),
                             .time = minutes(minute, minute + 30),
                             .verdict = name_intern("fault"),
                             .annotation.label = g_strdup(label),
                             .signature = past_signature(scores)};
    g_array_append_val(past, incident);
    return &g_array_index(past, PastIncident, past->len - 1);
}

static Symptom symptom_sample(void) {
    Symptom symptom = {.series = g_strdup("disk_busy_percent{pod=\"db-1\"}"),
                       .component = g_strdup("db"),
                       .replica = g_strdup("db-1"),
                       .role = ROLE_RESOURCE,
                       .unit = {DIMENSION_RATIO, 0.01, true},
                       .baseline = 15.1,
                       .incident = NAN,
                       .score = 1.0 / 3,
                       .message = g_strdup("flush took <*> ms"),
                       .example = g_strdup("flush took 912 ms\n\t\"é\""),
                       .first_seen = INT64_C(1772452805250),
                       .attributed = true,
                       .learned_on = g_strdup("eu")};
    for (size_t i = 0; i < SYMPTOM_TREND_POINTS; i++) {
        symptom.trend[i] = i == 3 ? NAN : (float)i / 7;
    }
    return symptom;
}

Diagnosis *past_diagnosis(uint64_t id, int first_minute, int end_minute) {
    Diagnosis *diagnosis = diagnosis_new();
    diagnosis->id = id;
    diagnosis->instance = g_strdup("default");
    diagnosis->time = minutes(first_minute, end_minute);
    diagnosis->objective = (ObjectiveSummary){.text = g_strdup("latency < 1"),
                                              .broke = true,
                                              .learned = true,
                                              .subject = g_strdup("latency"),
                                              .bound = g_strdup("< 1"),
                                              .unit = {DIMENSION_TIME, 1, false},
                                              .baseline = 0.2,
                                              .incident = 1.5};
    diagnosis->baseline = (BaselineSummary){
        .span = minutes(first_minute - 60, first_minute), .epoch_count = 60, .chosen = true};
    diagnosis->verdict = VERDICT_FAULT;
    Suspect suspects[] = {
        {.component = g_strdup("db"), .probability = 0.94, .part = name_intern("disk")},
        {.component = g_strdup("cache"), .probability = 0.03}};
    g_array_append_vals(diagnosis->suspects, suspects, G_N_ELEMENTS(suspects));
    Symptom symptom = symptom_sample();
    g_array_append_val(diagnosis->symptoms, symptom);
    diagnosis->load = LOAD_HIGHER;
    diagnosis->load_ratio = 1.25;
    diagnosis->workload_probability = 0.125;
    diagnosis->exact = false;
    diagnosis->trained = true;
    g_array_unref(diagnosis->signature);
    diagnosis->signature = past_signature("disk=40 latency=12 free=-6");
    g_array_index(diagnosis->signature, SignatureEntry, 0).attribution = 1;
    g_array_index(diagnosis->signature, SignatureEntry, 2).attribution = -1;
    g_array_index(diagnosis->signature, SignatureEntry, 2).telling = true;
    return diagnosis;
}

Model past_model(const char *series, float mean) {
    SeriesKey key = {0};
    g_strlcpy(key.name, series, sizeof key.name);
    Density densities[CLASS_COUNT] = {{.mean = 0, .deviation = 1}, {.mean = mean, .deviation = 1}};
    Model model = {0};
    model_add_term(&model, &key, FAMILY_GAUSSIAN, densities);
    return model;
}

Store *past_store(const char *path) {
    g_autoptr(GError) error = NULL;
    Store *store = store_open(path, STORE_CREATE, &error);
    assert_no_error(error);
    return store;
}

uint64_t past_record(Store *store, Diagnosis *diagnosis) {
    g_autoptr(GPtrArray) diagnoses = g_ptr_array_new_with_free_func((GDestroyNotify)diagnosis_free);
    g_ptr_array_add(diagnoses, diagnosis);
    g_autoptr(GError) error = NULL;
    store_record(store, diagnoses, (RunCoverage){0}, NULL, &error);
    assert_no_error(error);
    return diagnosis->id;
}

void past_save_template(Store *store, uint64_t id, const char *text, LogLevel level) {
    g_autoptr(GPtrArray) templates = g_ptr_array_new_with_free_func((GDestroyNotify)template_free);
    g_ptr_array_add(templates, template_new(id, ~id, text, level));
    assert_true(store_save_templates(store, templates, NULL));
}

size_t past_count(Store *store) {
    g_autoptr(GError) error = NULL;
    g_autoptr(PastIncidents) past = store_load_past_incidents(store, &error);
    assert_no_error(error);
    return past->len;
}

static void append(const char *text, void *document) {
    g_string_append(document, text);
}

char *past_export(Store *store) {
    GString *document = g_string_new(NULL);
    g_autoptr(GError) error = NULL;
    store_export(store, append, document, &error);
    assert_no_error(error);
    return g_string_free(document, false);
}
