/* engine/recall/signature.h: what an epoch or an incident looked like, in a form that can be
 * compared.
 *
 * Values are relative to the instance's own baseline, and series are named without the labels of
 * a replica, so a signature means the same on every copy of a service. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/names.h"
#include "base/time.h"

enum {
    SIGNATURE_MOST_ENTRIES = 256, /* the series that moved least are left out */
    MOST_SIGNED_EPOCHS = 32,      /* that an incident keeps, evenly spread */
    DEVIATION_UNIT = 1000,        /* deviations are kept in thousandths */
};

/* Below this score, a series hardly moved. */
#define SCORE_SLIGHT 2.0

typedef struct {
    NameId series;      /* its name, in valid UTF-8 */
    int16_t deviation;  /* see deviation_of_score */
    int8_t attribution; /* 1 attributed, -1 used by a model but not attributed, 0 in no model */
    bool telling;       /* it can tell causes apart, as latency, errors and load cannot */
} SignatureEntry;

/* Of SignatureEntry, each series at most once. A series that is left out did not move. */
typedef GArray Signature;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Signature, g_array_unref)

Signature *signature_new(size_t expected_entries);

static inline const SignatureEntry *signature_entry(const Signature *signature, size_t index) {
    return &g_array_index(signature, SignatureEntry, index);
}

/* sign(z) log(1 + |z|) of a score z in baseline deviations, so that no one series drowns the
 * rest; 0 for NaN. */
int16_t deviation_of_score(double score);
double score_of_deviation(int16_t deviation);

/* Keeps the first entry of each series. */
void signature_drop_repeats(Signature *signature);

typedef struct {
    TimeMs start;
    Signature *signature;
} EpochSignature;

/* Of EpochSignature, whose signatures it owns. */
GArray *epoch_signatures_new(void);
