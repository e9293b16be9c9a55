/* support/interpreting.h: what the profiles make of made-up scrapes. */
#pragma once

#include "engine/system/observations.h"
#include "support/scrapes.h"

enum { MINUTES = 30, MIDWAY = 15 };

typedef void Scraper(Scrapes *scrapes, int minute);

/* `profile` is the text of a user's, and `objective` an SLO; each may be NULL. */
Observations *observe(Scraper *scrape, const char *profile, const char *objective);

/* A line for each series, with its value midway, and for each call, placement, event and blind
 * spot. The caller frees it. */
char *listing(Scraper *scrape, const char *profile, const char *objective);
