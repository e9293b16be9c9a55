/* engine/logs/secrets.h: hiding the tokens, passwords and e-mail addresses in a piece of log. */
#pragma once

#include "engine/logs/slice.h"

#define SECRET_MASK "***"

/* Longer text could exhaust the matcher's stack. */
enum { SECRETS_MOST_BYTES = 4096 };

/* A copy with `mask` in place of each secret, or NULL if there is none. The text need not be
 * UTF-8. The caller frees it. */
char *secrets_mask(Slice text, const char *mask);

/* In place, with SECRET_MASK; the text is first cut to SECRETS_MOST_BYTES. */
void secrets_hide(GString *text);
