#include "serve/fleet/shard_answer.h"

#include "base/error.h"
#include "store/models.h"

/* The window in memory will do if it lacks at most one part in so many of the baseline. */
enum { BASELINE_PARTS = 10 };

static bool has_read(const ServiceStatus *status, const ShardQuestion *question) {
    return status->snapshot && status->snapshot->window.end >= question->time.end;
}

bool answer_is_due(Service *service, const ShardQuestion *question) {
    g_auto(ServiceStatus) status = service_status(service);
    return has_read(&status, question) || status.error;
}

static bool holds_baseline(const Snapshot *snapshot, const ShardQuestion *question) {
    const GArray *recent = question->recent;
    TimeMs start = recent->len ? g_array_index(recent, TimeRange, 0).start : question->time.start;
    start = MIN(start, question->time.start);
    return snapshot->window.start <= start + (question->time.start - start) / BASELINE_PARTS;
}

/* From the window in memory; or, when the lead is catching up, from the sources. */
static ShardFindings *findings_make(Service *service, const Snapshot *latest,
                                    const ShardQuestion *question, const int *stop, Store *store,
                                    GError **error) {
    g_autoptr(Snapshot) snapshot =
        holds_baseline(latest, question)
            ? snapshot_widen(latest, store, error)
            : snapshot_around(latest->config, service_pushes(service), question->time,
                              service_now(service), stop, store, NULL, error);
    g_autoptr(Ensemble) models =
        snapshot ? store_load_models(store, config_instance(snapshot->config), true, error) : NULL;
    if (!models) {
        return NULL;
    }
    DiagnoseOptions options = snapshot->options;
    options.models = models;
    ShardFindings *findings =
        snapshot->observations ? question_answer(question, snapshot->observations, &options) : NULL;
    if (!findings) {
        error_set(error, ERROR_INPUT, "it has no data in the incident");
    }
    return findings;
}

ShardAnswer answer_find(Service *service, const char *shard, const ShardQuestion *question,
                        const int *stop) {
    g_auto(ServiceStatus) status = service_status(service);
    g_autoptr(GError) error = NULL;
    ShardAnswer answer = {.shard = shard};
    Store *store = has_read(&status, question) ? service_borrow_store(service, &error) : NULL;
    if (store) {
        answer.findings = findings_make(service, status.snapshot, question, stop, store, &error);
        service_return_store(service, store);
    }
    if (!answer.findings) {
        answer.failure_text = g_strdup(error ? error->message : status.error);
    } else if (status.error) {
        blind_spots_add(answer.findings->blind_spots, BLIND_PARTIAL, NULL, (TimeRange){0},
                        "the shard %s could not read everything: %s", shard, status.error);
    }
    return answer;
}
