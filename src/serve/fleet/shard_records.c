/* The keys and words here are part of the protocol: add to them, and change none. */
#include "serve/fleet/shard_records.h"

#include <math.h>

#include "base/names.h"
#include "store/diagnosis_record.h"
#include "store/example_records.h"
#include "store/export_records.h"
#include "store/table_records.h"

static const char *symptom_word(unsigned kind) {
    return symptom_kind_name(kind);
}

static const char *part_word(unsigned part) {
    return part_name(part);
}

static const char *worse_word(unsigned worse) {
    return worse_name(worse);
}

static const char *kind_word(unsigned kind) {
    return series_kind_name(kind);
}

static void number_require(Codec *codec, const char *key, double *number, double least) {
    codec_number(codec, key, number);
    codec_expect(codec, isfinite(*number) && *number >= least, key, "a number in its range");
}

void question_describe(Codec *codec, void *record) {
    ShardQuestion *question = record;
    range_describe(codec, &question->time);
    codec_text(codec, "slo", &question->objective);
    codec_list(codec, "incident", stretch_describe, question->incident);
    codec_list(codec, "baseline", stretch_describe, question->recent);
    codec_list(codec, "earlier_days", stretch_describe, question->earlier);
    codec_list(codec, "lead_in", stretch_describe, question->lead_in);
    codec_bool(codec, "load_measured", &question->load.measured);
    codec_number(codec, "load_score", &question->load.score);
    codec_number(codec, "load_ratio", &question->load.ratio);
    codec_number(codec, "recent_load_ratio", &question->load.recent_ratio);
}

static void series_describe(Codec *codec, void *record) {
    SeriesFinding *found = record;
    Meaning *meaning = &found->meaning;
    symptom_describe(codec, &found->symptom);
    meaning->component = name_intern(found->symptom.component);
    meaning->replica = name_intern(found->symptom.replica);
    meaning->role = found->symptom.role;
    meaning->part = codec_word(codec, "part", meaning->part, part_word, PART_COUNT);
    meaning->symptom =
        codec_word(codec, "symptom", meaning->symptom, symptom_word, SYMPTOM_KIND_COUNT);
    meaning->worse = codec_word(codec, "worse", meaning->worse, worse_word, WORSE_LOWER + 1);
    found->kind = codec_word(codec, "kind", found->kind, kind_word, SERIES_MESSAGES + 1);
    codec_number(codec, "baseline_coverage", &found->baseline_coverage);
    codec_number(codec, "incident_coverage", &found->incident_coverage);
    found->attribution =
        (Attribution)codec_integer(codec, "attribution", found->attribution, -1, 1);
}

static void witness_describe(Codec *codec, void *record) {
    Evidence *evidence = record;
    codec_require(codec, "series");
    evidence->series =
        (size_t)codec_integer(codec, "series", (int64_t)evidence->series, 0, UINT32_MAX);
    evidence->signal = codec_word(codec, "signal", evidence->signal, signal_word, SIGNAL_COUNT);
    number_require(codec, "score", &evidence->score, -INFINITY);
    codec_number(codec, "baseline", &evidence->baseline);
    codec_number(codec, "incident", &evidence->incident);
}

static void learned_describe(Codec *codec, Ensemble *learned) {
    g_autoptr(GArray) records = g_array_new(false, true, sizeof(ModelRecord));
    size_t count = ensemble_size(learned);
    for (size_t i = 0; i < count; i++) {
        const EnsembleMember *member = ensemble_member(learned, i);
        ModelRecord record = model_record_of(member->origin, member);
        g_array_append_val(records, record);
    }
    codec_list(codec, "models", model_record_describe, records);
    for (size_t i = count; i < records->len; i++) {
        const ModelRecord *record = &g_array_index(records, ModelRecord, i);
        if (record->origin) {
            ensemble_add(learned, &record->model, record->origin, &record->trust);
        }
    }
}

static void findings_describe(Codec *codec, void *record) {
    ShardFindings *findings = record;
    codec_list(codec, "rows", evidence_row_describe, findings->table->rows);
    codec_list(codec, "series", series_describe, findings->series);
    codec_list(codec, "evidence", witness_describe, findings->evidence);
    for (guint i = 0; i < findings->evidence->len; i++) {
        codec_expect(codec,
                     g_array_index(findings->evidence, Evidence, i).series < findings->series->len,
                     "evidence", "of the series that are listed");
    }
    codec_list(codec, "calls", call_describe, findings->calls);
    codec_list(codec, "placements", placement_describe, findings->placements);
    codec_list(codec, "changes", change_record_describe, findings->changes);
    codec_list(codec, "not_seen", blind_spot_describe, findings->blind_spots);
    learned_describe(codec, findings->learned);
    if (codec_has(codec, "affected", findings->affected->len > 0)) {
        codec_list(codec, "affected", affected_describe, findings->affected);
    }
}

void shard_answer_clear(ShardAnswer *answer) {
    findings_free(answer->findings);
    g_free(answer->failure_text);
}

void shard_answer_describe(Codec *codec, void *record) {
    ShardAnswer *answer = record;
    answer->shard = codec_name(codec, "shard", answer->shard);
    if (codec_has(codec, "findings", answer->findings != NULL)) {
        answer->findings = answer->findings ? answer->findings : findings_new();
        codec_object(codec, "findings", findings_describe, answer->findings);
    } else {
        codec_text(codec, "excuse", &answer->failure_text);
    }
}

void notice_describe(Codec *codec, void *record) {
    Notice *notice = record;
    notice->shard = codec_name(codec, "shard", notice->shard);
    codec_require(codec, "end");
    codec_time(codec, "end", &notice->end);
}
