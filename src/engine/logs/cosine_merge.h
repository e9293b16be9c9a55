/* engine/logs/cosine_merge.h: Huang's sequential clustering of messages by positional cosine. */
#pragma once

#include "engine/logs/shape.h"

/* Each shape joins the most similar earlier one that began a cluster, if their cosine is above
 * 0.85, or else begins one. A cosine is the words that are equal and in the same place, over the
 * root of the product of the lengths. Time O(shapes * clusters). */
ShapeMerge cosine_merge;
