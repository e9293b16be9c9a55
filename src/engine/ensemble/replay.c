#include "engine/ensemble/replay.h"

#include "base/array.h"

enum { MOST_PERIODS = 10 };
#define NEVER INT64_MAX

/* An instance while it plays. */
typedef struct {
    InstanceReplay *result;
    const Frame *frame;
    Learner *learner;
    size_t epoch;              /* the next */
    const GArray *admitted;    /* by its last step, until that is transferred; or NULL */
    size_t *attributed_epochs; /* per column */
} RunningInstance;

static void choose_periods(Replay *replay, const History *histories) {
    static const TimeMs ROUND[] = {SECOND_MS,      10 * SECOND_MS, MINUTE_MS,   5 * MINUTE_MS,
                                   15 * MINUTE_MS, HOUR_MS,        3 * HOUR_MS, 12 * HOUR_MS,
                                   DAY_MS,         3 * DAY_MS,     7 * DAY_MS};
    TimeRange span = frame_span(histories->feed.observations->frame);
    for (size_t i = 1; i < replay->instance_count; i++) {
        TimeRange other = frame_span(histories[i].feed.observations->frame);
        span = (TimeRange){MIN(span.start, other.start), MAX(span.end, other.end)};
    }
    TimeMs period = ROUND[0];
    for (size_t i = 1; period * MOST_PERIODS < span.end - span.start; i++) {
        period = i < G_N_ELEMENTS(ROUND) ? ROUND[i] : 2 * period;
    }
    TimeMs grain = MIN(period, DAY_MS);
    replay->period_ms = period;
    replay->first_period = span.start - (span.start % grain + grain) % grain;
    replay->period_count = (size_t)((span.end - replay->first_period + period - 1) / period);
    replay->periods = g_new0(Scorecard, replay->period_count);
}

TimeRange replay_period(const Replay *replay, size_t index) {
    TimeMs start = replay->first_period + (TimeMs)index * replay->period_ms;
    return (TimeRange){start, start + replay->period_ms};
}

static const InstanceData *feed_named(const History *histories, size_t count,
                                      const char *instance) {
    for (size_t i = 0; i < count; i++) {
        if (g_str_equal(histories[i].feed.instance, instance)) {
            return &histories[i].feed;
        }
    }
    return NULL;
}

static Learner *learner_for(const Replay *replay, const History *histories, const History *history,
                            Notices *notices) {
    g_autoptr(GArray) feeds = g_array_new(false, false, sizeof(InstanceData));
    g_array_append_val(feeds, history->feed);
    const Topology *dependencies = replay->options.dependencies;
    for (size_t i = 0; dependencies && i < topology_call_count(dependencies); i++) {
        Call call = topology_call(dependencies, i);
        if (g_str_equal(call.caller, history->feed.instance)) {
            const InstanceData *feed = feed_named(histories, replay->instance_count, call.callee);
            if (feed) {
                g_array_append_vals(feeds, feed, 1);
            } else {
                notices_warn(notices, "%s depends on %s, but no file is of that instance",
                             call.caller, call.callee);
            }
        }
    }
    return learner_new((InstanceData *)feeds->data, feeds->len, replay->options.learner);
}

static void added_clear(void *data) {
    g_strfreev(((ModelAdded *)data)->series);
}

static void attributed_clear(void *data) {
    g_free(((SeriesAttributed *)data)->name);
}

static RunningInstance player_start(Replay *replay, const History *histories, size_t index,
                                    Notices *notices) {
    const Frame *frame = histories[index].feed.observations->frame;
    InstanceReplay *result = &replay->instances[index];
    *result = (InstanceReplay){
        .history = &histories[index],
        .predictions = g_new(Prediction, frame_epoch_count(frame)),
        .periods = g_new0(Scorecard, replay->period_count),
        .added = array_new(sizeof(ModelAdded), added_clear),
        .attributed = array_new(sizeof(SeriesAttributed), attributed_clear),
    };
    Learner *learner = learner_for(replay, histories, result->history, notices);
    return (RunningInstance){.result = result,
                             .frame = frame,
                             .learner = learner,
                             .attributed_epochs =
                                 g_new0(size_t, columns_count(learner_columns(learner)))};
}

/* When its next epoch is over, and so known. */
static TimeMs player_due(const RunningInstance *player) {
    return player->epoch < frame_epoch_count(player->frame)
               ? frame_epoch_start(player->frame, player->epoch) + frame_step(player->frame)
               : NEVER;
}

static void scorecard_count(Scorecard *scorecard, const Prediction *prediction, int state,
                            bool onset) {
    scorecard->onsets += onset;
    for (size_t i = 0; i < PREDICTOR_COUNT; i++) {
        confusion_count(&scorecard->of[i], state, prediction->alarms[i]);
        scorecard->onset_alarms[i] += onset && prediction->alarms[i];
    }
}

static void record_model(const RunningInstance *player, const Binding *binding, TimeMs time) {
    const Columns *columns = learner_columns(player->learner);
    ModelAdded added = {time, columns_source(columns, binding->lead).kind,
                        g_new0(char *, binding->model.term_count + 1)};
    for (size_t term = 0; term < binding->model.term_count; term++) {
        added.series[term] = columns_name(columns, binding->columns[term]);
    }
    g_array_append_val(player->result->added, added);
}

static void player_step(RunningInstance *player, Replay *replay) {
    InstanceReplay *result = player->result;
    size_t epoch = player->epoch++;
    TimeMs time = frame_epoch_start(player->frame, epoch);
    const EpochState *states = result->history->states;
    LearnerStep step = learner_step(player->learner, epoch, states[epoch]);
    result->predictions[epoch] = step.prediction;
    player->admitted = step.admitted;
    for (size_t i = 0; i < step.admitted->len; i++) {
        record_model(player, &g_array_index(step.admitted, Binding, i), time);
    }
    for (size_t i = 0; i < step.attributed->len; i++) {
        player->attributed_epochs[g_array_index(step.attributed, size_t, i)]++;
    }
    if (states[epoch] == EPOCH_UNKNOWN) {
        return;
    }
    int state = states[epoch] == EPOCH_VIOLATING ? VIOLATING : HEALTHY;
    bool onset = state == VIOLATING && epoch > 0 && states[epoch - 1] == EPOCH_HEALTHY;
    size_t period = (size_t)((time - replay->first_period) / replay->period_ms);
    Scorecard *scorecards[] = {&result->scorecard, &result->periods[period], &replay->scorecard,
                               &replay->periods[period]};
    for (size_t i = 0; i < G_N_ELEMENTS(scorecards); i++) {
        scorecard_count(scorecards[i], &step.prediction, state, onset);
    }
}

static void transfer(RunningInstance *from, RunningInstance *players, size_t count, TimeMs now) {
    for (size_t i = 0; from->admitted && i < from->admitted->len; i++) {
        const Model *model = &g_array_index(from->admitted, Binding, i).model;
        for (RunningInstance *to = players; to < players + count; to++) {
            to->result->received_count +=
                to != from &&
                learner_adopt(to->learner, model, from->result->history->feed.instance, now);
        }
    }
    from->admitted = NULL;
}

static int compare_attributed(const void *a, const void *b) {
    const SeriesAttributed *left = a;
    const SeriesAttributed *right = b;
    if (left->epochs != right->epochs) {
        return left->epochs > right->epochs ? -1 : 1;
    }
    return strcmp(left->name, right->name);
}

static void player_finish(RunningInstance *player) {
    InstanceReplay *result = player->result;
    const Columns *columns = learner_columns(player->learner);
    for (size_t column = 0; column < columns_count(columns); column++) {
        Source source = columns_source(columns, column);
        result->series_counts[source.kind] += !source.owner && !columns_excluded(columns)[column];
        if (player->attributed_epochs[column] > 0) {
            SeriesAttributed series = {
                columns_name(columns, column), columns_message(columns, column), source.kind,
                columns_key(columns, column).kin, player->attributed_epochs[column]};
            g_array_append_val(result->attributed, series);
        }
    }
    g_array_sort(result->attributed, compare_attributed);
    result->ensemble = learner_ensemble(player->learner);
    learner_free(player->learner);
    g_free(player->attributed_epochs);
}

static void count_shared(Replay *replay) {
    /* A series' kin -> on how many instances in a row, from the first, it was attributed. */
    g_autoptr(GHashTable) streaks = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (size_t index = 0; index < replay->instance_count; index++) {
        const GArray *attributed = replay->instances[index].attributed;
        for (size_t i = 0; i < attributed->len; i++) {
            SeriesAttributed *series = &g_array_index(attributed, SeriesAttributed, i);
            if (GPOINTER_TO_SIZE(g_hash_table_lookup(streaks, &series->kin)) == index) {
                g_hash_table_insert(streaks, &series->kin, GSIZE_TO_POINTER(index + 1));
                replay->shared_counts[series->kind] += index + 1 == replay->instance_count;
            }
        }
    }
}

static void play(Replay *replay, RunningInstance *players, Notices *notices) {
    size_t count = replay->instance_count;
    uint64_t done = 0;
    uint64_t total = 0;
    for (size_t i = 0; i < count; i++) {
        total += frame_epoch_count(players[i].frame);
    }
    while (done < total) {
        TimeMs now = NEVER;
        for (size_t i = 0; i < count; i++) {
            now = MIN(now, player_due(&players[i]));
        }
        for (size_t i = 0; i < count; i++) {
            if (player_due(&players[i]) == now) {
                player_step(&players[i], replay);
                done++;
            }
        }
        for (size_t i = 0; i < count && !replay->options.no_transfer; i++) {
            transfer(&players[i], players, count, now);
        }
        notices_progress(notices, "replaying", done, total);
    }
}

Replay *replay_run(const History *histories, size_t count, ReplayOptions options,
                   Notices *notices) {
    Replay *replay = g_new(Replay, 1);
    *replay = (Replay){
        .options = options, .instances = g_new(InstanceReplay, count), .instance_count = count};
    choose_periods(replay, histories);
    g_autofree RunningInstance *players = g_new(RunningInstance, count);
    for (size_t i = 0; i < count; i++) {
        players[i] = player_start(replay, histories, i, notices);
    }
    play(replay, players, notices);
    for (size_t i = 0; i < count; i++) {
        player_finish(&players[i]);
    }
    count_shared(replay);
    return replay;
}

void replay_free(Replay *replay) {
    if (!replay) {
        return;
    }
    for (size_t i = 0; i < replay->instance_count; i++) {
        InstanceReplay *instance = &replay->instances[i];
        g_free(instance->predictions);
        g_free(instance->periods);
        g_array_unref(instance->added);
        g_array_unref(instance->attributed);
        ensemble_free(instance->ensemble);
    }
    g_free(replay->instances);
    g_free(replay->periods);
    g_free(replay);
}
