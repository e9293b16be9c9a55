/* The serialised form is a line with the format's name, then a line per term:
 *
 *     family, six floats as the hexadecimal of their bits, the kin hash, a space, the name */
#include "engine/ensemble/model.h"

#include <inttypes.h>
#include <xxhash.h>

#include "base/error.h"

#define FORMAT_LINE "culprit-model 1\n"

enum { FLOAT_DIGITS = 8, HASH_DIGITS = 16, DENSITY_FLOATS = 3 };
static const char FAMILY_LETTERS[] = {[FAMILY_GAUSSIAN] = 'N', [FAMILY_GAMMA] = 'G'};

G_STATIC_ASSERT(sizeof(Density) == DENSITY_FLOATS * sizeof(uint32_t));
G_STATIC_ASSERT(sizeof FORMAT_LINE +
                    MODEL_MAX_TERMS * (2 + CLASS_COUNT * DENSITY_FLOATS * FLOAT_DIGITS +
                                       HASH_DIGITS + (size_t)SERIES_KEY_NAME_BYTES) <=
                MODEL_MAX_BYTES);

void model_add_term(Model *model, const SeriesKey *key, Family family,
                    const Density densities[CLASS_COUNT]) {
    g_assert(model->term_count < MODEL_MAX_TERMS);
    model->terms[model->term_count++] = (ModelTerm){
        *key, {densities[HEALTHY], densities[VIOLATING]}, log_ratio_new(family, densities)};
}

float model_log_odds(const Model *model, const float *values) {
    float odds = 0;
    for (size_t i = 0; i < model->term_count; i++) {
        odds += log_ratio_at(&model->terms[i].ratio, values[i]);
    }
    return odds;
}

char *model_serialise(const Model *model) {
    GString *text = g_string_new(FORMAT_LINE);
    for (const ModelTerm *term = model->terms; term < model->terms + model->term_count; term++) {
        uint32_t bits[CLASS_COUNT * DENSITY_FLOATS];
        memcpy(bits, term->densities, sizeof bits);
        g_string_append_c(text, FAMILY_LETTERS[term->ratio.family]);
        for (size_t i = 0; i < G_N_ELEMENTS(bits); i++) {
            g_string_append_printf(text, "%08" PRIx32, bits[i]);
        }
        g_string_append_printf(text, "%016" PRIx64 " %s\n", term->key.kin, term->key.name);
    }
    return g_string_free(text, false);
}

static bool read_hexadecimal(const char **cursor, size_t digits, uint64_t *number) {
    *number = 0;
    for (size_t i = 0; i < digits; i++, ++*cursor) {
        if (!g_ascii_isxdigit(**cursor)) {
            return false;
        }
        *number = *number << 4 | (uint64_t)g_ascii_xdigit_value(**cursor);
    }
    return true;
}

static bool density_is_valid(Family family, Density density) {
    bool spread = isfinite(density.mean) && isfinite(density.deviation) && density.deviation > 0;
    return spread && (family == FAMILY_GAUSSIAN ||
                      (density.mean > 0 && density.zero_share > 0 && density.zero_share < 1));
}

static bool read_term(const char **cursor, Model *model) {
    const char *letter = memchr(FAMILY_LETTERS, *(*cursor)++, sizeof FAMILY_LETTERS);
    if (!letter || model->term_count == MODEL_MAX_TERMS) {
        return false;
    }
    Family family = (Family)(letter - FAMILY_LETTERS);
    uint32_t bits[CLASS_COUNT * DENSITY_FLOATS];
    for (size_t i = 0; i < G_N_ELEMENTS(bits); i++) {
        uint64_t number = 0;
        if (!read_hexadecimal(cursor, FLOAT_DIGITS, &number)) {
            return false;
        }
        bits[i] = (uint32_t)number;
    }
    Density densities[CLASS_COUNT];
    memcpy(densities, bits, sizeof densities);
    SeriesKey key = {0};
    if (!read_hexadecimal(cursor, HASH_DIGITS, &key.kin) || *(*cursor)++ != ' ') {
        return false;
    }
    size_t length = strcspn(*cursor, "\n");
    if ((*cursor)[length] != '\n' || length >= sizeof key.name ||
        !g_utf8_validate_len(*cursor, length, NULL) ||
        !density_is_valid(family, densities[HEALTHY]) ||
        !density_is_valid(family, densities[VIOLATING])) {
        return false;
    }
    memcpy(key.name, *cursor, length);
    *cursor += length + 1;
    model_add_term(model, &key, family, densities);
    return true;
}

bool model_parse(const char *text, Model *model, GError **error) {
    *model = (Model){0};
    if (!g_str_has_prefix(text, FORMAT_LINE)) {
        return error_set(error, ERROR_INPUT,
                         "a model is not in a format that this culprit reads; a newer version "
                         "may have written it");
    }
    const char *cursor = text + strlen(FORMAT_LINE);
    do {
        if (!read_term(&cursor, model)) {
            return error_set(error, ERROR_INPUT,
                             "line %zu of a model is damaged; remove the model and learn it again",
                             model->term_count + 2);
        }
    } while (*cursor);
    return true;
}

uint64_t model_id(const Model *model) {
    g_autofree char *text = model_serialise(model);
    return XXH3_64bits(text, strlen(text));
}
