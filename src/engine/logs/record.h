/* engine/logs/record.h: what one line of a log says. */
#pragma once

#include "base/time.h"
#include "engine/logs/level.h"

/* No usable time lies this early. */
#define NO_TIME ((TimeMs)0)

/* An HTTP request that was served. */
typedef struct {
    int status; /* 0 if the record tells of no request */
    Slice method;
    Slice path;
    double seconds; /* NaN if it is not logged */
} Request;

typedef struct {
    Slice line;  /* as it stands in the file, without colour codes */
    TimeMs time; /* or NO_TIME */
    LogLevel level;
    Slice component; /* empty unless the line names one */
    Slice message;   /* what is mined; empty for a line that is all request */
    Request request;
    bool continues; /* the line belongs to the record before it */
} LogRecord;
