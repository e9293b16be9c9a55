/* A partition's window holds the violating epochs since it was last reset, and the healthy ones
 * from a while before those. Four things differ from the paper:
 *
 * - A reset keeps the healthy epochs. A model that has seen only an hour of health takes the next
 *   night for a violation.
 * - A model that is there already and explains the window resets it, as a new one does. Otherwise
 *   each recurrence of a known problem would blur the next unknown one.
 * - If no partition explains its window, they try the latest violation alone. Otherwise one that
 *   nothing measured accounts for would spoil every window after it.
 * - A partition tries when its window has grown by a share, and when a violation ends, rather than
 *   in every epoch. An epoch then costs O(1) rows per series, amortised.
 *
 * The partitions that are due form a round, and wait in a queue of which each epoch takes a
 * budget's worth. A round keeps to the epochs that were known when it began, windows are reset only
 * when it ends, and no other begins before. If it will take several epochs, a glance at the series
 * puts the partitions that moved most in front. */
#include "engine/ensemble/trainer.h"

#include "engine/ensemble/partition.h"
#include "engine/ensemble/screen.h"

enum {
    /* Of health before a window's first violation. 64 raised more false alarms, and 160 missed
       more. */
    LEAD_EPOCHS = 96,
    FIRST_TRY_EPOCHS =
        2 * MIN_CLASS_EPOCHS, /* of a violation that goes on: its start is not typical */
    GROWTH_PARTS = 4, /* a partition tries again when its window has grown by one part in so many */
    GLANCE_EPOCHS = 8, /* of each class */
    GLANCE_SERIES = 1024,
    PARALLEL_SERIES = 1024, /* fewer are not worth waking a thread for */
};

const char *const STRATEGY_NAMES[STRATEGY_COUNT] = {"segmented", "independent", "brute-force"};

typedef struct {
    size_t first; /* of the model pool's violating epochs */
    size_t tried; /* how many of those there were at the last try */
} EpochRun;

/* Where a violation began. */
typedef struct {
    size_t epoch;
    size_t healthy_count; /* both of the epochs before it */
    size_t violating_count;
} Onset;

/* What came of a partition's try. */
typedef struct {
    bool explained; /* by a model of the partition, new or old */
    bool offers;    /* a new one, fit to be admitted */
    Binding binding;
    double brier; /* on its window */
} InductionResult;

/* A round goes on to its next stage only while nothing has explained its window. */
typedef enum {
    STAGE_OWN,
    STAGE_OWN_LATEST, /* the latest violation alone */
    STAGE_DEPENDENCIES,
    STAGE_DEPENDENCIES_LATEST,
    STAGE_COUNT,
} RoundStage;

typedef struct {
    int state; /* these three are as when it began */
    size_t healthy_count;
    size_t violating_count;
    RoundStage stage;
    size_t served; /* of the queue */
    size_t admitted_count;
    bool explained;
} Round;

struct Trainer {
    const Columns *columns;
    const Frame *frame;
    const ModelPool *model_pool;
    Strategy strategy;
    size_t budget;
    Partitions *partitions;
    GArray *segments; /* Segment, per partition */
    EpochRun shared;  /* since any partition last explained a window */
    GArray *unseen;   /* size_t: the columns that have had no value yet */
    size_t seen_count;
    GArray *onsets; /* Onset, per violating epoch */
    Round round;
    GArray *queue; /* size_t: the partitions of the round's stage; empty between rounds */
};

Trainer *trainer_new(const Columns *columns, const Frame *frame, const ModelPool *model_pool,
                     Strategy strategy, size_t budget) {
    Trainer *trainer = g_new(Trainer, 1);
    *trainer = (Trainer){
        .columns = columns,
        .model_pool = model_pool,
        .frame = frame,
        .strategy = strategy,
        .budget = budget ? budget : TRAINER_BUDGET,
        .queue = g_array_new(false, false, sizeof(size_t)),
        .partitions = partitions_new(columns, strategy == STRATEGY_BRUTE_FORCE),
        .segments = g_array_new(false, false, sizeof(EpochRun)),
        .onsets = g_array_new(false, false, sizeof(Onset)),
        .unseen = g_array_new(false, false, sizeof(size_t)),
    };
    for (size_t column = 0; column < columns_count(columns); column++) {
        if (!columns_excluded(columns)[column]) {
            g_array_append_val(trainer->unseen, column);
        }
    }
    return trainer;
}

void trainer_free(Trainer *trainer) {
    if (trainer) {
        partitions_free(trainer->partitions);
        g_array_unref(trainer->segments);
        g_array_unref(trainer->unseen);
        g_array_unref(trainer->onsets);
        g_array_unref(trainer->queue);
        g_free(trainer);
    }
}

/* A series joins a partition with its first value, and a message when it is first logged: what
 * only the future holds must not shape the partitions of the past. */
static void place_newcomers(Trainer *trainer, size_t epoch) {
    size_t *unseen = (size_t *)trainer->unseen->data;
    guint kept = 0;
    for (size_t i = 0; i < trainer->unseen->len; i++) {
        float value = columns_value(trainer->columns, unseen[i], epoch);
        if (isnan(value) ||
            (value == 0 && columns_family(trainer->columns, unseen[i]) == FAMILY_GAMMA)) {
            unseen[kept++] = unseen[i];
            continue;
        }
        trainer->seen_count++;
        if (partitions_place(trainer->partitions, unseen[i]) == trainer->segments->len) {
            g_array_append_val(trainer->segments, trainer->shared);
        }
    }
    if (kept < trainer->unseen->len / 2) { /* a GArray never gives memory back */
        g_autoptr(GArray) roomy = trainer->unseen;
        trainer->unseen =
            g_array_append_vals(g_array_new(false, false, sizeof(size_t)), unseen, kept);
    }
    g_array_set_size(trainer->unseen, kept);
}

static const Onset *onset_of(const Trainer *trainer, size_t violating_epoch) {
    return &g_array_index(trainer->onsets, Onset, violating_epoch);
}

static bool is_ripe(const Round *round, size_t first) {
    return round->violating_count - first >=
           (round->state == HEALTHY ? MIN_CLASS_EPOCHS : FIRST_TRY_EPOCHS);
}

static bool is_due(const Round *round, const EpochRun *segment) {
    size_t size = round->violating_count - segment->first;
    size_t growth = round->violating_count - segment->tried;
    return is_ripe(round, segment->first) && growth > 0 &&
           (round->state == HEALTHY || GROWTH_PARTS * growth >= MIN(size, WINDOW_MAX_VIOLATING));
}

/* The epochs of a class that lie before its `end`th, but at most `limit`. Borrowed. */
static EpochSet epochs_before(const Trainer *trainer, int state, size_t end, size_t limit) {
    size_t count = MIN(end, limit);
    return (EpochSet){model_pool_history(trainer->model_pool, state, end - count, SIZE_MAX).epochs,
                      count};
}

/* The round's window, from the `first` violating epoch on. */
static TrainingWindow window_from(const Trainer *trainer, size_t first) {
    const Round *round = &trainer->round;
    EpochSet violating = epochs_before(trainer, VIOLATING, round->violating_count,
                                       MIN(round->violating_count - first, WINDOW_MAX_VIOLATING));
    const Onset *onset = onset_of(trainer, round->violating_count - violating.count);
    EpochSet healthy = epochs_before(trainer, HEALTHY, round->healthy_count,
                                     round->healthy_count - onset->healthy_count + LEAD_EPOCHS);
    return window_new(&healthy, &violating, onset->epoch);
}

/* Of the partition's models, the one that does best on the window; no epochs if it has none. */
static Confusion best_rival(const Trainer *trainer, size_t partition,
                            const TrainingWindow *window) {
    Confusion best = {0};
    for (size_t i = 0; i < model_pool_size(trainer->model_pool); i++) {
        const Voter *voter = model_pool_voter(trainer->model_pool, i);
        if (partitions_hold(trainer->partitions, voter->binding.lead, partition) &&
            !trust_is_lost(&voter->trust)) {
            Confusion confusion = binding_judge(&voter->binding, trainer->columns, window);
            if (best.epochs[HEALTHY] == 0 ||
                confusion_balanced_accuracy(&confusion) > confusion_balanced_accuracy(&best)) {
                best = confusion;
            }
        }
    }
    return best;
}

static InductionResult try_partition(const Trainer *trainer, size_t partition, size_t first) {
    g_auto(TrainingWindow) window = window_from(trainer, first);
    Confusion rival = best_rival(trainer, partition, &window);
    InductionResult outcome = {.explained =
                                   confusion_balanced_accuracy(&rival) >= MIN_BALANCED_ACCURACY};
    Confusion held_out;
    if (binding_induce(&outcome.binding, trainer->columns,
                       partitions_get(trainer->partitions, partition)->members, &window,
                       trainer->seen_count, &held_out) &&
        (!outcome.explained || confusion_beats(&held_out, &rival))) {
        outcome.explained = outcome.offers = true;
        outcome.brier = binding_brier(&outcome.binding, trainer->columns, &window);
    }
    return outcome;
}

static EpochRun *segment_of(const Trainer *trainer, size_t partition) {
    return &g_array_index(trainer->segments, EpochRun, partition);
}

static bool is_own(const Trainer *trainer, size_t partition) {
    return !partitions_get(trainer->partitions, partition)->source.owner;
}

static const Onset *latest_onset(const Trainer *trainer) {
    return onset_of(trainer, trainer->round.violating_count - 1);
}

static bool is_on_latest(const Round *round) {
    return round->stage == STAGE_OWN_LATEST || round->stage == STAGE_DEPENDENCIES_LATEST;
}

/* How many of the queue's next partitions `*budget` pays for. Takes their series from it. */
static size_t queue_take_budget(const Trainer *trainer, size_t *budget) {
    size_t end = trainer->round.served;
    for (; end < trainer->queue->len; end++) {
        size_t partition = g_array_index(trainer->queue, size_t, end);
        size_t cost = partitions_get(trainer->partitions, partition)->members->len;
        if (cost > *budget && *budget < trainer->budget) {
            break;
        }
        *budget -= MIN(cost, *budget);
    }
    return end - trainer->round.served;
}

static int compare_places(const void *a, const void *b, void *data) {
    const size_t *merits = data;
    size_t left = merits[*(const size_t *)a];
    size_t right = merits[*(const size_t *)b];
    return (left < right) - (left > right);
}

/* By how far their series moved, from before the latest violation to its last epochs. */
static void queue_sort(const Trainer *trainer) {
    const Onset *latest = latest_onset(trainer);
    size_t healthy_end = MAX(latest->healthy_count, GLANCE_EPOCHS);
    EpochSet glance[CLASS_COUNT] = {
        epochs_before(trainer, HEALTHY, healthy_end, GLANCE_EPOCHS),
        epochs_before(trainer, VIOLATING, trainer->round.violating_count, GLANCE_EPOCHS)};
    g_autoptr(GArray) moved =
        screen_series(trainer->frame, glance, columns_excluded(trainer->columns), GLANCE_SERIES);
    g_autofree size_t *merits = g_new0(size_t, trainer->segments->len);
    for (size_t i = moved->len; i-- > 0;) {
        /* A series that moved has had a value, and so a place. */
        merits[partitions_place(trainer->partitions, g_array_index(moved, size_t, i))] =
            moved->len - i;
    }
    g_array_sort_with_data(trainer->queue, compare_places, merits);
}

static void queue_due(const Trainer *trainer) {
    const Round *round = &trainer->round;
    g_array_set_size(trainer->queue, 0);
    for (size_t i = 0; i < trainer->segments->len; i++) {
        if (is_due(round, segment_of(trainer, i)) &&
            is_own(trainer, i) == (round->stage == STAGE_OWN)) {
            segment_of(trainer, i)->tried = round->violating_count;
            g_array_append_val(trainer->queue, i);
        }
    }
    size_t budget = trainer->budget;
    if (round->stage == STAGE_OWN && queue_take_budget(trainer, &budget) < trainer->queue->len) {
        queue_sort(trainer);
    }
}

/* Keeps the partitions whose window starts before the latest violation, if that is worth a try. */
static void queue_narrow(const Trainer *trainer) {
    size_t first = latest_onset(trainer)->violating_count;
    bool wanted = trainer->shared.first <= first && is_ripe(&trainer->round, first);
    size_t *queue = (size_t *)trainer->queue->data;
    guint kept = 0;
    for (size_t i = 0; wanted && i < trainer->queue->len; i++) {
        if (segment_of(trainer, queue[i])->first < first) {
            queue[kept++] = queue[i];
        }
    }
    g_array_set_size(trainer->queue, kept);
}

static void stage_begin(Trainer *trainer, RoundStage stage) {
    trainer->round.stage = stage;
    trainer->round.served = 0;
    if (is_on_latest(&trainer->round)) {
        queue_narrow(trainer);
    } else {
        queue_due(trainer);
    }
}

/* Tries as many partitions as `*budget` allows, and appends the Outcomes that offer a model. */
static void queue_serve(Trainer *trainer, size_t *budget, GArray *offers) {
    Round *round = &trainer->round;
    size_t before = *budget;
    size_t count = queue_take_budget(trainer, budget);
    const size_t *queue = (const size_t *)trainer->queue->data;
    g_autofree InductionResult *outcomes = g_new(InductionResult, count);
#pragma omp parallel for schedule(dynamic) if (before - *budget > PARALLEL_SERIES)
    for (size_t i = 0; i < count; i++) {
        size_t partition = queue[round->served + i];
        outcomes[i] = try_partition(trainer, partition,
                                    is_on_latest(round) ? latest_onset(trainer)->violating_count
                                                        : segment_of(trainer, partition)->first);
    }
    for (size_t i = 0; i < count; i++, round->served++) {
        if (outcomes[i].explained) {
            segment_of(trainer, queue[round->served])->first = round->violating_count;
            round->explained = true;
        }
        if (outcomes[i].offers) {
            g_array_append_val(offers, outcomes[i]);
        }
    }
}

static void round_end(Trainer *trainer) {
    g_array_set_size(trainer->queue, 0);
    trainer->round.served = 0;
    if (!trainer->round.explained) {
        return;
    }
    trainer->shared = (EpochRun){trainer->round.violating_count, trainer->round.violating_count};
    for (size_t i = 0; i < trainer->segments->len; i++) {
        if (trainer->strategy == STRATEGY_SEGMENTED || !is_own(trainer, i)) {
            *segment_of(trainer, i) = trainer->shared;
        }
    }
}

/* Until the round is over, or the epoch's budget is spent. */
static void round_play(Trainer *trainer, GArray *offers) {
    Round *round = &trainer->round;
    size_t budget = trainer->budget;
    for (queue_serve(trainer, &budget, offers); trainer_backlog(trainer) == 0;
         queue_serve(trainer, &budget, offers)) {
        if (round->explained || round->stage + 1 == STAGE_COUNT) {
            round_end(trainer);
            return;
        }
        stage_begin(trainer, round->stage + 1);
    }
}

static int compare_offers(const void *a, const void *b) {
    double left = ((const InductionResult *)a)->brier;
    double right = ((const InductionResult *)b)->brier;
    return (left > right) - (left < right);
}

static size_t healthy_count_of(const Trainer *trainer) {
    return model_pool_history(trainer->model_pool, HEALTHY, 0, SIZE_MAX).count;
}

void trainer_skip(Trainer *trainer, size_t epoch, int state) {
    place_newcomers(trainer, epoch);
    size_t count = trainer->onsets->len;
    size_t healthy_count = healthy_count_of(trainer);
    if (state == VIOLATING) {
        bool goes_on = count > 0 && onset_of(trainer, count - 1)->healthy_count == healthy_count;
        Onset onset =
            goes_on ? *onset_of(trainer, count - 1) : (Onset){epoch, healthy_count, count};
        g_array_append_val(trainer->onsets, onset);
    }
}

void trainer_step(Trainer *trainer, size_t epoch, int state, GArray *admitted) {
    trainer_skip(trainer, epoch, state);
    size_t count = trainer->onsets->len;
    size_t healthy_count = healthy_count_of(trainer);
    if (MIN(healthy_count, count) < MIN_CLASS_EPOCHS) {
        return;
    }
    Round *round = &trainer->round;
    if (trainer_backlog(trainer) == 0) {
        *round = (Round){.state = state, .healthy_count = healthy_count, .violating_count = count};
        stage_begin(trainer, STAGE_OWN);
    }
    g_autoptr(GArray) offers = g_array_new(false, false, sizeof(InductionResult));
    round_play(trainer, offers);
    g_array_sort(offers, compare_offers);
    for (size_t i = 0; i < offers->len && round->admitted_count < MAX_NEW_MODELS; i++) {
        g_array_append_val(admitted, g_array_index(offers, InductionResult, i).binding);
        round->admitted_count++;
    }
    /* Those who still wait could add nothing, and their windows end anyway. */
    if (round->admitted_count == MAX_NEW_MODELS && trainer->strategy == STRATEGY_SEGMENTED) {
        round_end(trainer);
    }
}

size_t trainer_backlog(const Trainer *trainer) {
    return trainer->queue->len - trainer->round.served;
}

/* The end of the `count`th violating epoch; 0 for none. */
static TimeMs violation_end(const Trainer *trainer, size_t count) {
    EpochSet last = epochs_before(trainer, VIOLATING, count, 1);
    return last.count ? frame_epoch_start(trainer->frame, *last.epochs) + frame_step(trainer->frame)
                      : 0;
}

TimeMs trainer_segment_end(const Trainer *trainer) {
    return violation_end(trainer, trainer->shared.first);
}

/* How many violating epochs end by `end`, if `known` of them do. */
static size_t violations_until(const Trainer *trainer, size_t known, TimeMs end) {
    while (known < trainer->onsets->len && violation_end(trainer, known + 1) <= end) {
        known++;
    }
    return known;
}

static void segments_reset(Trainer *trainer, EpochRun segment) {
    trainer->shared = (EpochRun){segment.first, segment.first};
    for (size_t i = 0; i < trainer->segments->len; i++) {
        *segment_of(trainer, i) = segment;
    }
}

void trainer_segment(Trainer *trainer, TimeMs end) {
    size_t first = violations_until(trainer, trainer->shared.first, end);
    if (first > trainer->shared.first && trainer_backlog(trainer) == 0) {
        segments_reset(trainer, (EpochRun){first, first});
    }
}

TrainerCheckpoint trainer_checkpoint(const Trainer *trainer) {
    const Round *round = &trainer->round;
    size_t tried = trainer->shared.tried;
    for (size_t i = 0; i < trainer->segments->len; i++) {
        tried = MAX(tried, segment_of(trainer, i)->tried);
    }
    return (TrainerCheckpoint){trainer_segment_end(trainer),
                               violation_end(trainer, tried),
                               trainer_backlog(trainer) > 0 ? MAX(round->served, 1) : 0,
                               (int)round->stage,
                               round->state,
                               round->admitted_count};
}

void trainer_resume(Trainer *trainer, TrainerCheckpoint checkpoint) {
    size_t first = violations_until(trainer, 0, checkpoint.explained);
    size_t tried = violations_until(trainer, first, checkpoint.tried);
    bool goes_on =
        checkpoint.served > 0 && tried > first && healthy_count_of(trainer) >= MIN_CLASS_EPOCHS;
    segments_reset(trainer, (EpochRun){first, goes_on ? first : tried});
    if (!goes_on) {
        return;
    }
    trainer->round = (Round){checkpoint.state, healthy_count_of(trainer), tried,
                             .admitted_count = checkpoint.admitted_count,
                             .explained = checkpoint.admitted_count > 0};
    stage_begin(trainer, STAGE_OWN);
    if (checkpoint.stage == STAGE_OWN_LATEST) {
        stage_begin(trainer, STAGE_OWN_LATEST);
    }
    trainer->round.served = MIN(checkpoint.served, trainer->queue->len);
}
