/* engine/logs/message_words.h: what the words of a message say about it. */
#pragma once

#include "base/slice.h"

/* "TypeError", "java.io.IOException". */
bool word_names_exception(Slice word);

/* "error", "refused", "IOException". */
bool word_tells_of_failure(Slice word);

/* Whether a message would say something else without it: a failure, a negation, a state, or a
 * verb such as "started". Such a word is never taken for a variable. */
bool word_carries_meaning(Slice word);

/* Whether a name usually follows it: "user", "host", "table". */
bool word_introduces_name(Slice word);

/* Whether its first character is of a script that puts no space around a number: Chinese, Japanese,
 * Korean, Thai and their like. */
bool text_starts_unspaced(Slice text);
