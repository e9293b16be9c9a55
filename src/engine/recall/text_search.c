#include "engine/recall/text_search.h"

#include "base/id.h"
#include "base/time_text.h"

/* Shorter words, such as "db", would match one id in 256. */
enum { LEAST_ID_DIGITS = 4 };

struct TextSearch {
    char **words;
    GTimeZone *zone;
};

static char *text_fold(const char *text) {
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_autofree char *folded = g_utf8_casefold(valid, -1);
    return g_utf8_normalize(folded, -1, G_NORMALIZE_ALL_COMPOSE);
}

TextSearch *text_search_new(const char *text, GTimeZone *zone) {
    g_autofree char *folded = text_fold(text);
    TextSearch *search = g_new(TextSearch, 1);
    *search = (TextSearch){g_strsplit_set(folded, " \t\r\n,/\"", -1), zone};
    return search;
}

void text_search_free(TextSearch *search) {
    if (search) {
        g_strfreev(search->words);
        g_free(search);
    }
}

/* Only a word with a dash or a colon is a time: "2" would match every one. */
static bool is_its_time(const TextSearch *search, const PastIncident *incident, const char *word) {
    if (!g_ascii_isdigit(*word) || !strpbrk(word, "-:")) {
        return false;
    }
    g_autofree char *start = instant_format_in(incident->time.start, search->zone, "%Ft%T");
    g_autofree char *in_utc = instant_format_in(incident->time.start, NULL, "%Ft%Tz");
    g_autofree char *last_day = instant_format_in(incident->time.end - 1, search->zone, "%F");
    return strstr(start, word) || strstr(last_day, word) || g_str_equal(in_utc, word);
}

bool text_search_matches(const TextSearch *search, const PastIncident *incident, const char *label,
                         const char *fix) {
    const Annotation *own = &incident->annotation;
    const char *fields[] = {label,
                            fix,
                            own->component,
                            own->part,
                            own->also,
                            own->note,
                            incident->suspect,
                            incident->keywords,
                            incident->objective,
                            incident->instance,
                            incident->suspect ? NULL : incident->verdict};
    g_autoptr(GString) all = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++) {
        g_string_append_c(g_string_append(all, fields[i] ? fields[i] : ""), '\n');
    }
    g_autofree char *folded = text_fold(all->str);
    for (char **word = search->words; *word; word++) {
        bool is_its_id = strlen(*word) >= LEAST_ID_DIGITS &&
                         g_str_has_prefix(id_text(incident->id).digits, *word);
        if (!strstr(folded, *word) && !is_its_id && !is_its_time(search, incident, *word)) {
            return false;
        }
    }
    return true;
}
