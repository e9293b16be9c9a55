/* engine/logs/skeleton.h: the cheap first step from a message to its template, taken for every
 * record.
 *
 * Messages with one skeleton have one template, so all that follows can be cached. */
#pragma once

#include <stdint.h>

#include "base/slice.h"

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

/* Of that skeleton. */
uint64_t skeleton_hash(Slice message);

enum { LINE_SKELETON_BYTES = 768, SKELETON_PADDING = 128 };

/* That of a whole line, and where its variables were. */
typedef struct {
    char text[LINE_SKELETON_BYTES + 256];
    size_t length;
    size_t variables;
    uint16_t ends[LINE_SKELETON_BYTES + 64]; /* 0, and then the offset past each variable */
} LineSkeleton;

/* A line end and SKELETON_PADDING readable bytes follow `line`. False if it is too long. */
bool skeleton_of_line(Slice line, LineSkeleton *skeleton);

/* Huang's preparation: drops the fields, between spaces, that hold no letter. */
void skeleton_drop_numbers(Slice message, Skeleton *skeleton);
