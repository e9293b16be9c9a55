/* ingest/files/tool_clock.h: the times of a tool's table, whose cells may leave the date, the year
 * or the zone to a note or to the header. */
#pragma once

#include "engine/series/table_format.h"
#include "ingest/files/time_column.h"

/* Not thread-safe. */
typedef struct ToolClock ToolClock;

/* Borrows all. */
ToolClock *tool_clock_new(const TableFormat *format, const char *input, const ReadOptions *options,
                          Notices *notices);
void tool_clock_free(ToolClock *clock);

/* Whether a named group of this name is for tool_clock_tell: time, date, zone or bias. */
bool tool_clock_takes(const char *group);
bool tool_clock_tell(ToolClock *clock, const char *group, const char *text, GError **error);

/* How far one table has got since the last date. Start with all zeros. */
typedef struct {
    unsigned date; /* how many had been told */
    unsigned days;
    TimeMs time_of_day_ms;
} ClockPlace;

/* `cell` is NULL for the time of the last note. Gives a mark, as time_column_read does. */
bool tool_clock_read(ToolClock *clock, const char *cell, ClockPlace *place, size_t line,
                     TimeMs *mark, GError **error);

/* NULL until a time has been read. */
TimeColumn *tool_clock_column(const ToolClock *clock);
