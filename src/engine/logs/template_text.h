/* engine/logs/template_text.h: from a record to the text of its template. */
#pragma once

#include <stdint.h>

#include "engine/logs/log_options.h"
#include "engine/logs/record.h"

/* Cheap. Records with the same key have the same text. */
uint64_t template_text_key(const LogRecord *record, const LogOptions *options);

/* Its message or its request, with variables masked; then, unless the message has said so, what was
 * thrown: "request failed: TypeError: <*> is not a function". The caller frees it. */
char *template_text_new(const LogRecord *record, const LogOptions *options);
