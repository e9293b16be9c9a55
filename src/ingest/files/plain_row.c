/* Separators are found 64 bytes at a time. Sixteen bytes of a cell are then read without a branch:
 * the digits are closed up over the mark, and summed in pairs, fours and eights by multiply-add.
 * The integer and the power of ten are exact, so one division rounds as strtod does. SSE2 is
 * enough, and every x86-64 has it. Other cells, and other processors, use base/number.h. */
#include "ingest/files/plain_row.h"

#include <math.h>
#include <stdint.h>

#include "base/number.h"
#include "ingest/files/cell.h"

enum { CHUNK_BYTES = 64, VECTOR_BYTES = 16, LONGEST_CELL = 64 };

#ifdef __SSE2__
#include <emmintrin.h>

static __m128i load(const void *bytes) {
    return _mm_loadu_si128(bytes);
}

static uint64_t find_bytes(const char *chunk, char wanted) {
    uint64_t found = 0;
    for (size_t i = 0; i < CHUNK_BYTES; i += VECTOR_BYTES) {
        __m128i equal = _mm_cmpeq_epi8(load(chunk + i), _mm_set1_epi8(wanted));
        found |= (uint64_t)(unsigned)_mm_movemask_epi8(equal) << i;
    }
    return found;
}

/* All ones in the last `count` bytes. */
static __m128i last_bytes(size_t count) {
    static const uint64_t window[] = {0, 0, UINT64_MAX, UINT64_MAX};
    return load((const char *)window + count);
}

typedef struct {
    uint64_t digits;
    size_t decimals; /* VECTOR_BYTES if there is no mark */
} Digits;

/* Reads the 16 bytes before `end`, of which the last `length` must be digits and one mark. */
static inline bool scan_vector(const char *end, size_t length, char mark, Digits *result) {
    __m128i inside = last_bytes(length);
    __m128i text = load(end - VECTOR_BYTES);
    unsigned marks = (unsigned)_mm_movemask_epi8(
        _mm_and_si128(inside, _mm_cmpeq_epi8(text, _mm_set1_epi8(mark))));
    result->decimals = (size_t)__builtin_clz(marks << VECTOR_BYTES | 1U << (VECTOR_BYTES - 1));
    __m128i digits = _mm_and_si128(inside, _mm_sub_epi8(text, _mm_set1_epi8('0')));
    __m128i fraction = last_bytes(result->decimals);
    digits = _mm_or_si128(_mm_and_si128(fraction, digits),
                          _mm_andnot_si128(fraction, _mm_slli_si128(digits, 1)));
    int others = _mm_movemask_epi8(_mm_adds_epu8(digits, _mm_set1_epi8(127 - 9)));
    __m128i pairs = _mm_srli_epi16(_mm_mullo_epi16(digits, _mm_set1_epi16(10 << 8 | 1)), 8);
    __m128i fours = _mm_madd_epi16(pairs, _mm_set1_epi32(1 << 16 | 100));
    __m128i eights = _mm_madd_epi16(_mm_packs_epi32(fours, fours), _mm_set1_epi32(1 << 16 | 10000));
    uint64_t halves;
    memcpy(&halves, &eights, sizeof halves);
    result->digits = (halves & UINT32_MAX) * 100000000 + (halves >> 32);
    return others == 0;
}

static inline bool scan_short(const char *end, size_t length, char mark, double *value) {
    static const double divisors[VECTOR_BYTES + 1] = {
        1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1};
    Digits cell;
    bool valid = scan_vector(end, length, mark, &cell);
    *value = (double)(int64_t)cell.digits / divisors[cell.decimals];
    return valid;
}

/* A double printed in full: two vectors, with a mark in one of them. */
static bool scan_long(const char *end, size_t length, char mark, double *value) {
    Digits low;
    Digits high;
    if (!scan_vector(end, VECTOR_BYTES, mark, &low) ||
        !scan_vector(end - VECTOR_BYTES, length - VECTOR_BYTES, mark, &high)) {
        return false;
    }
    bool marked_low = low.decimals < VECTOR_BYTES;
    bool marked_high = high.decimals < VECTOR_BYTES;
    uint64_t weight = marked_low ? UINT64_C(1000000000000000) : UINT64_C(10000000000000000);
    size_t decimals = marked_low ? low.decimals : VECTOR_BYTES + high.decimals;
    return marked_low != marked_high && high.digits < 1000 &&
           number_scale(high.digits * weight + low.digits, -(ptrdiff_t)decimals, value);
}

static inline bool scan_plain(const char *line, const char *start, const char *end, char mark,
                              double *value) {
    bool negative = *start == '-';
    size_t length = (size_t)(end - start) - negative;
    if (length - 1 >= 2 * VECTOR_BYTES || end - line < 2 * VECTOR_BYTES || end[-1] == mark) {
        return false;
    }
    bool valid = length <= VECTOR_BYTES ? scan_short(end, length, mark, value)
                                        : scan_long(end, length, mark, value);
    if (valid && negative) {
        *value = -*value;
    }
    return valid;
}
#else
static uint64_t find_bytes(const char *chunk, char wanted) {
    uint64_t found = 0;
    for (size_t i = 0; i < CHUNK_BYTES; i++) {
        found |= (uint64_t)(chunk[i] == wanted) << i;
    }
    return found;
}
#endif

static bool scan_any(const char *start, const char *end, char mark, double *value) {
    while (start < end && *start == ' ') {
        start++;
    }
    if (end - start >= 2 && *start == '"' && end[-1] == '"') {
        start++;
        end--;
    }
    size_t length = (size_t)(end - start);
    char pointed[LONGEST_CELL];
    if (mark != '.') {
        if (length > sizeof pointed || memchr(start, '.', length)) {
            return false;
        }
        for (size_t i = 0; i < length; i++) {
            pointed[i] = mark && start[i] == mark ? '.' : start[i];
        }
        start = pointed;
    }
    if (number_parse(start, length, value)) {
        return true;
    }
    *value = cell_missing_value(start, length);
    return cell_is_missing(start, length);
}

static inline bool scan_cell(const char *line, const char *start, const char *end, char mark,
                             double *value) {
#ifdef __SSE2__
    if (G_LIKELY(scan_plain(line, start, end, mark ? mark : '\n', value))) {
        return true;
    }
#else
    (void)line;
#endif
    return scan_any(start, end, mark, value);
}

/* The separator after the leading cells, or NULL. Quotes must enclose a whole cell. */
static const char *skip_leading(const PlainShape *shape, const char *at, const char *end) {
    for (size_t cell = 0; cell < shape->leading_count; cell++) {
        at += cell > 0;
        if (*at == '"') {
            at = memchr(at + 1, '"', (size_t)(end - at - 1));
            if (!at) {
                return NULL;
            }
            at++;
        } else {
            while (at < end && *at != shape->separator && *at != '"') {
                at++;
            }
        }
        if (at == end || *at != shape->separator) {
            return NULL;
        }
    }
    return at;
}

size_t plain_row_scan(const PlainShape *shape, InputBlock line, double *values) {
    const char *end = line.text + line.size - 1;
    end -= end > line.text && end[-1] == '\r';
    const char *leading_end = skip_leading(shape, line.text, end);
    if (!leading_end) {
        return 0;
    }
    char mark = shape->mark;
    const double *last = values + shape->value_count - 1;
    const char *start = leading_end + 1;
    for (const char *chunk = start; chunk < end && values < last; chunk += CHUNK_BYTES) {
        uint64_t found = find_bytes(chunk, shape->separator);
        found &= end - chunk < CHUNK_BYTES ? (UINT64_C(1) << (end - chunk)) - 1 : UINT64_MAX;
        for (; found && values < last; found &= found - 1) {
            const char *cell_end = chunk + __builtin_ctzll(found);
            if (!scan_cell(line.text, start, cell_end, mark, values++)) {
                return 0;
            }
            start = cell_end + 1;
        }
    }
    /* Empty cells after the last column mean nothing. */
    while (end > start && end[-1] == shape->separator) {
        end--;
    }
    bool whole = values == last && scan_cell(line.text, start, end, mark, values);
    return whole ? (size_t)(leading_end - line.text) : 0;
}
