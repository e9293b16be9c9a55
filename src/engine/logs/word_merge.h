/* engine/logs/word_merge.h: finds the variables that are plain words, and words that come and go.
 */
#pragma once

#include "engine/logs/shape.h"

/* One round, which leaves every merged shape with fewer words: repeat it until none merges. The
 * order of the shapes does not matter. Time O(shapes * words^2). */
ShapeMerge word_merge;
