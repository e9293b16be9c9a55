/* An access has depth d if d distinct keys were touched since its key was last seen, itself
 * included. A cache of c entries hits exactly when d <= c (Mattson et al., 1970), so
 *
 *     miss(c) = (first accesses + accesses deeper than c) / (all accesses)
 *
 * Each access takes the next slot, and a Fenwick tree counts the slots that are still their key's
 * latest. Past the bound, only keys whose hash starts with some zero bits are followed: with one
 * key in s, each access stands for s, at s times its depth.
 *
 * Assumes entries of equal size. For K keys: O(log K) per access, amortised, and O(K) memory. */
#include "engine/sensors/miss_ratio_curve.h"

#include <math.h>

enum { LEAST_SLOTS = 1024 };

struct MissRatioCurve {
    size_t max_keys;
    uint64_t sampling;
    GHashTable *latest; /* key -> its slot */
    uint64_t *keys;     /* per slot, from 1 */
    uint32_t *tree;
    size_t used; /* slots */
    size_t capacity;
    GArray *depths; /* uint64_t: the accesses at each depth among the followed keys, less 1 */
    uint64_t first_accesses;
    uint64_t accesses;
};

MissRatioCurve *miss_ratio_curve_new(size_t max_keys) {
    MissRatioCurve *curve = g_new(MissRatioCurve, 1);
    *curve = (MissRatioCurve){.max_keys = max_keys,
                              .sampling = 1,
                              .latest = g_hash_table_new(NULL, NULL),
                              .depths = g_array_new(false, true, sizeof(uint64_t))};
    return curve;
}

void miss_ratio_curve_free(MissRatioCurve *curve) {
    if (curve) {
        g_hash_table_unref(curve->latest);
        g_free(curve->keys);
        g_free(curve->tree);
        g_array_unref(curve->depths);
        g_free(curve);
    }
}

static size_t lowest_bit(size_t slot) {
    return slot & -slot;
}

static void tree_add(MissRatioCurve *curve, size_t slot, int amount) {
    for (; slot <= curve->capacity; slot += lowest_bit(slot)) {
        curve->tree[slot] += (uint32_t)amount;
    }
}

static size_t latest_up_to(const MissRatioCurve *curve, size_t slot) {
    size_t count = 0;
    for (; slot > 0; slot -= lowest_bit(slot)) {
        count += curve->tree[slot];
    }
    return count;
}

static size_t slot_of(const MissRatioCurve *curve, uint64_t key) {
    return GPOINTER_TO_SIZE(g_hash_table_lookup(curve->latest, GSIZE_TO_POINTER(key)));
}

static void slot_take(MissRatioCurve *curve, uint64_t key) {
    curve->keys[++curve->used] = key;
    g_hash_table_insert(curve->latest, GSIZE_TO_POINTER(key), GSIZE_TO_POINTER(curve->used));
    tree_add(curve, curve->used, 1);
}

static bool is_followed(const MissRatioCurve *curve, uint64_t key) {
    return key <= UINT64_MAX / curve->sampling;
}

/* Moves the keys that are still followed to the first slots, in order. */
static void slots_compact(MissRatioCurve *curve) {
    g_autofree uint64_t *keys = curve->keys;
    size_t used = curve->used;
    curve->capacity = MAX(LEAST_SLOTS, 2 * (size_t)g_hash_table_size(curve->latest));
    curve->keys = g_new(uint64_t, curve->capacity + 1);
    g_free(curve->tree);
    curve->tree = g_new0(uint32_t, curve->capacity + 1);
    curve->used = 0;
    for (size_t slot = 1; slot <= used; slot++) {
        if (!is_followed(curve, keys[slot])) {
            g_hash_table_remove(curve->latest, GSIZE_TO_POINTER(keys[slot]));
        } else if (slot_of(curve, keys[slot]) == slot) {
            slot_take(curve, keys[slot]);
        }
    }
}

static void sampling_double(MissRatioCurve *curve) {
    curve->sampling *= 2;
    uint64_t *depths = (uint64_t *)(void *)curve->depths->data;
    for (guint i = 1; i < curve->depths->len; i++) {
        depths[i / 2] += depths[i];
        depths[i] = 0;
    }
    slots_compact(curve);
}

void miss_ratio_curve_access(MissRatioCurve *curve, uint64_t key) {
    curve->accesses++;
    if (!is_followed(curve, key)) {
        return;
    }
    if (curve->used == curve->capacity) {
        slots_compact(curve);
    }
    size_t slot = slot_of(curve, key);
    if (slot > 0) {
        guint since = g_hash_table_size(curve->latest) - (guint)latest_up_to(curve, slot);
        g_array_set_size(curve->depths, MAX(curve->depths->len, since + 1));
        g_array_index(curve->depths, uint64_t, since) += curve->sampling;
        tree_add(curve, slot, -1);
    } else {
        curve->first_accesses += curve->sampling;
    }
    slot_take(curve, key);
    while (g_hash_table_size(curve->latest) > curve->max_keys) {
        sampling_double(curve);
    }
}

double miss_ratio_curve_at(const MissRatioCurve *curve, size_t cache_size) {
    uint64_t misses = curve->first_accesses;
    for (size_t i = cache_size / curve->sampling; i < curve->depths->len; i++) {
        misses += g_array_index(curve->depths, uint64_t, i);
    }
    return curve->accesses ? MIN(1, (double)misses / (double)curve->accesses) : NAN;
}

TraceSize miss_ratio_curve_trace(const MissRatioCurve *curve) {
    return (TraceSize){curve->accesses, curve->first_accesses, curve->sampling};
}
