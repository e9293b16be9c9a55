#include "engine/traces/trace_digest.h"

#include "base/array.h"
#include "base/statistics.h"
#include "engine/traces/span_tally.h"

/* A RootEpoch with its examples, as they mostly are. */
enum { EPOCH_BYTES = 2048, SEARCHED_WAITS = 64 };

struct TraceDigest {
    GHashTable *epochs;  /* a set of RootEpoch, which are counted boxes */
    GHashTable *indexes; /* of those with many waits: a set of WaitIndex */
};

typedef struct {
    const RootEpoch *epoch;
    WaitPlace place;
    guint index;
} WaitIndex;

static guint epoch_hash(const void *data) {
    const RootEpoch *epoch = data;
    return (guint)trace_id_hash((TraceId){(uintptr_t)epoch->service + 31 * (uint64_t)epoch->time,
                                          (uintptr_t)epoch->operation});
}

static gboolean epoch_equal(const void *a, const void *b) {
    const RootEpoch *x = a;
    const RootEpoch *y = b;
    return x->service == y->service && x->operation == y->operation && x->time == y->time;
}

static bool place_equal(const WaitPlace *a, const WaitPlace *b) {
    return a->operation == b->operation && a->callee == b->callee && a->caller == b->caller &&
           a->kind == b->kind;
}

static guint index_hash(const void *data) {
    const WaitIndex *index = data;
    return (guint)trace_id_hash(
        (TraceId){(uintptr_t)index->epoch + 31 * (uintptr_t)index->place.callee,
                  (uintptr_t)index->place.operation + 31 * (uintptr_t)index->place.caller});
}

static gboolean index_equal(const void *a, const void *b) {
    const WaitIndex *x = a;
    const WaitIndex *y = b;
    return x->epoch == y->epoch && place_equal(&x->place, &y->place);
}

static void epoch_clear(void *data) {
    RootEpoch *epoch = data;
    g_array_unref(epoch->waits);
    for (size_t i = 0; i < EXAMPLE_KIND_COUNT; i++) {
        g_free(epoch->examples[i] ? epoch->examples[i]->log_line : NULL);
        g_free(epoch->examples[i]);
    }
}

static void epoch_release(void *data) {
    g_atomic_rc_box_release_full(data, epoch_clear);
}

TraceDigest *trace_digest_new(void) {
    TraceDigest *digest = g_new(TraceDigest, 1);
    *digest = (TraceDigest){g_hash_table_new_full(epoch_hash, epoch_equal, epoch_release, NULL),
                            g_hash_table_new_full(index_hash, index_equal, g_free, NULL)};
    return digest;
}

void trace_digest_free(TraceDigest *digest) {
    if (digest) {
        g_hash_table_unref(digest->epochs);
        g_hash_table_unref(digest->indexes);
        g_free(digest);
    }
}

static RootEpoch *epoch_of(TraceDigest *digest, const Hop *root, TimeMs time) {
    RootEpoch wanted = {root->callee, root->operation, .time = time};
    RootEpoch *epoch = g_hash_table_lookup(digest->epochs, &wanted);
    if (!epoch) {
        wanted.waits = g_array_new(false, false, sizeof(WaitTotal));
        epoch = g_atomic_rc_box_dup(sizeof wanted, &wanted);
        g_hash_table_add(digest->epochs, epoch);
    }
    return epoch;
}

/* The first few are searched, and the rest looked up. The number of waits if it is new. */
static guint wait_find(TraceDigest *digest, const RootEpoch *epoch, WaitPlace place) {
    const WaitTotal *waits = (const void *)epoch->waits->data;
    guint count = epoch->waits->len;
    for (guint i = 0; i < MIN(count, SEARCHED_WAITS); i++) {
        if (place_equal(&waits[i].place, &place)) {
            return i;
        }
    }
    if (count < SEARCHED_WAITS) {
        return count;
    }
    WaitIndex wanted = {epoch, place, count};
    const WaitIndex *known = g_hash_table_lookup(digest->indexes, &wanted);
    if (!known) {
        g_hash_table_add(digest->indexes, g_memdup2(&wanted, sizeof wanted));
    }
    return known ? known->index : count;
}

/* Whole numbers add up alike in any order. No request takes two weeks. */
static int64_t nanoseconds_of(float seconds) {
    return (int64_t)(MIN(seconds, 1e6) * (double)SECOND_NS);
}

static void wait_add(TraceDigest *digest, RootEpoch *epoch, WaitPlace place, float seconds) {
    if (seconds > 0) {
        guint index = wait_find(digest, epoch, place);
        if (index == epoch->waits->len) {
            g_array_append_vals(epoch->waits, &(WaitTotal){.place = place}, 1);
        }
        int64_t *sum = &g_array_index(epoch->waits, WaitTotal, index).nanoseconds;
        *sum = MIN(*sum + nanoseconds_of(seconds), INT64_MAX / 2);
    }
}

/* The hops of one root, within a trace's. */
typedef struct {
    const Hop *all;
    uint32_t root;
    const Hop *chosen[EXAMPLE_HOPS];
    uint32_t count;
} RootHops;

static int hop_compare(const void *a, const void *b) {
    const Hop *x = *(const Hop *const *)a;
    const Hop *y = *(const Hop *const *)b;
    if (x->start_ns != y->start_ns) {
        return (x->start_ns > y->start_ns) - (x->start_ns < y->start_ns);
    }
    int order = g_strcmp0(x->callee, y->callee);
    order = order ? order : strcmp(x->operation, y->operation);
    return order ? order : (hop_seconds(x) > hop_seconds(y)) - (hop_seconds(x) < hop_seconds(y));
}

static void hops_copy(ExampleTrace *example, const RootHops *choice, const Hop *hop,
                      uint16_t depth) {
    int64_t start_ns = hop->start_ns - choice->all[choice->root].start_ns;
    example->hops[example->count++] = (ExampleHop){hop->callee,
                                                   hop->operation,
                                                   (float)((double)start_ns / (double)SECOND_NS),
                                                   hop->call_seconds,
                                                   hop->served_seconds,
                                                   depth,
                                                   hop_failed(hop) || hop->served_failed};
    for (uint32_t i = 0; i < choice->count; i++) {
        if (choice->chosen[i]->parent == (uint32_t)(hop - choice->all)) {
            hops_copy(example, choice, choice->chosen[i], depth + 1);
        }
    }
}

/* A failure is worth showing however short it was. */
static float interest_of(const Hop *hop) {
    return hop_seconds(hop) + (hop_failed(hop) ? 1e4F : 0);
}

static ExampleTrace *example_new(const Hop *hops, uint32_t root, size_t end) {
    g_autofree float *interests = g_new(float, end - root);
    size_t count = 0;
    for (size_t i = root + 1; i < end; i++) {
        interests[count] = interest_of(&hops[i]);
        count += hops[i].root == root;
    }
    double least =
        count < EXAMPLE_HOPS
            ? -1
            : statistics_quantile(interests, count, 1 - (EXAMPLE_HOPS - 1.5) / (double)(count - 1));
    RootHops choice = {hops, root, .count = 0};
    for (size_t i = root + 1; i < end && choice.count < EXAMPLE_HOPS - 1; i++) {
        if (hops[i].root == root && interest_of(&hops[i]) > least) {
            choice.chosen[choice.count++] = &hops[i];
        }
    }
    qsort(choice.chosen, choice.count, sizeof *choice.chosen, hop_compare);
    ExampleTrace *example = g_malloc(sizeof *example + (choice.count + 1) * sizeof(ExampleHop));
    *example = (ExampleTrace){hops[root].trace, .time = hops[root].start_ns / MILLISECOND_NS};
    hops_copy(example, &choice, &hops[root], 0);
    example->left_out = (uint32_t)count + 1 - example->count;
    return example;
}

static bool replaces(const Hop *root, const ExampleTrace *kept, ExampleKind kind) {
    if (kind != EXAMPLE_SLOWEST && root->served_failed != (kind == EXAMPLE_FAILED)) {
        return false;
    }
    if (!kept ||
        (kind == EXAMPLE_SLOWEST && root->served_seconds != kept->hops[0].served_seconds)) {
        return !kept || root->served_seconds > kept->hops[0].served_seconds;
    }
    /* The hash's low half: its high bits chose the order in which traces come. */
    uint32_t hash = (uint32_t)trace_id_hash(root->trace);
    uint32_t other = (uint32_t)trace_id_hash(kept->id);
    return hash != other ? hash < other : root->served_seconds > kept->hops[0].served_seconds;
}

/* `end` is past the root's last hop. */
static void root_add(RootEpoch *epoch, const Hop *hops, uint32_t index, size_t end) {
    const Hop *root = &hops[index];
    epoch->count++;
    epoch->failures += root->served_failed;
    epoch->nanoseconds =
        MIN(epoch->nanoseconds + nanoseconds_of(root->served_seconds), INT64_MAX / 2);
    for (ExampleKind kind = 0; kind < EXAMPLE_KIND_COUNT; kind++) {
        if (replaces(root, epoch->examples[kind], kind)) {
            g_free(epoch->examples[kind]);
            epoch->examples[kind] = example_new(hops, index, end);
        }
    }
}

size_t trace_digest_add(TraceDigest *digest, const Hop *hops, size_t count, Epochs epochs) {
    g_autofree RootEpoch **epoch_at = g_new(RootEpoch *, count + 1); /* per hop that is a root */
    size_t guess = 0;
    for (size_t i = 0, end = 0; i < count; i++) {
        const Hop *hop = &hops[i];
        while (end < count && (end <= i || trace_id_equal(hops[end].trace, hop->trace))) {
            end++;
        }
        epoch_at[i] = NULL;
        if (hop->root == i && !hop->caller &&
            (guess = epochs_find(epochs, hop->start_ns / MILLISECOND_NS, guess)) < epochs.count) {
            epoch_at[i] = epoch_of(digest, hop, epochs.starts[guess]);
            root_add(epoch_at[i], hops, (uint32_t)i, end);
        }
        RootEpoch *epoch = epoch_at[hop->root];
        if (epoch) {
            WaitKind way = hop_is_served(hop) ? WAIT_GAP : WAIT_CALL;
            wait_add(digest, epoch, (WaitPlace){WAIT_OWN, NULL, hop->callee, hop->operation},
                     hop->critical_own);
            wait_add(digest, epoch, (WaitPlace){way, hop->caller, hop->callee, hop->operation},
                     hop->critical_gap);
        }
    }
    return (size_t)g_hash_table_size(digest->epochs) * EPOCH_BYTES +
           g_hash_table_size(digest->indexes) * 2 * sizeof(WaitIndex);
}

TraceDigest *trace_digest_excerpt(const TraceDigest *digest, TimeRange range) {
    TraceDigest *excerpt = trace_digest_new();
    GHashTableIter each;
    g_hash_table_iter_init(&each, digest->epochs);
    for (void *epoch = NULL; g_hash_table_iter_next(&each, &epoch, NULL);) {
        if (time_range_contains(range, ((RootEpoch *)epoch)->time)) {
            g_hash_table_add(excerpt->epochs, g_atomic_rc_box_acquire(epoch));
        }
    }
    return excerpt;
}

static int epoch_compare(const void *a, const void *b) {
    const RootEpoch *x = *(RootEpoch *const *)a;
    const RootEpoch *y = *(RootEpoch *const *)b;
    int order = x->service == y->service ? strcmp(x->operation, y->operation)
                                         : strcmp(x->service, y->service);
    return order ? order : (x->time > y->time) - (x->time < y->time);
}

GPtrArray *trace_digest_epochs(const TraceDigest *digest) {
    return array_of_sorted_keys(digest->epochs, epoch_compare);
}
