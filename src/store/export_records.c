#include "store/export_records.h"

#include "store/diagnosis_record.h"

static void count_describe(Codec *codec, const char *key, uint32_t *count) {
    *count = (uint32_t)codec_integer(codec, key, *count, 0, UINT32_MAX);
}

ModelRecord model_record_of(const char *instance, const EnsembleMember *member) {
    return (ModelRecord){instance, member->origin, *member->model, member->trust};
}

void model_record_describe(Codec *codec, void *record) {
    ModelRecord *kept = record;
    kept->instance = codec_name(codec, "instance", kept->instance);
    kept->origin = codec_name(codec, "learned_on", kept->origin);
    g_autofree char *text = model_serialise(&kept->model);
    codec_text(codec, "model", &text);
    codec_expect(codec, text && model_parse(text, &kept->model, NULL), "model",
                 "as culprit wrote it");
    count_describe(codec, "healthy_epochs", &kept->trust.epochs[HEALTHY]);
    count_describe(codec, "healthy_alarms", &kept->trust.alarms[HEALTHY]);
    count_describe(codec, "violating_epochs", &kept->trust.epochs[VIOLATING]);
    count_describe(codec, "violating_alarms", &kept->trust.alarms[VIOLATING]);
    codec_time(codec, "last_useful", &kept->trust.last_useful);
    codec_time(codec, "induced", &kept->trust.induced);
}

void template_row_describe(Codec *codec, void *record) {
    TemplateRow *row = record;
    codec_id(codec, "id", &row->id);
    codec_id(codec, "family", &row->known.family);
    row->known.level = codec_word(codec, "level", row->known.level, level_word, LEVEL_WORD_COUNT);
    codec_require(codec, "text");
    codec_text(codec, "text", &row->known.text);
}

void instance_change_describe(Codec *codec, void *record) {
    InstanceChange *kept = record;
    kept->instance = codec_name(codec, "instance", kept->instance);
    change_record_describe(codec, &kept->change);
}
