#include "report/diagnosis_json.h"

#include "base/id.h"
#include "base/time_text.h"
#include "report/added_time_report.h"
#include "report/affected_report.h"
#include "report/blind_spots.h"
#include "report/confidences.h"
#include "report/figures.h"
#include "report/json_fields.h"
#include "report/reasoning.h"
#include "report/seen_before.h"
#include "report/unjudged_report.h"
#include "store/plot_records.h"

static void write_objective(JsonWriter *writer, const ObjectiveSummary *objective) {
    if (!objective->text) {
        json_write_string(writer, "slo", NULL);
        return;
    }
    json_begin_object(writer, "slo");
    json_write_string(writer, "expression", objective->text);
    json_write_bool(writer, "broke", objective->broke);
    json_write_string(writer, "subject", objective->subject);
    json_write_string(writer, "bound", objective->bound);
    json_write_bool(writer, "learned", objective->learned);
    json_write_unit(writer, objective->unit);
    json_write_float(writer, "baseline", (float)objective->baseline);
    json_write_float(writer, "incident", (float)objective->incident);
    json_end_object(writer);
}

void json_write_reasons(JsonWriter *writer, const GArray *reasons) {
    json_begin_array(writer, "reasons");
    for (guint i = 0; reasons && i < reasons->len; i++) {
        const Reason *reason = &g_array_index(reasons, Reason, i);
        json_begin_object(writer, NULL);
        json_write_string(writer, "text", reason->text);
        json_write_float(writer, "weight", (float)reason->weight);
        json_write_string(writer, "series", reason->series);
        json_end_object(writer);
    }
    json_end_array(writer);
}

static void write_causes(JsonWriter *writer, const GArray *suspects) {
    json_begin_array(writer, "causes");
    for (guint i = 0; i < suspects->len; i++) {
        const Suspect *suspect = &g_array_index(suspects, Suspect, i);
        json_begin_object(writer, NULL);
        json_write_string(writer, "component", suspect->component);
        json_write_float(writer, "probability", (float)suspect->probability);
        json_write_string(writer, "part", suspect->part);
        json_write_string(writer, "replica", suspect->replica);
        json_write_probabilities(writer, "parts", "probability", suspect->parts);
        json_write_reasons(writer, suspect->reasons);
        json_end_object(writer);
    }
    json_end_array(writer);
}

static void write_symptoms(JsonWriter *writer, const GArray *symptoms) {
    json_begin_array(writer, "symptoms");
    for (guint i = 0; i < symptoms->len; i++) {
        const Symptom *symptom = &g_array_index(symptoms, Symptom, i);
        json_begin_object(writer, NULL);
        g_autofree char *title =
            series_title(symptom->series, symptom->component, symptom->replica, symptom->message);
        json_write_string(writer, "series", symptom->series);
        json_write_string(writer, "title", title);
        json_write_string(writer, "phrase", symptom->phrase);
        json_write_string(writer, "component", symptom->component);
        json_write_string(writer, "replica", symptom->replica);
        json_write_string(writer, "role", role_name(symptom->role));
        json_write_unit(writer, symptom->unit);
        json_write_float(writer, "baseline", (float)symptom->baseline);
        json_write_float(writer, "incident", (float)symptom->incident);
        json_write_float(writer, "score", (float)symptom->score);
        json_write_string(writer, "message", symptom->message);
        json_write_string(writer, "example", symptom->example);
        g_autofree char *first = symptom->first_seen ? instant_format(symptom->first_seen) : NULL;
        json_write_string(writer, "first_seen", first);
        json_write_string(writer, "query", symptom->query);
        json_write_bool(writer, "attributed", symptom->attributed);
        json_write_string(writer, "learned_on", symptom->learned_on);
        json_end_object(writer);
    }
    json_end_array(writer);
}

static void write_changes(JsonWriter *writer, const GArray *changes) {
    json_begin_array(writer, "changes");
    for (guint i = 0; i < changes->len; i++) {
        const NotedChange *noted = &g_array_index(changes, NotedChange, i);
        json_begin_object(writer, NULL);
        json_write_change(writer, &noted->change);
        json_write_float(writer, "probability", (float)noted->probability);
        json_write_bool(writer, "blamed", noted->blamed);
        json_end_object(writer);
    }
    json_end_array(writer);
}

static void write_load(JsonWriter *writer, const Diagnosis *diagnosis) {
    json_begin_object(writer, "load");
    json_write_string(writer, "change", load_change_name(diagnosis->load));
    json_write_float(writer, "ratio", (float)diagnosis->load_ratio);
    json_write_float(writer, "probability", (float)diagnosis->workload_probability);
    json_end_object(writer);
}

void diagnosis_write_json_members(JsonWriter *writer, const Diagnosis *diagnosis,
                                  bool with_plot_data) {
    json_write_string(writer, "id", id_text(diagnosis->id).digits);
    json_write_string(writer, "instance", diagnosis->instance);
    json_write_range(writer, diagnosis->time);
    json_write_string(writer, "verdict", verdict_name(diagnosis->verdict));
    write_objective(writer, &diagnosis->objective);
    write_causes(writer, diagnosis->suspects);
    added_time_write_json(writer, diagnosis->added_time);
    affected_write_json(writer, diagnosis->affected);
    write_symptoms(writer, diagnosis->symptoms);
    write_changes(writer, diagnosis->changes);
    json_write_probabilities(writer, "problems", "probability", diagnosis->problems);
    json_write_probabilities(writer, "sensors", "confidence", diagnosis->confidences.sensors);
    write_load(writer, diagnosis);
    blind_spots_write_json(writer, diagnosis->blind_spots);
    reasoning_write_json(writer, diagnosis);
    seen_before_write_json(writer, diagnosis);

    json_begin_object(writer, "baseline");
    json_write_range(writer, diagnosis->baseline.span);
    json_write_integer(writer, "epochs", (int64_t)diagnosis->baseline.epoch_count);
    json_write_bool(writer, "chosen", diagnosis->baseline.chosen);
    json_write_integer(writer, "earlier_days", (int64_t)diagnosis->baseline.earlier_days);
    json_write_bool(writer, "weekly", diagnosis->baseline.weekly);
    json_end_object(writer);
    json_write_bool(writer, "trained", diagnosis->trained);
    json_write_bool(writer, "exact", diagnosis->exact);
    if (with_plot_data) {
        codec_write(writer, "exhibits", plot_data_describe, &diagnosis->plot_data);
    }
}

static char *document_of(const GPtrArray *diagnoses, const Notices *notices, bool with_plot_data) {
    JsonWriter *writer = json_writer_new();
    json_begin_object(writer, NULL);
    json_begin_array(writer, "incidents");
    for (guint i = 0; i < diagnoses->len; i++) {
        json_begin_object(writer, NULL);
        diagnosis_write_json_members(writer, diagnoses->pdata[i], with_plot_data);
        json_end_object(writer);
    }
    json_end_array(writer);
    unjudged_write_json(writer, notices);
    json_write_warnings(writer, notices);
    json_end_object(writer);
    return json_writer_finish(writer);
}

char *diagnoses_json(const GPtrArray *diagnoses, const Notices *notices) {
    return document_of(diagnoses, notices, false);
}

char *diagnoses_json_in_full(const GPtrArray *diagnoses, const Notices *notices) {
    return document_of(diagnoses, notices, true);
}
