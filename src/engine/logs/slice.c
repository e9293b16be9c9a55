#include "engine/logs/slice.h"

/* Not inline: given a constant bound, GCC copies with an instruction that is slow to start. */
size_t slice_copy(Slice slice, char *to, size_t room) {
    size_t length = MIN(slice_length(slice), room);
    if (length > 0) {
        memcpy(to, slice.at, length);
    }
    return length;
}
