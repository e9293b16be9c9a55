/* Replays files three ways, and prints a CSV of how each predictor did on each instance.
 * paper.py runs this as: STRATEGY transfer|alone SLO FILE...
 *
 * A blind replay is not told the states of the last third of each history, and only that third is
 * judged. */
#include <stdio.h>
#include <stdlib.h>

#include "ingest/files/recordings.h"

enum { FIRST_FILE = 4 };

static void print_rates(const char *measure, const InstanceReplay *instance,
                        const EpochState *truth, size_t first, size_t end) {
    for (Predictor predictor = 0; predictor < PREDICTOR_COUNT; predictor++) {
        Confusion confusion = {0};
        for (size_t epoch = first; epoch < end; epoch++) {
            if (truth[epoch] != EPOCH_UNKNOWN) {
                confusion_count(&confusion, truth[epoch] == EPOCH_VIOLATING,
                                instance->predictions[epoch].alarms[predictor]);
            }
        }
        printf("%s,%s,%s,%zu,%zu,%zu,%zu\n", measure, instance->history->feed.instance,
               predictor_name(predictor), confusion.epochs[HEALTHY], confusion.alarms[HEALTHY],
               confusion.epochs[VIOLATING], confusion.alarms[VIOLATING]);
    }
}

static size_t length_of(const History *history) {
    return frame_epoch_count(history->feed.observations->frame);
}

static size_t first_hidden(const History *history) {
    return (2 * length_of(history) + 1) / 3;
}

static void measure(const char *name, const GArray *histories, ReplayOptions options, bool blind) {
    const History *whole = &g_array_index(histories, History, 0);
    g_autofree History *shown = g_memdup2(whole, histories->len * sizeof *whole);
    g_autoptr(GPtrArray) copies = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; blind && i < histories->len; i++) {
        EpochState *states = g_new0(EpochState, length_of(&whole[i]));
        shown[i].states = memcpy(states, whole[i].states, first_hidden(&whole[i]) * sizeof *states);
        g_ptr_array_add(copies, states);
    }
    g_autoptr(Replay) replay = replay_run(shown, histories->len, options, NULL);
    for (size_t i = 0; i < histories->len; i++) {
        print_rates(name, &replay->instances[i], whole[i].states,
                    blind ? first_hidden(&whole[i]) : 0, length_of(&whole[i]));
    }
}

int main(int argc, char **argv) {
    if (argc <= FIRST_FILE) {
        fputs("usage: bench_replay_rates STRATEGY transfer|alone SLO FILE...\n", stderr);
        return EXIT_FAILURE;
    }
    g_autoptr(Config) config = config_new(0);
    for (int i = FIRST_FILE; i < argc; i++) {
        g_ptr_array_add(config->inputs, g_strdup(argv[i]));
    }
    ReplayOptions options = {.no_transfer = g_str_equal(argv[2], "alone")};
    g_autoptr(GError) error = NULL;
    bool ok =
        config_choose(argv[1], STRATEGY_NAMES, STRATEGY_COUNT, &options.learner.strategy, &error) &&
        config_set(config, "slo", argv[3], &error);
    g_autoptr(GArray) histories = ok ? recordings_load(config, NULL, &error) : NULL;
    if (!histories) {
        fprintf(stderr, "%s\n", error->message);
        return EXIT_FAILURE;
    }
    puts("measure,instance,predictor,healthy,false_alarms,violating,detected");
    measure("blind", histories, options, true);
    options.learner.vote = VOTE_BRIER;
    measure("paper", histories, options, false);
    measure("paper blind", histories, options, true);
    return EXIT_SUCCESS;
}
