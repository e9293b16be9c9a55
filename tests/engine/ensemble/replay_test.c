#include "engine/ensemble/replay.h"

#include "support/check.h"
#include "support/trace.h"

enum { EPOCHS = 900 };
#define DISK "app_disk_used_percent"
#define CPU "app_cpu_percent"
#define ORDERS "app_orders"
#define WRAPPER "log_wrapper_cannot_start"
#define TIMEOUT "log_database_timeout"

typedef struct {
    Observations *trace;
    EpochState states[EPOCHS];
    History history;
} Instance;

static void instance_free(Instance *instance) {
    observations_free(instance->trace);
    g_free(instance);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Instance, instance_free)

static Instance *instance_new(const char *name, guint32 seed, double inertia) {
    static const char *const names[] = {DISK, CPU, ORDERS, WRAPPER, TIMEOUT, NULL};
    Instance *instance = g_new(Instance, 1);
    instance->trace = trace_new((TraceShape){names, 50, EPOCHS, inertia, seed});
    for (size_t epoch = 0; epoch < EPOCHS; epoch++) {
        instance->states[epoch] = EPOCH_HEALTHY;
    }
    instance->history =
        (History){{.instance = name, .observations = instance->trace}, instance->states};
    return instance;
}

static void set_state(Instance *instance, size_t first, size_t end, EpochState state) {
    for (size_t epoch = first; epoch < end; epoch++) {
        instance->states[epoch] = state;
    }
}

static void strike(Instance *instance, size_t first, size_t end, const char *series) {
    set_state(instance, first, end, EPOCH_VIOLATING);
    trace_shift(instance->trace, series, first, end, 25);
}

static Replay *replay_one(const Instance *instance, Strategy strategy) {
    return replay_run(&instance->history, 1, (ReplayOptions){.learner.strategy = strategy}, NULL);
}

static size_t attributed_epochs(const InstanceReplay *result, const char *name) {
    for (size_t i = 0; i < result->attributed->len; i++) {
        const SeriesAttributed *series = &g_array_index(result->attributed, SeriesAttributed, i);
        if (strcmp(series->name, name) == 0) {
            return series->epochs;
        }
    }
    return 0;
}

static size_t alarm_count(const InstanceReplay *result, size_t first, size_t end) {
    size_t count = 0;
    for (size_t epoch = first; epoch < end; epoch++) {
        count += result->predictions[epoch].alarms[PREDICTOR_VOTE];
    }
    return count;
}

/* Over seven violations that no series has to do with. */
static size_t models_from_noise(guint32 seed, double inertia, size_t first_onset) {
    g_autoptr(Instance) instance = instance_new("east", seed, inertia);
    for (size_t i = 0; i < 7; i++) {
        size_t onset = first_onset + 110 * i;
        set_state(instance, onset, onset + MIN_CLASS_EPOCHS + seed, EPOCH_VIOLATING);
    }
    g_autoptr(Replay) replay = replay_one(instance, seed % STRATEGY_COUNT);
    return replay->instances->added->len;
}

TEST(pure_noise_admits_no_model) {
    for (guint32 seed = 0; seed < 30; seed++) {
        assert_int_equal(models_from_noise(seed, 0, MIN_CLASS_EPOCHS), 0);
    }
}

/* A long burst of a message can cover a violation by chance, and then nothing tells it from a
 * cause. */
TEST(noise_that_wanders_admits_a_model_for_under_one_violation_in_thirty) {
    size_t count = 0;
    for (guint32 seed = 0; seed < 43; seed++) {
        count += models_from_noise(seed, 0.9, 150);
    }
    assert_true(30 * count < 43 * 7);
}

/* Two instances with several problems; from `fork` on, they have other values and states. */
static void make_pair(Instance *pair[2], size_t fork) {
    for (guint32 i = 0; i < 2; i++) {
        pair[i] = instance_new(i ? "west" : "east", i, 0.5);
        for (size_t onset = 100 + 40 * i; onset + 30 < EPOCHS; onset += 150) {
            strike(pair[i], onset, onset + 30, onset % 300 < 150 ? DISK : TIMEOUT);
        }
        Frame *frame = pair[i]->trace->frame;
        for (size_t series = 0; series < frame_series_count(frame); series++) {
            trace_shift(pair[i]->trace, frame_series(frame, series)->name, MIN(fork + 1, EPOCHS),
                        EPOCHS, 99);
        }
        for (size_t epoch = fork; epoch < EPOCHS; epoch++) {
            pair[i]->states[epoch] =
                pair[i]->states[epoch] == EPOCH_HEALTHY ? EPOCH_VIOLATING : EPOCH_HEALTHY;
        }
    }
}

static void predict_pair(size_t fork, VoteRule rule, Prediction predictions[2][EPOCHS]) {
    Instance *pair[2];
    make_pair(pair, fork);
    History histories[] = {pair[0]->history, pair[1]->history};
    g_autoptr(Topology) dependencies = topology_new();
    topology_add_call(dependencies, "west", "east");
    g_autoptr(Replay) replay = replay_run(
        histories, 2, (ReplayOptions){.learner.vote = rule, .dependencies = dependencies}, NULL);
    for (size_t i = 0; i < 2; i++) {
        memcpy(predictions[i], replay->instances[i].predictions, sizeof *predictions);
        instance_free(pair[i]);
    }
}

TEST(changing_the_future_or_the_present_state_never_changes_a_prediction) {
    for (VoteRule rule = 0; rule < VOTE_COUNT; rule++) {
        Prediction whole[2][EPOCHS];
        predict_pair(EPOCHS, rule, whole);
        for (size_t fork = 100; fork < EPOCHS - 50; fork += 37) {
            Prediction forked[2][EPOCHS];
            predict_pair(fork, rule, forked);
            assert_memory_equal(whole[0], forked[0], (fork + 1) * sizeof(Prediction));
            assert_memory_equal(whole[1], forked[1], (fork + 1) * sizeof(Prediction));
            assert_memory_not_equal(whole, forked, sizeof whole);
        }
    }
}

/* Huang et al., section 4.1.3. An earlier problem, which the orders do not show, stays in their
 * window unless another source's model ends it. */
TEST(a_full_disk_is_attributed_to_its_metric_and_message_and_segmentation_adds_the_third_source) {
    g_autoptr(Instance) instance = instance_new("east", 1, 0.3);
    strike(instance, 100, 160, CPU);
    for (size_t onset = 300; onset < EPOCHS; onset += 400) {
        size_t end = onset + (onset == 300 ? 24 : 15);
        strike(instance, onset, end, DISK);
        strike(instance, onset, end, WRAPPER);
        strike(instance, onset, end, ORDERS);
    }
    for (Strategy strategy = STRATEGY_SEGMENTED; strategy <= STRATEGY_INDEPENDENT; strategy++) {
        g_autoptr(Replay) replay = replay_one(instance, strategy);
        assert_true(attributed_epochs(replay->instances, DISK) >= 15);
        assert_int_equal(attributed_epochs(replay->instances, ORDERS) >= 15,
                         strategy == STRATEGY_SEGMENTED);
        assert_true(strategy == STRATEGY_INDEPENDENT ||
                    attributed_epochs(replay->instances, WRAPPER) >= 15);
        assert_int_equal(alarm_count(replay->instances, 700, 701), 1);
    }
}

/* Huang et al., section 4.2.4. */
TEST(a_problem_too_rare_on_one_replica_is_recognised_with_the_model_of_another) {
    g_autoptr(Instance) busy = instance_new("busy", 1, 0.3);
    g_autoptr(Instance) calm = instance_new("calm", 2, 0.3);
    strike(busy, 200, 260, TIMEOUT);
    for (size_t onset = 400; onset < 850; onset += 50) {
        strike(calm, onset, onset + 1, TIMEOUT);
    }
    History histories[] = {busy->history, calm->history};
    for (size_t transfer = 0; transfer < 2; transfer++) {
        g_autoptr(Replay) replay =
            replay_run(histories, 2, (ReplayOptions){.no_transfer = !transfer}, NULL);
        const InstanceReplay *result = &replay->instances[1];
        assert_int_equal(result->added->len, 0);
        assert_int_equal(result->received_count, transfer);
        assert_int_equal(attributed_epochs(result, TIMEOUT), 9 * transfer);
        assert_int_equal(result->scorecard.onsets, 9);
        assert_true(transfer ? result->scorecard.onset_alarms[PREDICTOR_VOTE] >= 8
                             : result->scorecard.onset_alarms[PREDICTOR_VOTE] == 0);
        assert_int_equal(replay->shared_counts[SOURCE_LOGS], transfer);
    }
}

TEST(a_transferred_model_that_is_wrong_here_raises_no_alarm) {
    g_autoptr(Instance) small = instance_new("small", 1, 0.3);
    g_autoptr(Instance) large = instance_new("large", 2, 0.3);
    strike(small, 100, 140, CPU);
    trace_shift(large->trace, CPU, 0, EPOCHS, 25);
    set_state(large, 200, EPOCHS, EPOCH_UNKNOWN);
    History histories[] = {small->history, large->history};
    g_autoptr(Replay) replay = replay_run(histories, 2, (ReplayOptions){0}, NULL);
    assert_int_equal(replay->instances[1].received_count, 1);
    assert_int_equal(alarm_count(&replay->instances[1], 0, EPOCHS), 0);
}

TEST(a_known_problem_is_found_blind_and_adds_no_second_model) {
    g_autoptr(Instance) instance = instance_new("east", 3, 0.3);
    for (size_t onset = 60; onset < 260; onset += 80) {
        strike(instance, onset, onset + 40, DISK);
    }
    set_state(instance, 190, EPOCHS, EPOCH_UNKNOWN);
    g_autoptr(Replay) replay = replay_one(instance, STRATEGY_SEGMENTED);
    assert_int_equal(replay->instances->added->len, 1);
    assert_int_equal(alarm_count(replay->instances, 190, 220), 0);
    assert_int_equal(alarm_count(replay->instances, 225, 260), 35);
    assert_int_equal(replay->scorecard.of[PREDICTOR_VOTE].epochs[VIOLATING], 80);
}

TEST(a_violation_that_nothing_explains_does_not_spoil_the_next) {
    g_autoptr(Instance) instance = instance_new("east", 4, 0.3);
    set_state(instance, 100, 160, EPOCH_VIOLATING);
    strike(instance, 400, 415, DISK);
    for (Strategy strategy = 0; strategy < STRATEGY_COUNT; strategy++) {
        g_autoptr(Replay) replay = replay_one(instance, strategy);
        assert_int_equal(replay->instances->added->len, 1);
        assert_string_equal(g_array_index(replay->instances->added, ModelAdded, 0).series[0], DISK);
    }
}

TEST(a_dependency_is_consulted_only_when_the_instance_itself_explains_nothing) {
    g_autoptr(Instance) shop = instance_new("shop", 1, 0.3);
    g_autoptr(Instance) bank = instance_new("bank", 2, 0.3);
    strike(shop, 100, 140, CPU);
    trace_shift(bank->trace, ORDERS, 100, 140, 25);
    set_state(shop, 400, 440, EPOCH_VIOLATING);
    trace_shift(bank->trace, DISK, 400, 440, 25);
    g_autoptr(Topology) dependencies = topology_new();
    topology_add_call(dependencies, "shop", "bank");
    topology_add_call(dependencies, "shop", "post");
    History histories[] = {shop->history, bank->history};
    g_autoptr(Notices) notices = notices_new(NULL, NULL);
    g_autoptr(Replay) replay =
        replay_run(histories, 2, (ReplayOptions){.dependencies = dependencies}, notices);
    assert_int_equal(replay->instances->attributed->len, 2);
    assert_true(attributed_epochs(replay->instances, CPU) > 0);
    assert_true(attributed_epochs(replay->instances, "bank/" DISK) > 0);
    assert_contains(notices_warning(notices, 0), "shop depends on post");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pure_noise_admits_no_model),
        cmocka_unit_test(noise_that_wanders_admits_a_model_for_under_one_violation_in_thirty),
        cmocka_unit_test(changing_the_future_or_the_present_state_never_changes_a_prediction),
        cmocka_unit_test(
            a_full_disk_is_attributed_to_its_metric_and_message_and_segmentation_adds_the_third_source),
        cmocka_unit_test(a_problem_too_rare_on_one_replica_is_recognised_with_the_model_of_another),
        cmocka_unit_test(a_transferred_model_that_is_wrong_here_raises_no_alarm),
        cmocka_unit_test(a_known_problem_is_found_blind_and_adds_no_second_model),
        cmocka_unit_test(a_violation_that_nothing_explains_does_not_spoil_the_next),
        cmocka_unit_test(a_dependency_is_consulted_only_when_the_instance_itself_explains_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
