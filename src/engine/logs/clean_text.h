/* engine/logs/clean_text.h: a line without what only a terminal or a word processor would see. */
#pragma once

#include "base/slice.h"

/* Whether it may have any: it has an escape, or a byte that is not ASCII. */
bool text_needs_cleaning(Slice text);

/* Without colour codes and byte-order marks, and with a plain space for each no-break one. Written
 * to `buffer`, which does not hold `text`. */
Slice text_clean(Slice text, GString *buffer);
