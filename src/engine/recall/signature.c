#include "engine/recall/signature.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>

#include "base/array.h"

Signature *signature_new(size_t expected_entries) {
    return g_array_sized_new(false, true, sizeof(SignatureEntry), (guint)expected_entries);
}

int16_t deviation_of_score(double score) {
    if (isnan(score)) {
        return 0;
    }
    return (int16_t)lround(copysign(MIN(DEVIATION_UNIT * log1p(fabs(score)), INT16_MAX), score));
}

double score_of_deviation(int16_t deviation) {
    return copysign(expm1((double)abs(deviation) / DEVIATION_UNIT), deviation);
}

void signature_drop_repeats(Signature *signature) {
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    guint kept = 0;
    for (size_t i = 0; i < signature->len; i++) {
        SignatureEntry entry = *signature_entry(signature, i);
        if (g_hash_table_add(seen, GUINT_TO_POINTER(entry.series))) {
            g_array_index(signature, SignatureEntry, kept++) = entry;
        }
    }
    g_array_set_size(signature, kept);
}

static void epoch_signature_clear(void *epoch) {
    g_clear_pointer(&((EpochSignature *)epoch)->signature, g_array_unref);
}

GArray *epoch_signatures_new(void) {
    return array_new(sizeof(EpochSignature), epoch_signature_clear);
}
