#include "engine/belief/weights.h"

#include "base/embedded.h"

extern const EmbeddedFile model_files[];

static const struct {
    const char *name;
    int sign;
    const char *phrase;
} TERMS[WEIGHT_COUNT] = {
#define TERM(id, name, sign, phrase) {name, sign, phrase},
#include "engine/belief/terms.def"
#undef TERM
};

const char *weight_name(WeightId id) {
    return TERMS[id].name;
}

const char *weight_phrase(WeightId id) {
    return TERMS[id].phrase;
}

int weight_sign(WeightId id) {
    return TERMS[id].sign;
}

Weights weights_shipped(void) {
    Weights weights = {0};
    for (WeightId id = 0; id < WEIGHT_COUNT; id++) {
        g_autofree char *key = g_strconcat("\n", TERMS[id].name, " ", NULL);
        const char *line = strstr(model_files[0].bytes, key);
        weights.of[id] = line ? g_ascii_strtod(line + strlen(key), NULL) : 0;
    }
    return weights;
}
