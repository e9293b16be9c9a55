#include "engine/ensemble/columns.h"

#include "base/id.h"
#include "base/names.h"
#include "engine/ensemble/hash_index.h"

enum { PARALLEL_COLUMNS = 4096 };

/* A column, under its name or under an earlier one. */
typedef struct {
    size_t column;
    SeriesInfo *former; /* or NULL */
} ColumnName;

struct Columns {
    InstanceData *feeds;
    size_t count;
    size_t own_count;
    bool *excluded;
    GArray *entries; /* ColumnName. These two are made when first needed */
    HashIndex *indexes[MATCH_COUNT];
};

const char *source_kind_name(SourceKind kind) {
    static const char *const names[SOURCE_COUNT] = {"system", "application", "logs"};
    return names[kind];
}

static size_t feed_size(const InstanceData *feed) {
    return frame_series_count(feed->observations->frame);
}

Columns *columns_new(const InstanceData *feeds, size_t feed_count) {
    Columns *columns = g_new(Columns, 1);
    *columns = (Columns){.feeds = g_memdup2(feeds, feed_count * sizeof *feeds),
                         .own_count = feed_size(feeds)};
    for (const InstanceData *feed = feeds; feed < feeds + feed_count; feed++) {
        columns->count += feed_size(feed);
    }
    columns->excluded = g_new0(bool, columns->count);
    size_t first = 0;
    for (const InstanceData *feed = feeds; feed < feeds + feed_count; first += feed_size(feed++)) {
        for (size_t i = 0; i < feed->excluded_count; i++) {
            columns->excluded[first + feed->excluded[i]] = true;
        }
    }
    return columns;
}

void columns_free(Columns *columns) {
    if (columns) {
        g_free(columns->feeds);
        g_free(columns->excluded);
        g_clear_pointer(&columns->entries, g_array_unref);
        hash_index_free(columns->indexes[MATCH_NAME]);
        hash_index_free(columns->indexes[MATCH_KIN]);
        g_free(columns);
    }
}

size_t columns_count(const Columns *columns) {
    return columns->count;
}

const bool *columns_excluded(const Columns *columns) {
    return columns->excluded;
}

/* Turns `*column` into a series of the feed that is returned. */
static const InstanceData *locate(const Columns *columns, size_t *column) {
    const InstanceData *feed = columns->feeds;
    while (*column >= feed_size(feed)) {
        *column -= feed_size(feed++);
    }
    return feed;
}

static const char *owner(const Columns *columns, const InstanceData *feed) {
    return feed == columns->feeds ? NULL : name_intern(feed->instance);
}

Source columns_source(const Columns *columns, size_t column) {
    const InstanceData *feed = locate(columns, &column);
    const Meaning *meaning = &feed->observations->meanings[column];
    Source source = {owner(columns, feed), meaning->component, SOURCE_APPLICATION};
    if (frame_series(feed->observations->frame, column)->kind == SERIES_MESSAGES) {
        source.kind = SOURCE_LOGS;
    } else if (meaning->role == ROLE_RESOURCE || meaning->role == ROLE_HOST) {
        source.kind = SOURCE_SYSTEM;
    }
    return source;
}

Family columns_family(const Columns *columns, size_t column) {
    return columns_source(columns, column).kind == SOURCE_LOGS ? FAMILY_GAMMA : FAMILY_GAUSSIAN;
}

SeriesKey columns_key(const Columns *columns, size_t column) {
    const InstanceData *feed = locate(columns, &column);
    return series_key(frame_series(feed->observations->frame, column),
                      feed->observations->meanings[column].component, feed->aliases,
                      owner(columns, feed));
}

char *columns_name(const Columns *columns, size_t column) {
    const InstanceData *feed = locate(columns, &column);
    const char *name = frame_series(feed->observations->frame, column)->name;
    return owner(columns, feed) ? g_strconcat(feed->instance, "/", name, NULL) : g_strdup(name);
}

const char *columns_message(const Columns *columns, size_t column) {
    const InstanceData *feed = locate(columns, &column);
    const Occurrences *messages = observations_messages(feed->observations, column);
    return messages ? messages->template->text : NULL;
}

static void entry_clear(void *data) {
    series_info_free(((ColumnName *)data)->former);
}

/* A model may know a log template by the id of one that has since been merged into it. */
static void formers_add(const Columns *columns, size_t column) {
    size_t series = column;
    const InstanceData *feed = locate(columns, &series);
    const Occurrences *messages = observations_messages(feed->observations, series);
    const GArray *merged = messages ? messages->template->aliases : NULL;
    for (size_t i = 0; merged && i < merged->len; i++) {
        g_autoptr(GString) name =
            g_string_new(frame_series(feed->observations->frame, series)->name);
        g_string_replace(name, id_text(messages->template->id).digits,
                         id_text(g_array_index(merged, uint64_t, i)).digits, 1);
        g_array_append_val(columns->entries, ((ColumnName){column, series_info_new(name->str)}));
    }
}

static void entries_list(Columns *columns) {
    columns->entries = g_array_sized_new(false, false, sizeof(ColumnName), (guint)columns->count);
    g_array_set_clear_func(columns->entries, entry_clear);
    for (size_t column = 0; column < columns->count; column++) {
        if (!columns->excluded[column]) {
            g_array_append_val(columns->entries, ((ColumnName){column, NULL}));
            formers_add(columns, column);
        }
    }
}

static HashIndex *index_new(const Columns *columns, KeyMatch match) {
    size_t count = columns->entries->len;
    uint64_t *hashes = g_new(uint64_t, count);
#pragma omp parallel for if (count > PARALLEL_COLUMNS)
    for (size_t i = 0; i < count; i++) {
        ColumnName entry = g_array_index(columns->entries, ColumnName, i);
        size_t series = entry.column;
        const InstanceData *feed = locate(columns, &series);
        const Observations *observations = feed->observations;
        hashes[i] = series_hash(
            entry.former ? entry.former : frame_series(observations->frame, series),
            observations->meanings[series].component, feed->aliases, owner(columns, feed), match);
    }
    return hash_index_new(hashes, count);
}

size_t columns_find(Columns *columns, const SeriesKey *key) {
    const Frame *own = columns->feeds->observations->frame;
    size_t found = 0;
    if (frame_find_series(own, key->name, &found) && !columns->excluded[found] &&
        !series_has_alias(frame_series(own, found), columns->feeds->aliases)) {
        return found;
    }
    if (!columns->entries) {
        entries_list(columns);
    }
    for (KeyMatch match = 0; match < MATCH_COUNT; match++) {
        if (!columns->indexes[match]) {
            columns->indexes[match] = index_new(columns, match);
        }
        if (hash_index_find(columns->indexes[match], series_key_hash(key, match), &found)) {
            return g_array_index(columns->entries, ColumnName, found).column;
        }
    }
    return NO_SERIES;
}

float columns_value(const Columns *columns, size_t column, size_t epoch) {
    const Frame *own = columns->feeds->observations->frame;
    if (column < columns->own_count) {
        return frame_get(own, column, epoch);
    }
    if (column == NO_SERIES) {
        return NAN;
    }
    const Frame *other = locate(columns, &column)->observations->frame;
    TimeMs latest = frame_epoch_start(own, epoch) + frame_step(own) - frame_step(other);
    size_t after = frame_epoch_from(other, latest + 1);
    bool fresh = after > 0 && latest - frame_epoch_start(other, after - 1) < frame_step(other);
    return fresh ? frame_get(other, column, after - 1) : NAN;
}
