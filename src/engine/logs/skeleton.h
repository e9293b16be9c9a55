/* engine/logs/skeleton.h: the cheap first step from a message to its template, taken for every
 * record.
 *
 * Messages with one skeleton have one template, so all that follows can be cached. */
#pragma once

#include "engine/logs/slice.h"

/* A skeleton is cut to this length: the start of a message is what tells its kind. */
enum { SKELETON_BYTES = 384 };

typedef struct {
    char text[SKELETON_BYTES + 256]; /* the rest is room to copy whole vectors; no NUL */
    size_t length;
} Skeleton;

/* Letters, digits and the punctuation inside names, paths and addresses. */
static inline bool skeleton_is_token_byte(char c) {
    return g_ascii_isalnum(c) || c == '-' || c == '.' || c == '/' || c == '_';
}

/* Turns each token that holds a digit into "0". */
void skeleton_mask_digits(Slice message, Skeleton *skeleton);

/* Huang's preparation: drops the fields, between spaces, that hold no letter. */
void skeleton_drop_numbers(Slice message, Skeleton *skeleton);
