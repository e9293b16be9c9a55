/* config/network_section.h: "network:" in culprit.yaml. docs/beliefs.md has the syntax. */
#pragma once

#include "config/schema.h"
#include "engine/belief/expertise.h"

/* Sets `*expertise`, which the caller frees, also after a failure. */
bool network_section_read(const Entry *entry, Expertise **expertise, GError **error);
