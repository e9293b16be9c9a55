/* engine/logs/secrets.h: hiding the tokens, passwords and e-mail addresses in a piece of log. */
#pragma once

#include "base/slice.h"

#define SECRET_MASK "***"
/* Takes a secret's place in text that will be read again, and is masked as the secret would be. */
#define SECRET_STAND_IN_START "__secret"
#define SECRET_STAND_IN(number) SECRET_STAND_IN_START number "__"

/* What is searched at once. More could exhaust the matcher's stack. */
enum { SECRETS_MOST_BYTES = 4096 };

/* A copy with `mask` in place of each secret, or NULL if there is none. The text need not be
 * UTF-8. The caller frees it. */
char *secrets_mask(Slice text, const char *mask);

/* Likewise, with what `write` appends to the copy for each secret. */
typedef void SecretWriter(GString *copy, Slice secret, void *data);
char *secrets_replace(Slice text, SecretWriter *write, void *data);

/* Whether the values of a field or a label of this name are secrets. */
bool secrets_is_key(Slice key);

/* In place, with SECRET_MASK; the text is first cut to SECRETS_MOST_BYTES. */
void secrets_hide(GString *text);
