/* report/affected_report.h: who is affected, as a line of text and as JSON. */
#pragma once

#include "base/json_writer.h"
#include "report/page.h"

/* `affected` is of Affected. "only region=west: 25% of gateway's requests, 97% of the added
 * time"; NULL if it is empty. The caller frees it. */
char *affected_format(const GArray *affected);

void affected_write_text(Page *page, const GArray *affected);
void affected_write_json(JsonWriter *writer, const GArray *affected);
