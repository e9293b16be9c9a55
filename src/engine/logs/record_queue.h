/* engine/logs/record_queue.h: lines into records. A record waits here for the lines that belong to
 * it, such as a stack trace, which may come among the lines of other containers. */
#pragma once

#include "engine/logs/parsed_line.h"

/* Not thread-safe. */
typedef struct RecordQueue RecordQueue;

/* Borrows each LogFormat. Records reach `sink` in the order of their first lines. With
 * `single_lines`, every line is a record. */
RecordQueue *record_queue_new(const GPtrArray *formats, bool single_lines, RecordSink *sink,
                              void *data);
void record_queue_free(RecordQueue *queue);

void record_queue_add(RecordQueue *queue, const ParsedLine *line);

/* The format of the last record from `source`; NULL if it had none. */
const LogFormat *record_queue_open_format(const RecordQueue *queue, uint64_t source);

/* Copies what it has borrowed, so that the lines may go. */
void record_queue_detach(RecordQueue *queue);

/* Passes on all that wait. Later lines that belong to one of them are dropped. */
void record_queue_flush(RecordQueue *queue);
