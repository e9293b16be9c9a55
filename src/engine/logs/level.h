/* engine/logs/level.h: how grave a record is. */
#pragma once

#include "base/slice.h"

typedef enum {
    LEVEL_UNKNOWN,
    LEVEL_INFO, /* and all below it */
    LEVEL_WARNING,
    LEVEL_ERROR, /* and all above it */
} LogLevel;

/* "INFO", "warn", "Severe". */
LogLevel level_from_word(Slice word);

/* The initials of glog and logcat. */
LogLevel level_from_letter(char letter);

/* Syslog's severities, 0 to 7, and the 10 to 60 of bunyan and pino. */
LogLevel level_from_number(int number);

/* "info", "warning", "error"; NULL for LEVEL_UNKNOWN. */
const char *level_name(LogLevel level);
