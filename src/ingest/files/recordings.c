#include "ingest/files/recordings.h"

#include "base/array.h"
#include "base/error.h"
#include "base/names.h"
#include "ingest/files/configured_files.h"

static void history_clear(void *data) {
    History *history = data;
    observations_free((Observations *)history->feed.observations);
    g_free((size_t *)history->feed.excluded);
    g_free((EpochState *)history->states);
}

static const char *instance_of(const char *path) {
    g_autofree char *name = g_path_get_basename(path);
    name[strcspn(name, ".")] = '\0';
    return name_intern(*name && !g_str_equal(path, "-") ? name : DEFAULT_INSTANCE);
}

static int compare_paths(const void *a, const void *b) {
    return strcmp(instance_of(*(char *const *)a), instance_of(*(char *const *)b));
}

static bool apply_objective(const char *text, const Observations *observations, EpochState *worst,
                            GArray *excluded, Notices *notices, GError **error) {
    g_autoptr(Objective) objective = objective_new(text, observations, notices, error);
    if (!objective) {
        return false;
    }
    g_auto(EpochSet) all = epoch_set_in_range(observations->frame, frame_span(observations->frame));
    objective_learn(objective, &all);
    g_autofree EpochState *states = objective_states(objective);
    for (size_t epoch = 0; epoch < all.count; epoch++) {
        worst[epoch] = MAX(worst[epoch], states[epoch]);
    }
    size_t count = 0;
    const size_t *series = objective_series(objective, &count);
    g_array_append_vals(excluded, series, (guint)count);
    return true;
}

static bool judge_epochs(const Config *config, History *history, Notices *notices, GError **error) {
    const Observations *observations = history->feed.observations;
    g_autofree EpochState *states = g_new0(EpochState, frame_epoch_count(observations->frame));
    g_autoptr(GArray) excluded = g_array_new(false, false, sizeof(size_t));
    for (size_t i = 0; i < config->objectives->len; i++) {
        if (!apply_objective(config->objectives->pdata[i], observations, states, excluded, notices,
                             error)) {
            return false;
        }
    }
    for (size_t i = 0; i < config->maintenance->len; i++) {
        g_auto(EpochSet) epochs = epoch_set_in_range(
            observations->frame, g_array_index(config->maintenance, TimeRange, i));
        for (size_t at = 0; at < epochs.count; at++) {
            states[epochs.epochs[at]] = EPOCH_UNKNOWN;
        }
    }
    history->states = g_steal_pointer(&states);
    history->feed.excluded = g_array_steal(excluded, &history->feed.excluded_count);
    return true;
}

GArray *recordings_load(Config *config, Notices *notices, GError **error) {
    if (config->inputs->len == 0 || config->objectives->len == 0) {
        error_set(
            error, ERROR_INPUT, "%s",
            config->inputs->len == 0
                ? "no input: name each instance's files, as in east.csv east.db.log west.csv"
                : "nothing says which epochs were bad: give --slo, such as 'latency < 500ms'");
        return NULL;
    }
    LoadOptions options = configured_load_options(config);
    g_ptr_array_sort(config->inputs, compare_paths);
    g_autoptr(GArray) histories = array_new(sizeof(History), history_clear);
    for (const char *const *path = config_list(config->inputs); *path;) {
        InstanceData feed = {.instance = instance_of(*path), .aliases = config->aliases};
        g_autoptr(GPtrArray) paths = g_ptr_array_new_null_terminated(1, NULL, true);
        while (*path && instance_of(*path) == feed.instance) {
            g_ptr_array_add(paths, (char *)*path++);
        }
        options.logs.instance = feed.instance;
        feed.observations = observations_load(config_list(paths), &options, notices, error);
        g_array_append_vals(histories, &(History){feed, NULL}, 1);
        if (!feed.observations ||
            !judge_epochs(config, &g_array_index(histories, History, histories->len - 1), notices,
                          error)) {
            g_prefix_error(error, "instance %s (files named %s.*): ", feed.instance, feed.instance);
            return NULL;
        }
    }
    return g_steal_pointer(&histories);
}
