/* message -> skeleton -> cache. Only a miss goes on: -> masked text -> id -> template. */
#include "engine/logs/miner.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "engine/logs/cosine_merge.h"
#include "engine/logs/exception.h"
#include "engine/logs/mask.h"
#include "engine/logs/template_text.h"
#include "engine/logs/word_merge.h"

/* A miss costs as much as a hundred hits, so a key may lie in any of a few slots. */
enum { CACHE_SLOTS = 1 << 14, CACHE_WAYS = 4 };

typedef struct {
    uint64_t key;
    Occurrences *occurrences;
} CacheSlot;

struct Miner {
    const LogOptions *options;
    size_t capacity;
    size_t size;          /* Occurrences in all templates */
    GPtrArray *templates; /* owned; until the next sweep, merged ones too */
    GHashTable *by_id;    /* &id -> LogTemplate */
    GPtrArray *merged;    /* owned; NULL unless they are kept */
    CacheSlot *cache;
};

Miner *miner_new(const LogOptions *options, size_t capacity, bool keeps_merged) {
    Miner *miner = g_new(Miner, 1);
    *miner = (Miner){.options = options,
                     .capacity = capacity,
                     .templates = g_ptr_array_new_with_free_func((GDestroyNotify)template_free),
                     .by_id = g_hash_table_new(g_int64_hash, g_int64_equal),
                     .cache = g_new0(CacheSlot, CACHE_SLOTS)};
    if (keeps_merged) {
        miner->merged = g_ptr_array_new_with_free_func((GDestroyNotify)template_free);
    }
    return miner;
}

void miner_free(Miner *miner) {
    if (miner) {
        g_ptr_array_unref(miner->templates);
        g_hash_table_unref(miner->by_id);
        g_clear_pointer(&miner->merged, g_ptr_array_unref);
        g_free(miner->cache);
        g_free(miner);
    }
}

const GPtrArray *miner_templates(const Miner *miner) {
    return miner->templates;
}

static bool has_keyword(Slice message, const char *keyword) {
    size_t length = strlen(keyword);
    for (const char *at = message.at; (size_t)(message.end - at) >= length; at++) {
        if ((*at | ('a' ^ 'A')) == (*keyword | ('a' ^ 'A')) &&
            (at == message.at || !g_ascii_isalnum(at[-1])) &&
            g_ascii_strncasecmp(at, keyword, length) == 0 &&
            !g_ascii_isalnum(slice_peek((Slice){at, message.end}, length))) {
            return true;
        }
    }
    return false;
}

static uint64_t family_of(const Miner *miner, const LogRecord *record) {
    uint64_t family = (record->level + 1) * UINT64_C(0xc2b2ae3d27d4eb4f);
    for (const char *const *keyword = miner->options->keywords; keyword && *keyword; keyword++) {
        if (has_keyword(record->message, *keyword)) {
            family += XXH3_64bits(*keyword, strlen(*keyword));
        }
    }
    if (!slice_is_empty(record->exception.type)) {
        Slice type = exception_short_type(record->exception.type);
        family += slice_is_empty(type) ? 0 : XXH3_64bits(type.at, slice_length(type));
    }
    return family;
}

static size_t count_masks(const char *text) {
    size_t count = 0;
    for (; (text = strstr(text, MASK)); text++) {
        count++;
    }
    return count;
}

/* Of texts with the same words, the one kept does not depend on which came first. */
static bool is_more_general(const char *text, const char *other) {
    size_t masks = count_masks(text);
    size_t other_masks = count_masks(other);
    return masks != other_masks ? masks > other_masks : strcmp(text, other) < 0;
}

static LogTemplate *find_or_add(Miner *miner, const char *text, uint64_t family, LogLevel level) {
    g_autofree Shape *shape = shape_new(text, family, miner->options->miner);
    uint64_t id = shape_id(shape);
    LogTemplate *found = g_hash_table_lookup(miner->by_id, &id);
    if (!found) {
        found = template_new(id, family, text, level);
        g_ptr_array_add(miner->templates, found);
        g_hash_table_insert(miner->by_id, &found->id, found);
    } else if (is_more_general(text, found->text)) {
        g_free(found->text);
        found->text = g_strdup(text);
    }
    return template_final(found);
}

/* Drops the templates that were merged, and whatever points into them. */
static void sweep(Miner *miner) {
    size_t count = 0;
    g_autofree LogTemplate **all = (LogTemplate **)g_ptr_array_steal(miner->templates, &count);
    miner->size = 0;
    for (size_t i = 0; i < count; i++) {
        if (!all[i]->merged_into) {
            g_ptr_array_add(miner->templates, all[i]);
            miner->size += all[i]->occurrences->len;
            continue;
        }
        g_hash_table_remove(miner->by_id, &all[i]->id);
        if (miner->merged) {
            g_ptr_array_add(miner->merged, all[i]);
        } else {
            template_free(all[i]);
        }
    }
    memset(miner->cache, 0, CACHE_SLOTS * sizeof *miner->cache);
}

/* Returns whether any merged. */
static bool merge_once(Miner *miner) {
    size_t count = miner->templates->len;
    g_autoptr(GPtrArray) shapes = g_ptr_array_new_full((guint)count, g_free);
    for (size_t i = 0; i < count; i++) {
        const LogTemplate *entry = miner->templates->pdata[i];
        g_ptr_array_add(shapes, shape_new(entry->text, entry->family, miner->options->miner));
    }
    g_autofree char **merged = g_new0(char *, count);
    ShapeMerge *merge = miner->options->miner == MINER_COSINE ? cosine_merge : word_merge;
    merge((const Shape *const *)shapes->pdata, count, merged);
    bool any = false;
    for (size_t i = 0; i < count; i++) {
        g_autofree char *text = merged[i];
        LogTemplate *from = miner->templates->pdata[i];
        LogTemplate *to = text ? find_or_add(miner, text, from->family, from->level) : from;
        if (to != from) {
            template_add_aliases(to, from);
            template_absorb(to, from);
            any = true;
        }
    }
    sweep(miner);
    return any;
}

static void consolidate(Miner *miner) {
    while (merge_once(miner) && miner->options->miner == MINER_WORDS) {
    }
}

/* Errors give way last. */
static int compare_worth(const void *a, const void *b) {
    const LogTemplate *first = *(LogTemplate *const *)a;
    const LogTemplate *second = *(LogTemplate *const *)b;
    uint64_t worths[] = {2 * template_count(first) + (first->level == LEVEL_ERROR ? 3 : 0),
                         2 * template_count(second) + (second->level == LEVEL_ERROR ? 3 : 0)};
    return (worths[0] > worths[1]) - (worths[0] < worths[1]);
}

/* Frees half of the room, so that the cost is spread over as many new shapes. */
static void make_room(Miner *miner) {
    consolidate(miner);
    g_autoptr(GPtrArray) by_worth = g_ptr_array_new();
    g_ptr_array_extend(by_worth, miner->templates, NULL, NULL);
    g_ptr_array_sort(by_worth, compare_worth);
    for (guint i = 0; i < by_worth->len && miner->size > miner->capacity / 2; i++) {
        LogTemplate *rare = by_worth->pdata[i];
        if (!template_is_overflow(rare)) {
            miner->size -= rare->occurrences->len;
            template_absorb(find_or_add(miner, TEMPLATE_OVERFLOW_TEXT, rare->level, rare->level),
                            rare);
        }
    }
    sweep(miner);
}

static Occurrences *place_text(Miner *miner, const char *text, uint64_t family, LogLevel level,
                               const char *component) {
    if (miner->size >= miner->capacity) {
        make_room(miner);
    }
    Occurrences *occurrences =
        template_occurrences(find_or_add(miner, text, family, level), component);
    miner->size += occurrences->count == 0;
    return occurrences;
}

Occurrences *miner_place(Miner *miner, const LogRecord *record, const char *component) {
    uint64_t family = family_of(miner, record);
    uint64_t key = template_text_key(record, miner->options) ^ family ^
                   GPOINTER_TO_SIZE(component) * UINT64_C(0x9e3779b97f4a7c15);
    CacheSlot *set = &miner->cache[(key >> 32) % (CACHE_SLOTS / CACHE_WAYS) * CACHE_WAYS];
    for (size_t way = 0; way < CACHE_WAYS; way++) {
        if (set[way].key == key && set[way].occurrences) {
            return set[way].occurrences;
        }
    }
    g_autofree char *text = template_text_new(record, miner->options);
    Occurrences *occurrences = place_text(miner, text, family, record->level, component);
    memmove(set + 1, set, (CACHE_WAYS - 1) * sizeof *set);
    set[0] = (CacheSlot){key, occurrences};
    return occurrences;
}

void miner_absorb(Miner *miner, Miner *other) {
    for (guint i = 0; i < other->templates->len; i++) {
        LogTemplate *from = other->templates->pdata[i];
        LogTemplate *to = find_or_add(miner, from->text, from->family, from->level);
        template_add_aliases(to, from);
        template_absorb(to, from);
    }
    sweep(other);
    if (miner->merged) {
        g_ptr_array_extend_and_steal(miner->merged, g_steal_pointer(&other->merged));
    }
    sweep(miner);
    if (miner->size >= miner->capacity) {
        make_room(miner);
    }
}

Miner *miner_excerpt(const Miner *miner, TimeRange keep) {
    Miner *copy = miner_new(miner->options, miner->capacity, false);
    for (guint i = 0; i < miner->templates->len; i++) {
        LogTemplate *part = template_excerpt(miner->templates->pdata[i], keep);
        if (part->occurrences->len == 0) {
            template_free(part);
            continue;
        }
        g_ptr_array_add(copy->templates, part);
        g_hash_table_insert(copy->by_id, &part->id, part);
        copy->size += part->occurrences->len;
    }
    return copy;
}

void miner_finish(Miner *miner) {
    for (size_t i = 0; i < miner->options->known_count; i++) {
        const KnownTemplate *known = &miner->options->known[i];
        find_or_add(miner, known->text, known->family, known->level);
    }
    consolidate(miner);
}
