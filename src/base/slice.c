#include "base/slice.h"

/* Not inline: given a constant bound, GCC copies with an instruction that is slow to start. */
size_t slice_copy(Slice slice, char *to, size_t room) {
    size_t length = MIN(slice_length(slice), room);
    if (length > 0) {
        memcpy(to, slice.at, length);
    }
    return length;
}

/* memmem first builds a table, which takes longer than this does for a line. */
bool slice_contains(Slice slice, Slice part) {
    size_t length = slice_length(part);
    for (; slice.at = slice_find(slice, *part.at), slice_length(slice) >= length; slice.at++) {
        if (length == 1 || (slice.at[1] == part.at[1] && memcmp(slice.at, part.at, length) == 0)) {
            return true;
        }
    }
    return false;
}
