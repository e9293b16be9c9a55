/* engine/logs/wording.h: what the English words of a message say about it. */
#pragma once

#include "engine/logs/slice.h"

/* "error", "refused", "IOException". */
bool word_tells_of_failure(Slice word);

/* Whether a message would say something else without it: a failure, a negation, a state, or a
 * verb such as "started". Such a word is never taken for a variable. */
bool word_carries_meaning(Slice word);

/* Whether a name usually follows it: "user", "host", "table". */
bool word_introduces_name(Slice word);
