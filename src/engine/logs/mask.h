/* engine/logs/mask.h: from a skeleton to text in which all that looks variable is <*>. */
#pragma once

#include "base/slice.h"

#define MASK "<*>"

/* With `has_header`, drops what is left of the line's header, such as thread and logger. Masks
 * numbers, paths, host names, hexadecimal, dates, booleans and data in braces. The caller frees it.
 */
char *mask_variables(Slice skeleton, bool has_header);

/* `text` with one `part` of it masked. The caller frees it. */
char *mask_part(const char *text, Slice part);

/* Of the words of masked text: letters, digits, and the punctuation that can join them. */
bool mask_is_word_byte(char c);
