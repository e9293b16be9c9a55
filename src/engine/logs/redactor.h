/* engine/logs/redactor.h: taking the secrets out of text that will be read again.
 *
 * A secret becomes `__secret1__`, `__secret2__`: the same wherever it recurs, so that series and
 * keys stay apart and an SLO still selects its series. Readers mask those words as they would the
 * secrets. The caller frees every result. */
#pragma once

#include "base/slice.h"

/* Not thread-safe. */
typedef struct Redactor Redactor;

Redactor *redactor_new(void);
/* One that numbers `known`, which are strings, from 1 in order, and leaves their stand-ins be. */
Redactor *redactor_new_knowing(const GPtrArray *known);
void redactor_free(Redactor *redactor);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Redactor, redactor_free)

/* As secrets_is_key, and quick for a key that recurs. */
bool redactor_is_key(Redactor *redactor, Slice key);

/* What stands for `secret`. */
char *redact_whole(Redactor *redactor, Slice secret);

/* These two return NULL if there is no secret. */
char *redact_text(Redactor *redactor, Slice text);
char *redact_value(Redactor *redactor, Slice key, Slice value);

/* A copy of an SLO, a query or a pattern, with the values of its label matchers redacted. Its names
 * stay, though `job:token:rate5m` looks like a secret. A NULL redactor changes nothing. */
char *redact_matchers(Redactor *redactor, const char *text);

/* The same for an SLO, which all reports quote. Its secrets are numbered by their place in
 * `secrets`, which gains copies of those that are new. */
char *redact_objective(const char *text, GPtrArray *secrets);
