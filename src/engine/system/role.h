/* engine/system/role.h: a series' role, from naming conventions and plain words. */
#pragma once

#include "engine/system/meaning.h"
#include "engine/system/vocabulary.h"

/* Sets the role, part, symptom kind and direction. `senses` are those of the metric's name
 * without the component's, so that a service called "storage" is not taken for a disk. */
void role_guess(const SeriesInfo *info, Senses senses, Meaning *meaning);
