#include "store/example_records.h"

#include "store/common_records.h"
#include "store/table_records.h"

static void named_value_describe(Codec *codec, const char *measure, NamedProbability *named) {
    named->name = codec_name(codec, "name", named->name);
    codec_number(codec, measure, &named->value);
    codec_expect(codec, named->value >= 0 && named->value <= 1, measure, "from 0 to 1");
}

static void probability_describe(Codec *codec, void *record) {
    named_value_describe(codec, "probability", record);
}

static void confidence_describe(Codec *codec, void *record) {
    named_value_describe(codec, "confidence", record);
}

static void list_describe(Codec *codec, const char *key, Description *describe,
                          GArray **probabilities) {
    if (codec_has(codec, key, *probabilities && (*probabilities)->len > 0)) {
        *probabilities = *probabilities ? *probabilities : probabilities_new();
        codec_list(codec, key, describe, *probabilities);
    }
}

void probabilities_describe(Codec *codec, const char *key, GArray **probabilities) {
    list_describe(codec, key, probability_describe, probabilities);
}

void confidences_describe(Codec *codec, Confidences *confidences) {
    list_describe(codec, "sensors", confidence_describe, &confidences->sensors);
    list_describe(codec, "signals", confidence_describe, &confidences->signals);
}

static void origin_describe(Codec *codec, void *record) {
    Origin *origin = record;
    origin->component = codec_name(codec, "component", origin->component);
    origin->part = optional_name(codec, "part", origin->part);
}

static void truth_describe(Codec *codec, Truth *truth) {
    codec_bool(codec, "workload", &truth->workload);
    g_autoptr(GArray) origins = g_array_sized_new(false, true, sizeof(Origin), MOST_ORIGINS);
    g_array_append_vals(origins, truth->origins, (guint)truth->count);
    codec_list(codec, "origins", origin_describe, origins);
    codec_expect(codec, origins->len <= MOST_ORIGINS, "origins", "no more than culprit writes");
    truth->count = MIN(origins->len, MOST_ORIGINS);
    memcpy(truth->origins, origins->data, truth->count * sizeof(Origin));
}

void labelled_example_describe(Codec *codec, void *record) {
    LabelledExample *labelled_example = record;
    labelled_example->instance = codec_name(codec, "instance", labelled_example->instance);
    range_describe(codec, &labelled_example->window.time);
    codec_expect(codec, !time_range_is_empty(labelled_example->window.time), "end",
                 "later than the start");
    truth_describe(codec, &labelled_example->window.truth);
    confidences_describe(codec, &labelled_example->confidences);
    evidence_table_describe(codec, &labelled_example->table);
}
