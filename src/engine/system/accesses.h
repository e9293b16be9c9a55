/* engine/system/accesses.h: the keys that a component's cache was asked for, and when. */
#pragma once

#include <glib.h>

#include "base/time.h"

typedef struct {
    TimeMs time;
    uint64_t key; /* a good hash */
} Access;

typedef struct {
    const char *component; /* interned */
    GArray *accesses;      /* Access; in order of time after accesses_sort */
    uint64_t sampling;     /* it keeps one key in this many: 1 while it keeps all */
    size_t series;         /* of the frame, which shows its footprint */
} Accesses;

Accesses *accesses_new(const char *component);
void accesses_free(Accesses *accesses);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Accesses, accesses_free)

/* Past `most` accesses, it keeps those of half as many keys. */
void accesses_add(Accesses *accesses, Access access, size_t most);

/* Accesses of the same time keep their order. */
void accesses_sort(Accesses *accesses);

/* The index of the first at `time` or later, or their number. */
size_t accesses_from(const Accesses *accesses, TimeMs time);
