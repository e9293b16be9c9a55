#include "engine/logs/shape.h"

#include <xxhash.h>

#include "engine/logs/mask.h"

/* It varies with its number: 900 KB, 1.2 MB. */
static bool is_unit(const char *text, Slice word) {
    static const char *const units[] = {"b",  "kb", "mb", "gb", "tb",  "kib", "mib", "gib",
                                        "ns", "us", "ms", "s",  "sec", "min", NULL};
    return slice_ends_with((Slice){text, word.at}, MASK " ") && slice_is_among(word, units);
}

/* `text` is the rest of `whole`. */
static bool take_word(const char *whole, Slice *text, MinerMethod method, Slice *word) {
    while (!slice_is_empty(*text)) {
        *word = (Slice){text->at, text->at};
        while (word->end < text->end &&
               (method == MINER_COSINE ? *word->end != ' ' : mask_is_word_byte(*word->end))) {
            word->end++;
        }
        text->at = word->end + (word->end < text->end);
        while (method == MINER_WORDS && g_ascii_ispunct(slice_last(*word))) {
            word->end--;
        }
        if (!slice_is_empty(*word) && !is_unit(whole, *word)) {
            return true;
        }
    }
    return false;
}

Shape *shape_new(const char *text, uint64_t family, MinerMethod method) {
    Slice word;
    size_t count = 0;
    for (Slice rest = slice_of(text); take_word(text, &rest, method, &word);) {
        count++;
    }
    Shape *shape = g_malloc(sizeof *shape + count * sizeof *shape->words);
    *shape = (Shape){.text = text, .family = family};
    for (Slice rest = slice_of(text); take_word(text, &rest, method, &word);) {
        shape->words[shape->count++] = (ShapeWord){word, XXH3_64bits(word.at, slice_length(word))};
    }
    return shape;
}

/* Ids are stored, and compared between machines: this mixing can never change. */
uint64_t shape_id_without(const Shape *shape, size_t first, size_t skipped) {
    uint64_t id = shape->family;
    for (size_t i = 0; i < shape->count; i++) {
        if (i < first || i >= first + skipped) {
            id = (id ^ shape->words[i].hash) * UINT64_C(0x9e3779b97f4a7c15);
            id ^= id >> 32;
        }
    }
    return id;
}

uint64_t shape_id(const Shape *shape) {
    return shape_id_without(shape, 0, 0);
}

Slice shape_gap(const Shape *shape, size_t index) {
    const char *start = index == 0 ? shape->text : shape->words[index - 1].text.end;
    return index < shape->count ? (Slice){start, shape->words[index].text.at} : slice_of(start);
}
