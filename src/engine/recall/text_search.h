/* engine/recall/text_search.h: finding past incidents by the words that people see of them. */
#pragma once

#include "engine/recall/past_incidents.h"

typedef struct TextSearch TextSearch;

/* Words are parted by spaces, commas and slashes, and match in any order and letter case. Dates
 * are in `zone`, which may be NULL for UTC and must outlive the search. */
TextSearch *text_search_new(const char *text, GTimeZone *zone);
void text_search_free(TextSearch *search);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TextSearch, text_search_free)

/* Whether each word starts the incident's id, or is within its start, its instance, SLO, verdict,
 * cause or annotation, or its problem's label or fix. Those two may be NULL. */
bool text_search_matches(const TextSearch *search, const PastIncident *incident, const char *label,
                         const char *fix);
