/* engine/recall/merges.h: keeping past signatures valid as log templates are merged into broader
 * ones. */
#pragma once

#include "engine/recall/memory.h"
#include "engine/system/observations.h"

/* Where a past signature counts a template that `observations` have as part of another, it is made
 * to count that one. */
void memory_follow_merges(Memory *memory, const Observations *observations);
