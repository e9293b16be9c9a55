/* Each different text is folded once. Samples are looked at only if two texts fold alike. */
#include "ingest/files/label_spellings.h"

#include "engine/series/label_secrets.h"

typedef struct Spelling Spelling;

/* The spellings of one word. */
typedef struct {
    const Spelling *commonest;
    const Spelling *other; /* any of the rest; or NULL */
    bool are_distinct;
} SpellingGroup;

struct Spelling {
    const char *text;
    size_t sample_count;
    SpellingGroup *word;
};

typedef struct {
    GStringChunk *texts;
    GHashTable *spellings; /* a label's key and its value -> Spelling */
    GHashTable *words;     /* the same, with the value folded -> SpellingGroup */
    GPtrArray *in_order;   /* Spelling */
    GString *key;
} Vocabulary;

static void vocabulary_clear(Vocabulary *vocabulary) {
    g_hash_table_unref(vocabulary->spellings);
    g_hash_table_unref(vocabulary->words);
    g_ptr_array_unref(vocabulary->in_order);
    g_string_chunk_free(vocabulary->texts);
    g_string_free(vocabulary->key, true);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Vocabulary, vocabulary_clear)

char *spelling_key(const char *text) {
    g_autofree char *normal =
        g_utf8_validate(text, -1, NULL) ? g_utf8_normalize(text, -1, G_NORMALIZE_NFKC) : NULL;
    if (!normal) {
        return g_strdup(text);
    }
    bool is_path = *normal == '/' || strstr(normal, " /") || strstr(normal, "://");
    GString *key = g_string_new(NULL);
    bool after_space = false;
    for (const char *at = normal; *at; at = g_utf8_next_char(at)) {
        gunichar c = g_utf8_get_char(at);
        if (g_unichar_isspace(c)) {
            after_space = key->len > 0;
        } else if (g_unichar_type(c) != G_UNICODE_FORMAT) {
            g_string_append(key, after_space ? " " : "");
            g_string_append_unichar(key, is_path ? c : g_unichar_tolower(c));
            after_space = false;
        }
    }
    g_string_truncate(key, key->len - (key->len > 1 && g_str_has_suffix(key->str, ".")));
    return g_string_free(key, false);
}

/* The parts of a name are its labels, and then its metric. */
static Label name_part(const SeriesInfo *info, size_t part) {
    return part < info->label_count ? info->labels[part] : (Label){"", info->metric};
}

static const char *key_of(Vocabulary *vocabulary, const char *key, const char *value) {
    return g_string_append(g_string_append_c(g_string_assign(vocabulary->key, key), '\x1f'), value)
        ->str;
}

static Spelling *spelling_of(Vocabulary *vocabulary, Label part) {
    const char *key = key_of(vocabulary, part.key, part.value);
    Spelling *spelling = g_hash_table_lookup(vocabulary->spellings, key);
    if (spelling) {
        return spelling;
    }
    spelling = g_new0(Spelling, 1);
    char *kept = g_string_chunk_insert(vocabulary->texts, key);
    spelling->text = kept + strlen(part.key) + 1;
    g_hash_table_insert(vocabulary->spellings, kept, spelling);
    g_ptr_array_add(vocabulary->in_order, spelling);
    g_autofree char *folded = spelling_key(part.value);
    key = key_of(vocabulary, part.key, folded);
    spelling->word = g_hash_table_lookup(vocabulary->words, key);
    if (!spelling->word) {
        spelling->word = g_new0(SpellingGroup, 1);
        spelling->word->commonest = spelling;
        g_hash_table_insert(vocabulary->words, g_string_chunk_insert(vocabulary->texts, key),
                            spelling->word);
    }
    return spelling;
}

static Track *filled_track(const GPtrArray *tracks, guint index) {
    Track *track = tracks->pdata[index];
    return track && track->samples ? track : NULL;
}

static void count_spellings(Vocabulary *vocabulary, const GPtrArray *tracks) {
    for (guint i = 0; i < tracks->len; i++) {
        const Track *track = filled_track(tracks, i);
        for (size_t part = 0; track && part <= track->info->label_count; part++) {
            spelling_of(vocabulary, name_part(track->info, part))->sample_count +=
                track->samples->len;
        }
    }
    for (guint i = 0; i < vocabulary->in_order->len; i++) {
        const Spelling *spelling = vocabulary->in_order->pdata[i];
        SpellingGroup *word = spelling->word;
        if (spelling->sample_count > word->commonest->sample_count) {
            *word = (SpellingGroup){spelling, word->commonest, false};
        } else if (spelling != word->commonest) {
            word->other = spelling;
        }
    }
}

/* NULL if no part of it is spelled in several ways. */
static char *usual_name(Vocabulary *vocabulary, const SeriesInfo *info) {
    g_autofree Label *parts = g_new(Label, info->label_count + 1);
    bool varies = false;
    for (size_t part = 0; part <= info->label_count; part++) {
        parts[part] = name_part(info, part);
        const SpellingGroup *word = spelling_of(vocabulary, parts[part])->word;
        if (word->other && !word->are_distinct) {
            parts[part].value = word->commonest->text;
            varies = true;
        }
    }
    return varies ? series_name_format(parts[info->label_count].value, parts, info->label_count)
                  : NULL;
}

static bool tracks_disagree(const Track *a, const Track *b) {
    g_autoptr(GArray) both = g_array_copy(a->samples);
    g_array_append_vals(both, b->samples->data, b->samples->len);
    return a->info->unit.scale != b->info->unit.scale ||
           samples_order(&(Samples){(Sample *)both->data, both->len}).count > 0;
}

static GHashTable *tracks_by_name_new(void) {
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

static void find_distinct(Vocabulary *vocabulary, const GPtrArray *tracks) {
    g_autoptr(GHashTable) latest = tracks_by_name_new();
    g_autoptr(GPtrArray) distinct = g_ptr_array_new();
    for (guint i = 0; i < tracks->len; i++) {
        Track *track = filled_track(tracks, i);
        char *name = track ? usual_name(vocabulary, track->info) : NULL;
        const Track *rival = name ? g_hash_table_lookup(latest, name) : NULL;
        bool disagree = rival && tracks_disagree(track, rival);
        for (size_t part = 0; disagree && part <= track->info->label_count; part++) {
            Label own = name_part(track->info, part);
            if (!g_str_equal(own.value, name_part(rival->info, part).value)) {
                g_ptr_array_add(distinct, spelling_of(vocabulary, own)->word);
            }
        }
        if (name) {
            g_hash_table_insert(latest, name, track);
        }
    }
    for (guint i = 0; i < distinct->len; i++) {
        ((SpellingGroup *)distinct->pdata[i])->are_distinct = true;
    }
}

static void join_tracks(Vocabulary *vocabulary, GPtrArray *tracks, Collection *collection) {
    g_autoptr(GHashTable) firsts = tracks_by_name_new();
    g_autoptr(GHashTable) joined = g_hash_table_new(NULL, NULL);
    /* The usual spelling's track stays, since rules and units go by the name. */
    for (guint i = 0; i < tracks->len; i++) {
        Track *track = filled_track(tracks, i);
        g_autofree char *name = track ? usual_name(vocabulary, track->info) : NULL;
        if (name && g_str_equal(name, track->info->name)) {
            g_hash_table_insert(firsts, g_steal_pointer(&name), track);
        }
    }
    for (guint i = 0; i < tracks->len; i++) {
        Track *track = filled_track(tracks, i);
        g_autofree char *name = track ? usual_name(vocabulary, track->info) : NULL;
        Track *first = name ? g_hash_table_lookup(firsts, name) : NULL;
        if (first && first != track) {
            g_array_append_vals(first->samples, track->samples->data, track->samples->len);
            g_hash_table_add(joined, g_steal_pointer(&tracks->pdata[i]));
        } else if (name && !first) {
            g_autoptr(SeriesInfo) old = track->info;
            track->info = series_info_renamed(old, name);
            g_hash_table_insert(firsts, g_steal_pointer(&name), track);
        }
    }
    collection_remove_tracks(collection, joined);
}

/* Of the first word of each kind. */
static void tell(const Vocabulary *vocabulary, const char *input, Notices *notices) {
    bool is_told[2] = {false, false};
    for (guint i = 0; i < vocabulary->in_order->len; i++) {
        const SpellingGroup *word = ((const Spelling *)vocabulary->in_order->pdata[i])->word;
        if (word->other && !is_told[word->are_distinct]) {
            is_told[word->are_distinct] = true;
            g_autofree char *usual = series_name_excerpt(word->commonest->text);
            g_autofree char *other = series_name_excerpt(word->other->text);
            notices_warn(notices, "%s: \"%s\" is spelled much like \"%s\", %s", input, other, usual,
                         word->are_distinct
                             ? "but they have different values at one time, and are kept apart"
                             : "and is read as that");
        }
    }
}

void label_spellings_unify(GPtrArray *tracks, bool rows_are_requests, Collection *collection,
                           const char *input, Notices *notices) {
    g_auto(Vocabulary) vocabulary = {g_string_chunk_new(4096),
                                     g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free),
                                     g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free),
                                     g_ptr_array_new(), g_string_new(NULL)};
    count_spellings(&vocabulary, tracks);
    if (g_hash_table_size(vocabulary.words) == vocabulary.in_order->len) {
        return;
    }
    if (!rows_are_requests) {
        find_distinct(&vocabulary, tracks);
    }
    join_tracks(&vocabulary, tracks, collection);
    tell(&vocabulary, input, notices);
}
