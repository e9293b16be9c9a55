/* store/table_records.h: a table of evidence as JSON, for the store and between shards. */
#pragma once

#include "engine/sensors/evidence.h"
#include "store/codec.h"

/* Of an EvidenceRow, a Call and a Placement. */
Description evidence_row_describe;
Description call_describe;
Description placement_describe;

const char *signal_word(unsigned signal);

/* As the member "table", which is left out for NULL. Decoding makes the table. */
void evidence_table_describe(Codec *codec, EvidenceTable **table);
