#include "engine/logs/span.h"

/* Not inline: given a constant bound, GCC copies with an instruction that is slow to start. */
size_t span_copy(Span span, char *to, size_t room) {
    size_t length = MIN(span_length(span), room);
    if (length > 0) {
        memcpy(to, span.at, length);
    }
    return length;
}
