#include "serve/receive/live_options.h"

#include "base/limits.h"
#include "ingest/files/configured_files.h"
#include "serve/receive/objective_metrics.h"

/* Where culprit is scraped, its own metrics follow every incident, and explain none. */
#define OWN_SERIES "culprit_*"

#define USUAL_WINDOW_MS (6 * HOUR_MS)
enum { LEAST_WINDOW_EPOCHS = 360, MOST_WINDOW_EPOCHS = 1440 };

LiveOptions *live_options_new(const Config *config) {
    LiveOptions *options = g_new(LiveOptions, 1);
    *options = (LiveOptions){config_ref(config), g_ptr_array_new_null_terminated(1, NULL, true),
                             g_ptr_array_new_null_terminated(1, NULL, true),
                             configured_load_options(config)};
    g_ptr_array_extend(options->ignore, config->ignore, NULL, NULL);
    g_ptr_array_add(options->ignore, OWN_SERIES);
    g_ptr_array_extend(options->objectives, config->objectives, NULL, NULL);
    ReadOptions *read = &options->load.read;
    read->ignore = config_list(options->ignore);
    read->keep = (TimeRange){0, TALLY_END_MS};
    read->objectives = options->load.objectives = config_list(options->objectives);
    read->keeps_secrets = config->keeps_secrets;
    return options;
}

void live_options_free(LiveOptions *options) {
    g_ptr_array_unref(options->objectives);
    g_ptr_array_unref(options->ignore);
    config_free(options->config);
    g_free(options);
}

static MetricHint metric_hint(const char *metric, const void *data) {
    const LoadOptions *load = data;
    const Profiles *profiles = load->profiles;
    bool is_read = profiles_rules(profiles, metric) != NULL;
    MetricPlan plan = profiles_plan(profiles, metric);
    return (MetricHint){
        is_read ? plan.counter_hint : COUNTER_HINT_UNKNOWN,
        is_read || plan.left_out || plan.labels || plan.request != REQUEST_NONE,
        objective_metrics_admit(metric, &(ObjectiveMetrics){load->objectives, profiles})};
}

RegistryOptions live_options_for_registry(const LiveOptions *options, bool is_scraped) {
    const LoadOptions *load = &options->load;
    return (RegistryOptions){&load->read, load->profiles ? metric_hint : NULL, load, is_scraped};
}

TimeMs live_window(const Config *config, TimeMs step_ms) {
    return config->serve.window_ms ? config->serve.window_ms
                                   : CLAMP(USUAL_WINDOW_MS, LEAST_WINDOW_EPOCHS * step_ms,
                                           MOST_WINDOW_EPOCHS * step_ms);
}

size_t live_memory_limit(const Config *config) {
    return config->memory_limit ? config->memory_limit : LIMIT_MEMORY_BYTES;
}
