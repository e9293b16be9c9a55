/* engine/logs/trace_id.h: the trace that a record was written in. */
#pragma once

#include "engine/logs/record.h"

enum { TRACE_ID_DIGITS = 32 };

/* From its field, or else from its text: 16 or 32 hexadecimal digits, in lower case. Empty if it
 * has none, or one that is all zeros. */
void trace_id_find(const LogRecord *record, char id[TRACE_ID_DIGITS + 1]);
