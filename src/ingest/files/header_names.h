/* ingest/files/header_names.h: one name per column, from a header that does not plainly give that.
 */
#pragma once

#include "ingest/files/csv_row.h"

/* The names in `rows[index]`, a header over `data`, which may be NULL.
 *
 * Labels that were split at an unquoted comma are joined again. Names that are missing or repeat
 * are completed from the rows above, where one cell stands over several columns: "web" over "cpu"
 * gives "web cpu". The caller frees the result with g_free. */
CsvRow *header_names_repair(const CsvRow *const *rows, size_t index, const CsvRow *data);
