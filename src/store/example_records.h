/* store/example_records.h: labelled examples and confidences, as the store and its exports
 * hold them. */
#pragma once

#include "engine/belief/labelled_example.h"
#include "store/codec.h"

/* These are left out while they are empty. Decoding may create `*chances`. */
void probabilities_describe(Codec *codec, const char *key, GArray **probabilities);
void confidences_describe(Codec *codec, Confidences *confidences);

/* Of a labelled window. Decoding, start with confidences_new. */
Description labelled_example_describe;
