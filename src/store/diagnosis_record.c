/* The keys and words here are part of the store's format: add to them, and change none. */
#include "store/diagnosis_record.h"

#include "base/names.h"
#include "store/added_time_record.h"
#include "store/example_records.h"
#include "store/plot_records.h"
#include "store/table_records.h"

static const char *verdict_word(unsigned verdict) {
    return verdict_name(verdict);
}

static const char *role_word(unsigned role) {
    return role_name(role);
}

static const char *load_word(unsigned load) {
    return load_change_name(load);
}

static void reason_describe(Codec *codec, void *record) {
    Reason *reason = record;
    required_text(codec, "text", &reason->text);
    codec_number(codec, "weight", &reason->weight);
    codec_text(codec, "series", &reason->series);
}

static void suspect_describe(Codec *codec, void *record) {
    Suspect *suspect = record;
    required_text(codec, "component", &suspect->component);
    codec_text(codec, "replica", &suspect->replica);
    codec_number(codec, "probability", &suspect->probability);
    codec_expect(codec, suspect->probability >= 0 && suspect->probability <= 1, "probability",
                 "from 0 to 1");
    suspect->part = optional_name(codec, "part", suspect->part);
    probabilities_describe(codec, "parts", &suspect->parts);
    if (codec_has(codec, "reasons", suspect->reasons != NULL)) {
        suspect->reasons = suspect->reasons ? suspect->reasons : reasons_new();
        codec_list(codec, "reasons", reason_describe, suspect->reasons);
    }
}

void symptom_describe(Codec *codec, void *record) {
    Symptom *symptom = record;
    required_text(codec, "series", &symptom->series);
    if (codec_has(codec, "phrase", symptom->phrase != NULL)) {
        codec_text(codec, "phrase", &symptom->phrase);
    }
    required_text(codec, "component", &symptom->component);
    codec_text(codec, "replica", &symptom->replica);
    symptom->role = codec_word(codec, "role", symptom->role, role_word, ROLE_COUNT);
    codec_object(codec, "unit", unit_describe, &symptom->unit);
    codec_number(codec, "baseline", &symptom->baseline);
    codec_number(codec, "incident", &symptom->incident);
    codec_number(codec, "score", &symptom->score);
    codec_floats(codec, "trend", symptom->trend, SYMPTOM_TREND_POINTS);
    codec_text(codec, "message", &symptom->message);
    codec_text(codec, "example", &symptom->example);
    codec_expect(codec, symptom->message || !symptom->example, "message", "given with an example");
    if (codec_has(codec, "first_seen", symptom->first_seen != 0)) {
        codec_time(codec, "first_seen", &symptom->first_seen);
    }
    codec_text(codec, "query", &symptom->query);
    codec_bool(codec, "attributed", &symptom->attributed);
    codec_text(codec, "learned_on", &symptom->learned_on);
}

static void slice_label_describe(Codec *codec, void *record) {
    SliceLabel *label = record;
    required_text(codec, "key", &label->key);
    required_text(codec, "value", &label->value);
}

static const char *symptom_word(unsigned kind) {
    return symptom_kind_name(kind);
}

void affected_describe(Codec *codec, void *record) {
    Affected *slice = record;
    slice->labels = slice->labels ? slice->labels : slice_labels_new();
    codec_list(codec, "labels", slice_label_describe, slice->labels);
    codec_expect(codec, slice->labels->len > 0, "labels", "at least one");
    required_text(codec, "component", &slice->component);
    slice->kind = codec_word(codec, "symptom", slice->kind, symptom_word, SYMPTOM_KIND_COUNT);
    codec_number(codec, "requests", &slice->requests);
    codec_number(codec, "damage", &slice->damage);
    codec_object(codec, "unit", unit_describe, &slice->unit);
    codec_number(codec, "baseline", &slice->baseline);
    codec_number(codec, "incident", &slice->incident);
}

static void objective_describe(Codec *codec, void *record) {
    ObjectiveSummary *objective = record;
    codec_text(codec, "expression", &objective->text);
    if (objective->text) {
        codec_bool(codec, "broke", &objective->broke);
        codec_bool(codec, "learned", &objective->learned);
        required_text(codec, "subject", &objective->subject);
        required_text(codec, "bound", &objective->bound);
        codec_object(codec, "unit", unit_describe, &objective->unit);
        codec_number(codec, "baseline", &objective->baseline);
        codec_number(codec, "incident", &objective->incident);
    }
}

static void baseline_describe(Codec *codec, void *record) {
    BaselineSummary *baseline = record;
    range_describe(codec, &baseline->span);
    baseline->epoch_count =
        (size_t)codec_integer(codec, "epochs", (int64_t)baseline->epoch_count, 0, UINT32_MAX);
    codec_bool(codec, "chosen", &baseline->chosen);
    baseline->earlier_days = (size_t)codec_integer(codec, "earlier_days",
                                                   (int64_t)baseline->earlier_days, 0, UINT32_MAX);
    codec_bool(codec, "weekly", &baseline->weekly);
}

static const char *blind_word(unsigned kind) {
    return blind_kind_name(kind);
}

void blind_spot_describe(Codec *codec, void *record) {
    BlindSpot *spot = record;
    spot->kind = codec_word(codec, "kind", spot->kind, blind_word, BLIND_KIND_COUNT);
    codec_text(codec, "component", &spot->component);
    required_text(codec, "text", &spot->text);
    range_describe(codec, &spot->time);
}

static const char *change_word(unsigned kind) {
    return change_kind_name(kind);
}

void change_record_describe(Codec *codec, void *record) {
    Change *change = record;
    range_describe(codec, &change->time);
    change->component = optional_name(codec, "component", change->component);
    change->kind = codec_word(codec, "kind", change->kind, change_word, CHANGE_KIND_COUNT);
    required_text(codec, "text", &change->text);
}

static void noted_change_describe(Codec *codec, void *record) {
    NotedChange *noted = record;
    change_record_describe(codec, &noted->change);
    codec_number(codec, "probability", &noted->probability);
    codec_expect(codec, noted->probability >= 0 && noted->probability <= 1, "probability",
                 "from 0 to 1");
    codec_bool(codec, "blamed", &noted->blamed);
}

static void load_describe(Codec *codec, void *record) {
    Diagnosis *diagnosis = record;
    diagnosis->load = codec_word(codec, "change", diagnosis->load, load_word, LOAD_MIX + 1);
    codec_number(codec, "ratio", &diagnosis->load_ratio);
    codec_number(codec, "probability", &diagnosis->workload_probability);
}

void evidence_describe(Codec *codec, void *record) {
    Diagnosis *diagnosis = record;
    codec_id(codec, "id", &diagnosis->id);
    required_text(codec, "instance", &diagnosis->instance);
    range_describe(codec, &diagnosis->time);
    codec_expect(codec, !time_range_is_empty(diagnosis->time), "end", "later than the start");
    if (codec_has(codec, "marked", diagnosis->marked)) {
        codec_bool(codec, "marked", &diagnosis->marked);
    }
    codec_require(codec, "verdict");
    diagnosis->verdict =
        codec_word(codec, "verdict", diagnosis->verdict, verdict_word, VERDICT_COUNT);
    codec_object(codec, "slo", objective_describe, &diagnosis->objective);
    codec_object(codec, "baseline", baseline_describe, &diagnosis->baseline);
    codec_list(codec, "causes", suspect_describe, diagnosis->suspects);
    codec_expect(codec, diagnosis->suspects->len > 0 || diagnosis->verdict != VERDICT_FAULT,
                 "causes", "given for a fault");
    if (codec_has(codec, "affected", diagnosis->affected->len > 0)) {
        codec_list(codec, "affected", affected_describe, diagnosis->affected);
    }
    codec_list(codec, "symptoms", symptom_describe, diagnosis->symptoms);
    codec_list(codec, "changes", noted_change_describe, diagnosis->changes);
    probabilities_describe(codec, "problems", &diagnosis->problems);
    confidences_describe(codec, &diagnosis->confidences);
    evidence_table_describe(codec, &diagnosis->table);
    codec_list(codec, "not_seen", blind_spot_describe, diagnosis->blind_spots);
    added_time_describe_if_any(codec, &diagnosis->added_time);
    codec_object(codec, "exhibits", plot_data_describe, &diagnosis->plot_data);
    codec_object(codec, "load", load_describe, diagnosis);
    codec_bool(codec, "exact", &diagnosis->exact);
    codec_bool(codec, "trained", &diagnosis->trained);
}

static void annotation_describe(Codec *codec, void *record) {
    Annotation *annotation = record;
    codec_text(codec, "label", &annotation->label);
    codec_text(codec, "component", &annotation->component);
    codec_text(codec, "note", &annotation->note);
    codec_text(codec, "part", &annotation->part);
}

static void entry_describe(Codec *codec, void *record) {
    SignatureEntry *entry = record;
    entry->series = name_id(codec_name(codec, "series", name_text(entry->series)));
    entry->deviation =
        (int16_t)codec_integer(codec, "deviation", entry->deviation, -INT16_MAX, INT16_MAX);
    entry->attribution = (int8_t)codec_integer(codec, "attribution", entry->attribution, -1, 1);
    codec_bool(codec, "telling", &entry->telling);
}

static void signature_describe(Codec *codec, Signature *signature) {
    codec_list(codec, "signature", entry_describe, signature);
    codec_expect(codec, signature->len <= SIGNATURE_MOST_ENTRIES, "signature",
                 "no longer than those that culprit writes");
    signature_drop_repeats(signature);
}

static void epoch_describe(Codec *codec, void *record) {
    EpochSignature *epoch = record;
    epoch->signature = epoch->signature ? epoch->signature : signature_new(0);
    codec_require(codec, "start");
    codec_time(codec, "start", &epoch->start);
    signature_describe(codec, epoch->signature);
}

void incident_describe(Codec *codec, void *record) {
    Diagnosis *diagnosis = record;
    evidence_describe(codec, diagnosis);
    codec_object(codec, "annotation", annotation_describe, &diagnosis->annotation);
    signature_describe(codec, diagnosis->signature);
    codec_list(codec, "epoch_signatures", epoch_describe, diagnosis->epochs);
}
