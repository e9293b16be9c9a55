#include "cli/fetching.h"

#include "base/error.h"
#include "base/unjudged.h"
#include "engine/belief/truth.h"
#include "ingest/bundle/bundle.h"
#include "ingest/fetch/fetch_job.h"
#include "ingest/files/configured_files.h"
#include "ingest/prometheus/api.h"
#include "report/journal_report.h"

#define RECENT_MS (15 * MINUTE_MS)

bool fetching_dry_run(Invocation *invocation, GError **error) {
    if (!remote_config_is_set(&invocation->config->remote)) {
        return error_set(error, ERROR_INPUT,
                         "--dry-run needs --prometheus URL, --loki URL or --jaeger URL");
    }
    g_autoptr(GArray) journal = journal_new();
    g_auto(FetchTerms) terms = fetch_terms_of(invocation->config);
    FetchRequest request = {.journal = journal, .notices = invocation->notices};
    g_autoptr(FetchResult) fetch_result =
        fetch_job_gather(invocation->config, request, &terms, error);
    if (!fetch_result) {
        return false;
    }
    for (size_t i = 0; i < notices_warning_count(fetch_result->gaps); i++) {
        notices_warn(invocation->notices, "%s", notices_warning(fetch_result->gaps, i));
    }
    if (invocation->json) {
        g_autofree char *json = journal_json(journal, invocation->notices);
        invocation_print(invocation, json);
    } else {
        g_auto(Page) page = invocation_page(invocation);
        journal_write_text(&page, journal);
        invocation_print(invocation, page.text->str);
    }
    return true;
}

/* A flag whose FILE was forgotten takes the next word, which may be an input. */
static bool check_save(const char *path, GError **error) {
    g_autofree char *folder = g_path_get_dirname(path);
    if (*path == '-' || !*path || !g_file_test(folder, G_FILE_TEST_IS_DIR)) {
        return error_set(error, ERROR_INPUT, "--save needs a FILE in a folder that exists");
    }
    return !g_file_test(path, G_FILE_TEST_EXISTS) || bundle_recognise(path) ||
           error_set(error, ERROR_INPUT,
                     "--save would overwrite %s, which is no bundle; name a new file", path);
}

static bool check_sources(const Invocation *invocation, const char *save, GError **error) {
    const Config *config = invocation->config;
    const RemoteConfig *remote = &config->remote;
    if (invocation->bundle && (save || remote_config_is_set(remote))) {
        return error_set(error, ERROR_INPUT,
                         "a bundle holds all of a diagnosis; give it without servers or --save");
    }
    const char *flag = remote->alert ? "alert" : remote->service ? "service" : NULL;
    if (flag && !remote->prometheus.endpoint.url) {
        return error_set(error, ERROR_INPUT, "--%s needs --prometheus URL", flag);
    }
    if (remote->prometheus.match && !remote->prometheus.endpoint.url) {
        notices_warn(invocation->notices,
                     "--match does not apply to files; see `ignore` in the config");
    }
    for (guint i = 0; i < config->inputs->len; i++) {
        if (bundle_recognise(config->inputs->pdata[i])) {
            return error_set(error, ERROR_INPUT, "%s is a bundle; give it as the first argument",
                             (const char *)config->inputs->pdata[i]);
        }
    }
    return !save || check_save(save, error);
}

static Observations *observe_files(Invocation *invocation, const FetchTerms *terms,
                                   GError **error) {
    return invocation->bundle
               ? fetch_result_observe(invocation->bundle, terms, invocation->config,
                                      invocation->notices, error)
               : configured_observations(invocation->config, invocation->notices, error);
}

/* `windows` and `save` may be NULL. */
static Observations *observe(Invocation *invocation, const GArray *windows, const char *save,
                             FetchTerms *terms, GError **error) {
    const Config *config = invocation->config;
    if (!check_sources(invocation, save, error)) {
        return NULL;
    }
    FetchRequest request = {windows, .notices = invocation->notices};
    g_autoptr(FetchResult) fetch_result = fetch_job_gather(config, request, terms, error);
    if (!fetch_result || (save && !bundle_write(save, fetch_result, terms, config, error))) {
        return NULL;
    }
    return remote_config_is_set(&config->remote)
               ? fetch_result_observe(fetch_result, terms, config, invocation->notices, error)
               : observe_files(invocation, terms, error);
}

Observations *fetching_observe(Invocation *invocation, const char *save, FetchTerms *terms,
                               GError **error) {
    return observe(invocation, NULL, save, terms, error);
}

Observations *fetching_observe_windows(Invocation *invocation, const GArray *windows,
                                       FetchTerms *terms, GError **error) {
    Observations *observations = observe(invocation, windows, NULL, terms, error);
    if (observations && remote_config_is_set(&invocation->config->remote)) {
        fetching_warn_of_gaps(invocation, observations);
    }
    return observations;
}

Observations *fetching_observe_recent(Invocation *invocation, FetchTerms *terms, GError **error) {
    if (invocation->arguments[0] || !remote_config_is_set(&invocation->config->remote)) {
        return observe_files(invocation, terms, error);
    }
    TimeMs now = invocation->config->time.now;
    terms->baseline =
        (TimeRange){time_range_is_empty(terms->keep) ? now - RECENT_MS : terms->keep.start, now};
    g_autoptr(GArray) windows = g_array_new(false, false, sizeof(LabelledWindow));
    g_array_append_vals(windows, &(LabelledWindow){.time = terms->baseline}, 1);
    return fetching_observe_windows(invocation, windows, terms, error);
}

void fetching_warn_of_gaps(Invocation *invocation, const Observations *observations) {
    for (guint i = 0; i < observations->blind_spots->len; i++) {
        const BlindSpot *spot = &g_array_index(observations->blind_spots, BlindSpot, i);
        if (spot->kind == BLIND_PARTIAL) {
            notices_unjudged(invocation->notices, spot->time, "%s", spot->text);
        }
    }
}
