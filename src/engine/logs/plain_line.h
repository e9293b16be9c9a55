/* engine/logs/plain_line.h: the header of a line of text: time, level and, in syslog, the program.
 */
#pragma once

#include "engine/logs/log_clock.h"

/* What the earlier lines of a log showed. Set the first two fields, and leave the rest zero. */
typedef struct {
    LogClock clock;
    bool is_inner;     /* the lines are the messages of other lines */
    size_t time_field; /* where the last time stood */
    bool is_syslog;
    bool assumed_microseconds; /* see access_line_read */
} PlainLayout;

typedef enum {
    PLAIN_BARE,    /* no header: the message is all of it */
    PLAIN_HEADED,  /* a time, if only a time of day, or a level */
    PLAIN_WRAPPED, /* by syslog or a container runtime: the message is another program's line */
    PLAIN_PARTIAL, /* likewise, and the next line has the rest of it */
} PlainKind;

/* Sets the fields of `record` that `text` has, and always the message. */
PlainKind plain_line_read(PlainLayout *layout, Slice text, LogRecord *record);
