/* ingest/prometheus/quotient.h: making a quotient mean on a server what it does for files. */
#pragma once

#include <stdbool.h>

/* What to ask in place of `expression`; NULL if that is right as it is. The caller frees it.
 *
 * A share of failures has no value until the first failure, and gets zero for that time. If
 * `takes_rates`, a quotient of bare counters is one of their rates, not of all they ever counted.
 */
char *quotient_complete(const char *expression, bool takes_rates);
