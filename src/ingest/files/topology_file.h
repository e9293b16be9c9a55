/* ingest/files/topology_file.h: a call graph from a CSV file with the columns `caller` and
 * `callee`. */
#pragma once

#include <stdbool.h>

#include "engine/system/topology.h"

/* Adds the file's calls to `topology`. Other columns, and rows above the header, are ignored. A
 * row with only one of the two names a component that has no call. */
bool topology_file_read(const char *path, Topology *topology, GError **error);
