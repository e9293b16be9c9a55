/* base/notices.h: what a module has to tell the user without failing. Nothing here prints. */
#pragma once

#include <glib.h>
#include <stdint.h>

/* Safe to use from several threads, but only one thread's warnings come in a fixed order.
 * Every function accepts NULL, and then does nothing. */
typedef struct Notices Notices;

/* `total` is 0 when it is not known. Never called from two threads at once. */
typedef void ProgressFunction(const char *task, uint64_t done, uint64_t total, void *data);

/* `progress` may be NULL. */
Notices *notices_new(ProgressFunction *progress, void *data);
void notices_free(Notices *notices);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Notices, notices_free)

/* A warning that was already given is dropped. */
void notices_warn(Notices *notices, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Notes which format an input was read as. */
void notices_format(Notices *notices, const char *input, const char *format);
void notices_progress(Notices *notices, const char *task, uint64_t done, uint64_t total);

size_t notices_warning_count(const Notices *notices);
const char *notices_warning(const Notices *notices, size_t index);

typedef struct {
    const char *input;
    const char *format;
} InputFormat;

/* In the order in which they were noted; NULL past the last. */
const InputFormat *notices_input_format(const Notices *notices, size_t index);
