/* engine/sensors/message_pairs.h: log messages that fall short of those that they always come with.
 */
#pragma once

#include "engine/sensors/message_counts.h"

/* Per row, how far it fell short in the incident, in deviations; 0 for none. The caller frees it.
 */
double *message_shortfalls(const MessageCounts *counts);
