#include "ingest/prometheus/fetch_result.h"

#include "base/array.h"
#include "config/mismatches.h"
#include "ingest/prometheus/subject.h"

#define FETCHED "what was fetched"

GPtrArray *tracks_new(void) {
    return g_ptr_array_new_with_free_func((GDestroyNotify)track_free);
}

void tracks_collect(GPtrArray *tracks, Collection *collection) {
    for (guint i = 0; i < tracks->len; i++) {
        collection_adopt_track(collection, g_steal_pointer(&tracks->pdata[i]));
    }
    g_ptr_array_set_size(tracks, 0);
}

static Track *track_copy(const Track *track) {
    Track *copy = track_new(track->info->name, track->info->input);
    copy->counter_hint = track->counter_hint;
    copy->samples = track->samples ? g_array_copy(track->samples) : NULL;
    copy->info->kind = track->info->kind;
    copy->info->unit = track->info->unit;
    copy->info->query = track->info->query;
    copy->info->means = track->info->means;
    return copy;
}

Observations *tracks_observe(const GPtrArray *tracks, LoadOptions options, TimeMs step_ms,
                             GError **error) {
    options.read = (ReadOptions){.step_ms = step_ms,
                                 .memory_limit = options.read.memory_limit,
                                 .slo_secrets = options.read.slo_secrets};
    g_auto(Loader) loader = loader_make(&options, NULL);
    for (guint i = 0; i < tracks->len; i++) {
        collection_adopt_track(loader.collection, track_copy(tracks->pdata[i]));
    }
    Observations *observations = loader_finish(&loader, FETCHED, error);
    if (observations) {
        subjects_interpret(observations);
    }
    return observations;
}

static void held_file_clear(void *data) {
    HeldFile *file = data;
    g_free(file->name);
    g_bytes_unref(file->bytes);
}

FetchResult *fetch_result_new(void) {
    FetchResult *fetch_result = g_new(FetchResult, 1);
    *fetch_result = (FetchResult){tracks_new(), array_new(sizeof(HeldFile), held_file_clear),
                                  notices_new(NULL, NULL), notices_new(NULL, NULL), 0};
    return fetch_result;
}

FetchResult *fetch_result_copy(const FetchResult *fetch_result) {
    FetchResult *copy = fetch_result_new();
    for (guint i = 0; i < fetch_result->tracks->len; i++) {
        g_ptr_array_add(copy->tracks, track_copy(fetch_result->tracks->pdata[i]));
    }
    for (guint i = 0; i < fetch_result->files->len; i++) {
        const HeldFile *file = &g_array_index(fetch_result->files, HeldFile, i);
        fetch_result_add_file(copy, file->name, g_bytes_ref(file->bytes));
    }
    for (size_t i = 0; i < notices_warning_count(fetch_result->gaps); i++) {
        notices_warn(copy->gaps, "%s", notices_warning(fetch_result->gaps, i));
    }
    return copy;
}

void fetch_result_free(FetchResult *fetch_result) {
    if (fetch_result) {
        g_ptr_array_unref(fetch_result->tracks);
        g_array_unref(fetch_result->files);
        notices_free(fetch_result->gaps);
        notices_free(fetch_result->warnings);
        g_free(fetch_result);
    }
}

void fetch_result_add_file(FetchResult *fetch_result, const char *name, GBytes *bytes) {
    g_array_append_vals(fetch_result->files, &(HeldFile){g_strdup(name), bytes}, 1);
}

static bool read_inputs(Loader *loader, const FetchResult *fetch_result, const Config *config,
                        GError **error) {
    loader->has_several = true;
    loader->written = fetch_result->written;
    for (guint i = 0; i < config->inputs->len; i++) {
        if (!loader_read(loader, config->inputs->pdata[i], error)) {
            return false;
        }
    }
    for (guint i = 0; i < fetch_result->files->len; i++) {
        const HeldFile *file = &g_array_index(fetch_result->files, HeldFile, i);
        gsize size = 0;
        const void *bytes = g_bytes_get_data(file->bytes, &size);
        InputStream *stream = input_stream_from_bytes(file->name, bytes, size, error);
        if (!stream || !loader_read_stream(loader, stream, error)) {
            return false;
        }
    }
    return true;
}

Observations *fetch_result_observe(FetchResult *fetch_result, const FetchTerms *terms,
                                   const Config *config, Notices *notices, GError **error) {
    LoadOptions options = fetch_terms_load_options(terms, config);
    g_auto(Loader) loader = loader_make(&options, notices);
    tracks_collect(fetch_result->tracks, loader.collection);
    for (size_t i = 0; i < notices_warning_count(fetch_result->warnings); i++) {
        notices_warn(notices, "%s", notices_warning(fetch_result->warnings, i));
    }
    Observations *observations = read_inputs(&loader, fetch_result, config, error)
                                     ? loader_finish(&loader, FETCHED, error)
                                     : NULL;
    for (size_t i = 0; i < notices_warning_count(fetch_result->gaps); i++) {
        const char *gap = notices_warning(fetch_result->gaps, i);
        if (observations) {
            blind_spots_add(observations->blind_spots, BLIND_PARTIAL, NULL, (TimeRange){0}, "%s",
                            gap);
        } else {
            notices_warn(notices, "%s", gap);
        }
    }
    if (observations) {
        subjects_interpret(observations);
        config_warn_of_mismatches(config, observations, notices);
    }
    return observations;
}
