/* A message is "problem; remedy, or remedy". What stands in quotes is the user's own text. */
#include "serve/api/client_error.h"

#include <glib.h>
#include <stdbool.h>

#define OUTSIDE_QUOTES "\"[^\"]*\"(*SKIP)(*FAIL)|"

static char *remedies_without_flags(const char *text) {
    g_auto(GStrv) remedies = g_regex_split_simple(OUTSIDE_QUOTES ", or ", text, G_REGEX_RAW, 0);
    GString *kept = g_string_new(NULL);
    for (char **remedy = remedies; *remedy; remedy++) {
        if (!g_regex_match_simple(OUTSIDE_QUOTES "(^| )--[a-z]|`culprit ", *remedy, G_REGEX_RAW,
                                  0)) {
            g_string_append_printf(kept, "%s%s", kept->len ? ", or " : "", *remedy);
        }
    }
    return g_string_free(kept, false);
}

char *client_error(const char *message, const char *store_path) {
    if (!message) {
        return NULL;
    }
    g_autoptr(GString) text = g_string_new(message);
    g_autofree char *place = g_strconcat(store_path, ": ", NULL);
    g_string_replace(text, place, "", 0);
    g_auto(GStrv) clauses = g_regex_split_simple(OUTSIDE_QUOTES "; ", text->str, G_REGEX_RAW, 0);
    GString *shown = g_string_new(clauses[0]);
    for (size_t i = 1; clauses[0] && clauses[i]; i++) {
        g_autofree char *remedies = remedies_without_flags(clauses[i]);
        g_string_append_printf(shown, "%s%s", *remedies ? "; " : "", remedies);
    }
    return g_string_free(shown, false);
}
