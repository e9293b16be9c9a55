#include "engine/logs/shape.h"

#include <xxhash.h>

#include "engine/logs/mask.h"

/* It varies with its number: 900 KB, 1.2 MB. */
static bool is_unit(const char *text, Span word) {
    static const char *const units[] = {"b",  "kb", "mb", "gb", "tb",  "kib", "mib", "gib",
                                        "ns", "us", "ms", "s",  "sec", "min", NULL};
    return span_ends_with((Span){text, word.at}, MASK " ") && span_is_among(word, units);
}

/* `text` is the rest of `whole`. */
static bool take_word(const char *whole, Span *text, MinerMethod method, Span *word) {
    while (!span_is_empty(*text)) {
        *word = (Span){text->at, text->at};
        while (word->end < text->end &&
               (method == MINER_COSINE ? *word->end != ' ' : mask_is_word_byte(*word->end))) {
            word->end++;
        }
        text->at = word->end + (word->end < text->end);
        while (method == MINER_WORDS && g_ascii_ispunct(span_last(*word))) {
            word->end--;
        }
        if (!span_is_empty(*word) && !is_unit(whole, *word)) {
            return true;
        }
    }
    return false;
}

Shape *shape_new(const char *text, uint64_t family, MinerMethod method) {
    Span word;
    size_t count = 0;
    for (Span rest = span_of(text); take_word(text, &rest, method, &word);) {
        count++;
    }
    Shape *shape = g_malloc(sizeof *shape + count * sizeof *shape->words);
    *shape = (Shape){.text = text, .family = family};
    for (Span rest = span_of(text); take_word(text, &rest, method, &word);) {
        shape->words[shape->count++] = (ShapeWord){word, XXH3_64bits(word.at, span_length(word))};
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

Span shape_gap(const Shape *shape, size_t index) {
    const char *start = index == 0 ? shape->text : shape->words[index - 1].text.end;
    return index < shape->count ? (Span){start, shape->words[index].text.at} : span_of(start);
}
