/* engine/logs/shape.h: a template's text as the sequence of its constant words. */
#pragma once

#include <stdint.h>

#include "base/slice.h"
#include "engine/logs/log_options.h"

typedef struct {
    Slice text;
    uint64_t hash;
} ShapeWord;

/* Borrows `text`. Variables, their units and punctuation are what lies between the words. */
typedef struct {
    const char *text;
    uint64_t family; /* shapes of different families never merge */
    size_t count;
    ShapeWord words[];
} Shape;

/* For MINER_COSINE a word is all between two spaces. The caller frees it with g_free. */
Shape *shape_new(const char *text, uint64_t family, MinerMethod method);

/* A hash of the family and of the words, but for `skipped` of them from `first` on. */
uint64_t shape_id_without(const Shape *shape, size_t first, size_t skipped);
uint64_t shape_id(const Shape *shape);

/* What lies before the word at `index`, or after the last word if that is the count. */
Slice shape_gap(const Shape *shape, size_t index);

/* Sets `merged[i]` to the text, newly allocated, of the template that `shapes[i]` belongs to, if
 * that is another. Shapes come in the order in which they first appeared. */
typedef void ShapeMerge(const Shape *const *shapes, size_t count, char **merged);
