/* engine/system/namesakes.h: workloads of one name in several namespaces, such as a copy for
 * staging. */
#pragma once

#include "engine/system/sightings.h"

typedef struct Namesakes Namesakes;

Namesakes *namesakes_find(const Frame *frame, const GArray *sightings, const Interpretation *how);
void namesakes_free(Namesakes *namesakes);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Namesakes, namesakes_free)

/* "staging/cart" for a copy; otherwise `component`. All are interned; `space` may be NULL. */
const char *namesakes_name(const Namesakes *namesakes, const char *component, const char *space);
