/*     similarity = max(0, a . b) / max(|a| |b|, FAINT |a|^2, FAINT |b|^2)
 *
 * for vectors of deviations: their cosine, unless one is only a faint echo of the other.
 *
 * Unrelated problems slow the same services, and those latencies can outweigh the one series that
 * differs. So of the telling series that plainly moved in either, the share that moved that way in
 * the other too is taken, by squared deviation. Two incidents are the same problem if
 *
 *     similarity min(1, 1/2 + share) >= SIMILARITY_OF_SAME_PROBLEM
 *
 * The sums are of integers, so the order of the entries does not matter. */
#include "engine/recall/similarity.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>

#include "base/names.h"

static const double FAINT = 0.4;

/* The share starts from this much agreement, that of two barely plain moves, so that one stray
 * series does not part two incidents. */
static const double PRIOR_AGREEMENT = 6.4 * DEVIATION_UNIT * DEVIATION_UNIT;

struct Probe {
    GArray *deviations; /* int16_t, indexed by the series' NameId */
    Signature *signature;
    int64_t square_sum;
    int64_t clue_square_sum;
    int16_t plain; /* the deviations of DIFFERENCE_PLAIN_SCORE and SCORE_SLIGHT */
    int16_t slight;
};

Probe *probe_new(void) {
    Probe *probe = g_new0(Probe, 1);
    probe->deviations = g_array_new(false, true, sizeof(int16_t));
    probe->signature = signature_new(0);
    probe->plain = deviation_of_score(DIFFERENCE_PLAIN_SCORE);
    probe->slight = deviation_of_score(SCORE_SLIGHT);
    return probe;
}

void probe_free(Probe *probe) {
    if (probe) {
        g_array_unref(probe->deviations);
        g_array_unref(probe->signature);
        g_free(probe);
    }
}

/* The weight of a move in the share: 0 unless it is plain and telling. */
static int clue_square(const Probe *probe, bool telling, int deviation) {
    return telling && abs(deviation) >= probe->plain ? deviation * deviation : 0;
}

void probe_aim(Probe *probe, const Signature *signature) {
    for (size_t i = 0; i < probe->signature->len; i++) {
        g_array_index(probe->deviations, int16_t, signature_entry(probe->signature, i)->series) = 0;
    }
    g_array_set_size(probe->signature, 0);
    g_array_append_vals(probe->signature, signature->data, signature->len);
    probe->square_sum = 0;
    probe->clue_square_sum = 0;
    for (size_t i = 0; i < signature->len; i++) {
        const SignatureEntry *entry = signature_entry(signature, i);
        g_array_set_size(probe->deviations, MAX(probe->deviations->len, entry->series + 1));
        g_array_index(probe->deviations, int16_t, entry->series) = entry->deviation;
        probe->square_sum += entry->deviation * entry->deviation;
        probe->clue_square_sum += clue_square(probe, entry->telling, entry->deviation);
    }
}

static int16_t probe_deviation(const Probe *probe, NameId series) {
    return series < probe->deviations->len ? g_array_index(probe->deviations, int16_t, series) : 0;
}

double probe_similarity(const Probe *probe, const Signature *other) {
    int64_t product_sum = 0;
    int64_t square_sum = 0;
    for (size_t i = 0; i < other->len; i++) {
        const SignatureEntry *entry = signature_entry(other, i);
        product_sum += entry->deviation * probe_deviation(probe, entry->series);
        square_sum += entry->deviation * entry->deviation;
    }
    if (product_sum <= 0) {
        return 0;
    }
    return (double)product_sum / fmax(sqrt((double)square_sum * (double)probe->square_sum),
                                      FAINT * (double)MAX(square_sum, probe->square_sum));
}

bool probe_confirms(const Probe *probe, const Signature *other, double similarity) {
    if (similarity < SIMILARITY_OF_SAME_PROBLEM) {
        return false;
    }
    int64_t all = probe->clue_square_sum;
    int64_t shared = 0;
    for (size_t i = 0; i < other->len; i++) {
        const SignatureEntry *entry = signature_entry(other, i);
        if (abs(entry->deviation) < probe->slight) {
            continue;
        }
        int own = probe_deviation(probe, entry->series);
        int square = clue_square(probe, entry->telling, entry->deviation);
        all += square;
        if (own * entry->deviation > 0 && abs(own) >= probe->slight) {
            shared += square + clue_square(probe, entry->telling, own);
        }
    }
    double share = ((double)shared + PRIOR_AGREEMENT) / ((double)all + PRIOR_AGREEMENT);
    return similarity * (0.5 + share) >= SIMILARITY_OF_SAME_PROBLEM;
}

/* Adds the series that plainly moved in `moved`, and did not that way in `other`. */
static void add_differences(GArray *found, const Signature *moved, const Signature *other,
                            bool moved_now) {
    g_autoptr(Probe) probe = probe_new();
    probe_aim(probe, other);
    for (size_t i = 0; i < moved->len; i++) {
        const SignatureEntry *entry = signature_entry(moved, i);
        double score = score_of_deviation(entry->deviation);
        double other_score = score_of_deviation(probe_deviation(probe, entry->series));
        bool found_already = !moved_now && fabs(other_score) >= DIFFERENCE_PLAIN_SCORE;
        if (fabs(score) >= DIFFERENCE_PLAIN_SCORE &&
            other_score * copysign(1, score) < SCORE_SLIGHT && !found_already) {
            Difference difference = {.series = name_text(entry->series),
                                     .now = moved_now ? score : other_score,
                                     .then = moved_now ? other_score : score};
            g_array_append_val(found, difference);
        }
    }
}

static int larger_first(const void *a, const void *b) {
    const Difference *left = a;
    const Difference *right = b;
    return abs(deviation_of_score(right->now) - deviation_of_score(right->then)) -
           abs(deviation_of_score(left->now) - deviation_of_score(left->then));
}

size_t signature_differences(const Signature *now, const Signature *then, Difference *differences,
                             size_t capacity) {
    g_autoptr(GArray) found = g_array_new(false, false, sizeof(Difference));
    add_differences(found, now, then, true);
    add_differences(found, then, now, false);
    g_array_sort(found, larger_first);
    size_t count = MIN(found->len, capacity);
    for (size_t i = 0; i < count; i++) {
        differences[i] = g_array_index(found, Difference, i);
    }
    return count;
}
