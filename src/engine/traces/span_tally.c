#include "engine/traces/span_tally.h"

#include "base/array.h"

/* A cell with its sketches, as they mostly are. */
enum { CELL_BYTES = 512 };

struct SpanTally {
    GHashTable *rows; /* a set of SpanRow, by key */
    Epochs epochs;
    TimeRange *presence; /* per epoch */
    size_t bytes;
};

static guint key_hash(const void *data) {
    const SpanKey *key = data;
    TraceId words = {(uintptr_t)key->service + 31 * (uintptr_t)key->callee,
                     (uintptr_t)key->operation};
    return (guint)trace_id_hash(words);
}

static gboolean key_equal(const void *a, const void *b) {
    const SpanKey *x = a;
    const SpanKey *y = b;
    return x->service == y->service && x->operation == y->operation && x->callee == y->callee;
}

SpanTally *span_tally_new(void) {
    SpanTally *tally = g_new0(SpanTally, 1);
    tally->rows = g_hash_table_new_full(key_hash, key_equal, g_free, NULL);
    return tally;
}

static void cells_free(SpanCell **cells, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (cells[i]) {
            duration_sketch_clear(&cells[i]->latency);
            duration_sketch_clear(&cells[i]->exclusive);
            g_free(cells[i]);
        }
    }
    g_free(cells);
}

void span_tally_begin(SpanTally *tally, Epochs epochs, TimeMs remembered) {
    GHashTableIter each;
    g_hash_table_iter_init(&each, tally->rows);
    for (void *item = NULL; g_hash_table_iter_next(&each, &item, NULL);) {
        SpanRow *row = item;
        cells_free(row->cells, tally->epochs.count);
        if (row->last_seen < remembered) {
            g_hash_table_iter_remove(&each);
        } else {
            row->cells = g_new0(SpanCell *, epochs.count);
        }
    }
    g_free((TimeMs *)tally->epochs.starts);
    g_free(tally->presence);
    tally->epochs = epochs;
    tally->epochs.starts = g_memdup2(epochs.starts, epochs.count * sizeof *epochs.starts);
    tally->presence = g_new0(TimeRange, epochs.count);
    tally->bytes =
        g_hash_table_size(tally->rows) * (sizeof(SpanRow) + epochs.count * sizeof(void *));
}

void span_tally_free(SpanTally *tally) {
    if (tally) {
        span_tally_begin(tally, (Epochs){0}, INT64_MAX);
        g_hash_table_unref(tally->rows);
        g_free(tally);
    }
}

static bool epoch_holds(Epochs epochs, size_t epoch, TimeMs time) {
    TimeMs start = epochs.starts[epoch];
    bool is_followed =
        epoch + 1 < epochs.count && epochs.starts[epoch + 1] < start + 2 * epochs.step_ms;
    return start <= time &&
           time < (is_followed ? epochs.starts[epoch + 1] : start + epochs.step_ms);
}

size_t epochs_find(Epochs epochs, TimeMs time, size_t guess) {
    if (epochs.count == 0 || (guess < epochs.count && epoch_holds(epochs, guess, time))) {
        return MIN(guess, epochs.count);
    }
    size_t first = 0;
    for (size_t count = epochs.count; count > 1; count -= count / 2) {
        first += epochs.starts[first + count / 2] <= time ? count / 2 : 0;
    }
    return epoch_holds(epochs, first, time) ? first : epochs.count;
}

static SpanRow *row_of(SpanTally *tally, SpanKey key) {
    SpanRow *row = g_hash_table_lookup(tally->rows, &key);
    if (!row) {
        row = g_new(SpanRow, 1);
        *row = (SpanRow){key, g_new0(SpanCell *, tally->epochs.count), 0};
        g_hash_table_add(tally->rows, row);
        tally->bytes += sizeof *row + tally->epochs.count * sizeof(void *);
    }
    return row;
}

static SpanCell *cell_of(SpanTally *tally, SpanRow *row, size_t epoch) {
    if (!row->cells[epoch]) {
        row->cells[epoch] = g_new0(SpanCell, 1);
        row->last_seen = MAX(row->last_seen, tally->epochs.starts[epoch]);
        tally->bytes += CELL_BYTES;
    }
    return row->cells[epoch];
}

static void request_count(SpanTally *tally, const Hop *hop, size_t epoch) {
    SpanRow *row = row_of(tally, (SpanKey){hop->callee, hop->operation, NULL});
    SpanCell *cell = cell_of(tally, row, epoch);
    duration_sketch_add(&cell->latency, hop->served_seconds);
    duration_sketch_add(&cell->exclusive, hop->own_seconds);
    cell->failures += hop->served_failed;
    cell->exclusive_failures += hop->served_failed && !hop->failed_below;
}

/* `parent` may be NULL. */
static void call_count(SpanTally *tally, const Hop *hop, const Hop *parent, size_t epoch) {
    SpanRow *row =
        row_of(tally, (SpanKey){hop->caller, parent ? parent->operation : NULL, hop->callee});
    size_t began = parent ? epochs_find(tally->epochs, parent->start_ns / MILLISECOND_NS, epoch)
                          : tally->epochs.count;
    if (began < tally->epochs.count) {
        cell_of(tally, row, began)->made++;
    }
    if (hop->is_queued) {
        return;
    }
    SpanCell *cell = cell_of(tally, row, epoch);
    duration_sketch_add(&cell->latency, hop_seconds(hop));
    if (!isnan(hop->gap_seconds)) {
        duration_sketch_add(&cell->exclusive, hop->gap_seconds);
    }
    cell->failures += hop_failed(hop);
    cell->exclusive_failures +=
        hop->call_failed && !hop->served_failed && !(hop->served_seconds > hop->call_seconds);
}

bool span_tally_add(SpanTally *tally, const Hop *hops, size_t count, size_t memory_limit) {
    size_t epoch = 0;
    for (const Hop *hop = hops; hop < hops + count && tally->bytes <= memory_limit; hop++) {
        TimeMs time = hop->start_ns / MILLISECOND_NS;
        epoch = epochs_find(tally->epochs, time, epoch);
        if (epoch == tally->epochs.count) {
            continue;
        }
        tally->presence[epoch] =
            time_range_hull(tally->presence[epoch], (TimeRange){time, time + 1});
        if (hop_is_served(hop)) {
            request_count(tally, hop, epoch);
        }
        if (hop->caller && hop->callee && hop->caller != hop->callee) {
            call_count(tally, hop, hop->parent == NO_HOP ? NULL : &hops[hop->parent], epoch);
        }
    }
    return tally->bytes <= memory_limit;
}

Epochs span_tally_epochs(const SpanTally *tally) {
    return tally->epochs;
}

TimeRange span_tally_presence(const SpanTally *tally, size_t epoch) {
    return tally->presence[epoch];
}

static int row_compare(const void *a, const void *b) {
    const SpanKey *x = &(*(SpanRow *const *)a)->key;
    const SpanKey *y = &(*(SpanRow *const *)b)->key;
    int order = strcmp(x->service, y->service);
    order = order ? order : g_strcmp0(x->callee, y->callee);
    return order ? order : g_strcmp0(x->operation, y->operation);
}

GPtrArray *span_tally_rows(const SpanTally *tally) {
    return array_of_sorted_keys(tally->rows, row_compare);
}

const SpanRow *span_tally_row(const SpanTally *tally, SpanKey key) {
    return g_hash_table_lookup(tally->rows, &key);
}
