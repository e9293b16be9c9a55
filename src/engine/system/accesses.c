/* Sampling by key, not by access, keeps each key's reuse whole: the curve of one key in s is that
 * of all keys, with sizes divided by s. */
#include "engine/system/accesses.h"

#include "base/names.h"

Accesses *accesses_new(const char *component) {
    Accesses *accesses = g_new(Accesses, 1);
    *accesses = (Accesses){name_intern(component), g_array_new(false, false, sizeof(Access)), 1, 0};
    return accesses;
}

void accesses_free(Accesses *accesses) {
    if (accesses) {
        g_array_unref(accesses->accesses);
        g_free(accesses);
    }
}

static bool is_kept(const Accesses *accesses, Access access) {
    return access.key <= UINT64_MAX / accesses->sampling;
}

void accesses_add(Accesses *accesses, Access access, size_t most) {
    GArray *all = accesses->accesses;
    if (is_kept(accesses, access)) {
        g_array_append_val(all, access);
    }
    while (all->len > most && accesses->sampling <= UINT32_MAX) {
        accesses->sampling *= 2;
        guint kept = 0;
        for (guint i = 0; i < all->len; i++) {
            g_array_index(all, Access, kept) = g_array_index(all, Access, i);
            kept += is_kept(accesses, g_array_index(all, Access, i));
        }
        g_array_set_size(all, kept);
    }
}

static int access_compare(const void *a, const void *b) {
    TimeMs first = ((const Access *)a)->time;
    TimeMs second = ((const Access *)b)->time;
    return (first > second) - (first < second);
}

void accesses_sort(Accesses *accesses) {
    g_array_sort(accesses->accesses, access_compare);
}

size_t accesses_from(const Accesses *accesses, TimeMs time) {
    size_t low = 0;
    for (size_t high = accesses->accesses->len; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (g_array_index(accesses->accesses, Access, middle).time < time) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}
