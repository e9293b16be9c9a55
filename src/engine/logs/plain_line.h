/* engine/logs/plain_line.h: the time and the level in a line of text that fits no format. */
#pragma once

#include "engine/logs/log_clock.h"

/* What the earlier lines of a log showed. Set the first two fields, and leave the rest zero. */
typedef struct {
    LogClock clock;
    bool is_inner;     /* the lines are the messages of other lines */
    size_t time_field; /* where the last time stood */
    Slice time_text;   /* and its text, while its line lasts */
} PlainLayout;

typedef struct {
    Slice line;
    TimeMs time; /* or NO_TIME */
    Slice time_text;
    Slice rest; /* what follows the time */
    LogLevel level;
    Slice message;
    bool is_bare; /* it has no time, not even one of day, and no level but in its prose */
} PlainHeader;

/* Finds the time, and a level that follows it at once. That is as far as a format needs. */
PlainHeader plain_header_start(PlainLayout *layout, Slice text);

/* Finds the rest. */
void plain_header_finish(const PlainLayout *layout, PlainHeader *header);
