/* serve/watch/tutor.h: feeds a sliding window's epochs to a learner, each once.
 *
 * An epoch violates if any SLO is broken in it. */
#pragma once

#include "serve/watch/outlook.h"

/* Not thread-safe. */
typedef struct Tutor Tutor;

Tutor *tutor_new(void);
void tutor_free(Tutor *tutor);

/* Steps through the outlook's epochs that start at `from` or later. It only reads `store`. */
bool tutor_teach(Tutor *tutor, const Outlook *outlook, TimeMs from, Store *store, GError **error);

/* Only then can it be taught from a glance. */
bool tutor_has_begun(const Tutor *tutor);

/* See learner_backlog. */
size_t tutor_backlog(const Tutor *tutor);

/* Adds what was learned since the last call to the store, in the caller's transaction. If that
 * fails, start a new tutor. */
void tutor_save(Tutor *tutor, const char *instance, Store *store);
