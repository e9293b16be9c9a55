#include "engine/recall/merges.h"

#include "base/id.h"
#include "base/names.h"
#include "engine/recall/signature_builder.h"

/* From a series' earlier name to its present one, by number. */
static GHashTable *renamings_find(const Observations *observations) {
    GHashTable *renamings = g_hash_table_new(NULL, NULL);
    for (size_t series = 0; series < frame_series_count(observations->frame); series++) {
        const Occurrences *messages = observations_messages(observations, series);
        const GArray *aliases = messages ? messages->template->aliases : NULL;
        for (size_t i = 0; aliases && i < aliases->len; i++) {
            NameId present = signature_name_of(observations, series, NULL);
            g_autoptr(GString) name = g_string_new(name_text(present));
            g_string_replace(name, id_text(messages->template->id).digits,
                             id_text(g_array_index(aliases, uint64_t, i)).digits, 1);
            NameId earlier = name_find(name->str);
            if (earlier) {
                g_hash_table_insert(renamings, GUINT_TO_POINTER(earlier),
                                    GUINT_TO_POINTER(present));
            }
        }
    }
    return renamings;
}

static void signature_rename(Signature *signature, GHashTable *renamings) {
    bool renamed = false;
    for (size_t i = 0; i < signature->len; i++) {
        SignatureEntry *entry = &g_array_index(signature, SignatureEntry, i);
        void *present = g_hash_table_lookup(renamings, GUINT_TO_POINTER(entry->series));
        if (present) {
            entry->series = GPOINTER_TO_UINT(present);
            renamed = true;
        }
    }
    if (renamed) {
        signature_drop_repeats(signature);
    }
}

void past_incidents_follow_merges(PastIncidents *past, const Observations *observations) {
    g_autoptr(GHashTable) renamings = renamings_find(observations);
    for (size_t i = 0; g_hash_table_size(renamings) > 0 && i < past->len; i++) {
        signature_rename(past_incident_at(past, i)->signature, renamings);
    }
}
