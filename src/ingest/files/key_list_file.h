/* ingest/files/key_list_file.h: the keys that a cache was asked for, one per line. */
#pragma once

#include "base/input_stream.h"
#include "engine/sensors/miss_ratio_curve.h"

/* A key is its line, without the spaces around it. Empty lines are skipped; a trace with no other
 * is an error. */
bool key_list_file_read(InputStream *stream, MissRatioCurve *curve, GError **error);
