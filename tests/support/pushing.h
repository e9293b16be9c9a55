/* support/pushing.h: the shop of support/story.h, by remote write to a daemon. */
#pragma once

#include "support/daemon.h"
#include "support/story.h"

/* The headers of remote write 1.0. */
extern const char *const WRITE_HEADERS[];

/* Pushes epochs of one plot, a request each, and fails the test unless all is taken. Each series
 * has its component in the label `part`. */
void story_push(const Daemon *daemon, const char *path, char plot, int first, int end);
