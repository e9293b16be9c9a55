/* store/signatures.h: signatures as compact rows, for the modules of the store. */
#pragma once

#include "base/names.h"
#include "engine/diagnosis/diagnosis.h"
#include "store/sql.h"

/* An incident's signature and its epochs'. `incident` is a number in the table of incidents. */
void signatures_write(Store *store, int64_t incident, const Diagnosis *diagnosis);
void signatures_read(Store *store, int64_t incident, const GArray *names, Diagnosis *diagnosis);

/* Each series' NameId, indexed by its number in this store; 0 in a gap. The caller frees it. */
GArray *series_names_read(Store *store);

/* Removes the names that no signature has any more. It reads every signature. */
void series_prune(Store *store);

/* From a column that holds `entries`. Never NULL. The caller frees it. */
Signature *signature_read(const Query *query, int column, const GArray *names);
