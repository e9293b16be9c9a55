/* 64 bytes at a time become two masks, of token bytes and of digits. Adding the two carries a bit
 * past the end of each token that holds a digit, so the work is per variable and not per byte. */
#include "engine/logs/skeleton.h"

#define XXH_INLINE_ALL
#include <xxhash.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include "base/vector.h"

enum { WINDOW = 64, LANES = 16, MESSAGE_BYTES = 4096 };

typedef unsigned char Bytes __attribute__((vector_size(LANES)));
typedef signed char Flags __attribute__((vector_size(LANES)));

VECTOR_INLINE uint64_t flags_to_bits(Flags flags) {
#ifdef __SSE2__
    return (uint64_t)_mm_movemask_epi8((__m128i)flags);
#else
    uint64_t bits = 0;
    for (int lane = 0; lane < LANES; lane++) {
        bits |= (uint64_t)(flags[lane] & 1) << lane;
    }
    return bits;
#endif
}

VECTOR_INLINE void classify(const char *window, uint64_t *tokens, uint64_t *digits) {
    *tokens = *digits = 0;
    for (int offset = 0; offset < WINDOW; offset += LANES) {
        Bytes bytes;
        memcpy(&bytes, window + offset, LANES);
        /* '-', '.' and '/' come just before the digits. */
        Flags token = (bytes - '-' <= '9' - '-') | ((bytes | ('a' ^ 'A')) - 'a' <= 'z' - 'a') |
                      (bytes == '_');
        *tokens |= flags_to_bits(token) << offset;
        *digits |= flags_to_bits(bytes - '0' <= 9) << offset;
    }
}

typedef struct {
    char *text;
    uint16_t *ends; /* or NULL */
} Output;

VECTOR_INLINE void note_end(Output *output, size_t end) {
    if (output->ends) {
        *output->ends++ = (uint16_t)end;
    }
}

/* Takes the window up to its last whole token, and returns how many bytes that is. A token that
 * fills it is a variable. Reads a second window's bytes, to copy with. */
VECTOR_INLINE size_t mask_window(const char *text, size_t done, size_t length, Output *output) {
    const char *window = text + done;
    size_t available = length - done;
    uint64_t tokens;
    uint64_t digits;
    classify(window, &tokens, &digits);
    size_t taken = available;
    if (available < WINDOW) {
        tokens &= ~(UINT64_MAX << available);
    } else if (tokens == UINT64_MAX) {
        *output->text++ = '0';
        note_end(output, done + WINDOW);
        return WINDOW;
    } else {
        taken = WINDOW - (size_t)__builtin_clzll(~tokens);
    }
    char *out = output->text;
    size_t from = 0;
    for (uint64_t ends = (tokens + (digits & tokens)) & ~tokens; ends; ends &= ends - 1) {
        uint64_t gaps_before = ~tokens & ((ends & -ends) - 1);
        size_t start = WINDOW - 1 - (size_t)__builtin_clzll(gaps_before << 1 | 1);
        memcpy(out, window + from, WINDOW);
        out += start - from;
        *out++ = '0';
        from = (size_t)__builtin_ctzll(ends);
        note_end(output, done + from);
    }
    memcpy(out, window + from, WINDOW);
    output->text = out + taken - from;
    return taken;
}

VECTOR_CLONES void skeleton_mask_digits(Slice message, Skeleton *skeleton) {
    char padded[MESSAGE_BYTES + 2 * WINDOW];
    size_t length = slice_copy(message, padded, MESSAGE_BYTES);
    memset(padded + length, 0, WINDOW);
    Output output = {skeleton->text, NULL};
    for (size_t done = 0; done < length && output.text < skeleton->text + SKELETON_BYTES;) {
        done += mask_window(padded, done, length, &output);
    }
    skeleton->length = MIN((size_t)(output.text - skeleton->text), SKELETON_BYTES);
}

uint64_t skeleton_hash(Slice message) {
    Skeleton skeleton;
    skeleton_mask_digits(message, &skeleton);
    return XXH3_64bits(skeleton.text, skeleton.length);
}

VECTOR_CLONES bool skeleton_of_line(Slice line, LineSkeleton *skeleton) {
    size_t length = slice_length(line);
    if (length > MESSAGE_BYTES) {
        return false;
    }
    skeleton->ends[0] = 0;
    Output output = {skeleton->text, skeleton->ends + 1};
    size_t done = 0;
    while (done < length && output.text < skeleton->text + LINE_SKELETON_BYTES) {
        done += mask_window(line.at, done, length, &output);
    }
    skeleton->length = (size_t)(output.text - skeleton->text);
    skeleton->variables = (size_t)(output.ends - skeleton->ends) - 1;
    return done == length;
}

void skeleton_drop_numbers(Slice message, Skeleton *skeleton) {
    size_t length = 0;
    while (!slice_is_empty(message) && length < SKELETON_BYTES) {
        size_t start = length;
        bool lettered = false;
        for (; !slice_is_empty(message) && !g_ascii_isspace(*message.at); message.at++) {
            lettered |= g_ascii_isalpha(*message.at) || (*message.at & 0x80);
            skeleton->text[length] = *message.at;
            length += length < SKELETON_BYTES;
        }
        skeleton->text[length] = ' ';
        length = lettered ? length + 1 : start;
        slice_take_all(&message, G_ASCII_SPACE);
    }
    skeleton->length = length - (length > 0);
}
