/* config/profile_file.h: profiles from YAML: those that are built in, and the user's. */
#pragma once

#include "engine/system/profile.h"

/* Those of profiles/. */
Profiles *profiles_built_in(void);

/* Adds to `profiles`, which after a failure may hold a part of the file. */
bool profiles_read_file(Profiles *profiles, const char *path, GError **error);
bool profiles_parse(Profiles *profiles, const char *name, const char *text, size_t size,
                    GError **error);
