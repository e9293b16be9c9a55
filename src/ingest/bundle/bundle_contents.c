#include "ingest/bundle/bundle_contents.h"

#include <sys/stat.h>

#include "base/error.h"
#include "base/limits.h"
#include "base/names.h"
#include "engine/series/label_secrets.h"
#include "engine/series/slo_mention.h"
#include "ingest/files/redacted_file.h"
#include "ingest/files/span_file.h"

enum { HEAD_BYTES = 64 * 1024 };

typedef struct {
    LoadOptions options;
    Redactor *redactor;
    FetchResult *contents;
} Packing;

static char *metric_redact(const Packing *packing, const char *metric) {
    g_autofree char *expression =
        strchr(metric, '{') ? redact_matchers(packing->redactor, metric) : g_strdup(metric);
    if (slo_mention_spells(packing->options.objectives, expression)) {
        return g_steal_pointer(&expression);
    }
    char *redacted =
        metric_may_hold_secret(metric) ? redact_text(packing->redactor, slice_of(metric)) : NULL;
    return redacted ? redacted : g_strdup(metric);
}

/* NULL if it has no secret. */
static char *name_redact(const Packing *packing, const SeriesInfo *info) {
    if (!packing->redactor) {
        return NULL;
    }
    g_autofree char *metric = metric_redact(packing, info->metric);
    g_autoptr(GPtrArray) values = g_ptr_array_new_with_free_func(g_free);
    g_autofree Label *labels = g_memdup2(info->labels, info->label_count * sizeof *labels);
    for (size_t i = 0; i < info->label_count; i++) {
        char *value =
            redact_value(packing->redactor, slice_of(labels[i].key), slice_of(labels[i].value));
        if (value) {
            g_ptr_array_add(values, value);
            labels[i].value = value;
        }
    }
    return values->len > 0 || !g_str_equal(metric, info->metric)
               ? series_name_format(metric, labels, info->label_count)
               : NULL;
}

static void track_pack(const Packing *packing, const Track *track, const char *input) {
    g_autofree char *name = name_redact(packing, track->info);
    /* The pattern may have matched the secret, and would not match what stands for it. */
    if (name && series_info_matches_any(track->info, packing->options.read.ignore)) {
        return;
    }
    g_autofree char *query = redact_matchers(packing->redactor, track->info->query);
    Track *copy = track_new(name ? name : track->info->name, input);
    copy->counter_hint = track->counter_hint;
    copy->info->kind = track->info->kind;
    copy->info->unit = track->info->unit;
    copy->info->means = track->info->means;
    copy->info->query = name_intern(query);
    if (track->samples) {
        copy->samples = g_array_ref(track->samples);
    } else if (track->sheet) {
        copy->samples = g_array_new(false, false, sizeof(Sample));
        g_array_set_size(copy->samples, (guint)track_gather(track, copy->samples, NULL).count);
    }
    g_ptr_array_add(packing->contents->tracks, copy);
}

static void notice_pack(const Packing *packing, const char *text, Notices *to) {
    g_autofree char *redacted =
        packing->redactor ? redact_text(packing->redactor, slice_of(text)) : NULL;
    notices_warn(to, "%s", redacted ? redacted : text);
}

static InputStream *stream_of(const HeldFile *file, GError **error) {
    gsize size = 0;
    const void *bytes = g_bytes_get_data(file->bytes, &size);
    return input_stream_from_bytes(file->name, bytes, size, error);
}

/* Spans are not read, since they are kept as text in any case. */
static bool metrics_read(Loader *loader, const HeldFile *file, GError **error) {
    g_autoptr(InputStream) stream = stream_of(file, error);
    InputBlock head;
    loader->has_several = true;
    return stream && input_stream_peek(stream, HEAD_BYTES, &head, error) &&
           (span_file_recognise(head) != SPANS_NONE ||
            loader_read_stream(loader, g_steal_pointer(&stream), error));
}

static bool secret_find(const Packing *packing, const HeldFile *file, const GPtrArray *tracks,
                        bool *found, GError **error) {
    for (guint i = 0; i < tracks->len && !*found; i++) {
        g_autofree char *name = name_redact(packing, ((const Track *)tracks->pdata[i])->info);
        *found = name != NULL;
    }
    g_autoptr(InputStream) stream = stream_of(file, error);
    return stream && (*found || file_find_secret(stream, found, error));
}

/* A label may be a column, or a part of a header: only the reader of that format can tell. */
static void metrics_pack(const Packing *packing, const Loader *loader) {
    const GPtrArray *tracks = collection_tracks(loader->collection);
    for (guint i = 0; i < tracks->len; i++) {
        track_pack(packing, tracks->pdata[i], ((const Track *)tracks->pdata[i])->info->input);
    }
    for (size_t i = 0; i < notices_warning_count(loader->notices); i++) {
        notice_pack(packing, notices_warning(loader->notices, i), packing->contents->warnings);
    }
    for (guint i = 0; i < loader->blind_spots->len; i++) {
        notice_pack(packing, g_array_index(loader->blind_spots, BlindSpot, i).text,
                    packing->contents->gaps);
    }
}

static bool file_pack(const Packing *packing, const HeldFile *file, GError **error) {
    g_autoptr(Notices) notices = notices_new(NULL, NULL);
    g_auto(Loader) loader = loader_make(&packing->options, notices);
    const GPtrArray *tracks = collection_tracks(loader.collection);
    bool has_secret = false;
    if (packing->redactor && (!metrics_read(&loader, file, error) ||
                              !secret_find(packing, file, tracks, &has_secret, error))) {
        return false;
    }
    if (has_secret && tracks->len > 0) {
        metrics_pack(packing, &loader);
        return true;
    }
    g_autoptr(InputStream) stream = has_secret ? stream_of(file, error) : NULL;
    GBytes *bytes = !has_secret ? g_bytes_ref(file->bytes)
                    : stream    ? file_redact(stream, packing->redactor, error)
                                : NULL;
    if (bytes) {
        fetch_result_add_file(packing->contents, file->name, bytes);
    }
    return bytes != NULL;
}

static bool input_pack(const Packing *packing, char *path, GError **error) {
    struct stat status;
    g_autoptr(GMappedFile) file = stat(path, &status) == 0 && S_ISREG(status.st_mode)
                                      ? g_mapped_file_new(path, false, NULL)
                                      : NULL;
    if (!file) {
        return error_set(error, ERROR_INPUT,
                         "--save cannot keep %s; it needs a file that it can read twice", path);
    }
    if (g_mapped_file_get_length(file) >= LIMIT_BUNDLE_BYTES) {
        return error_set(error, ERROR_LIMIT, "a bundle holds at most %zu bytes; compress %s",
                         LIMIT_BUNDLE_BYTES, path);
    }
    packing->contents->written = MAX(packing->contents->written, status.st_mtime * SECOND_MS);
    g_autoptr(GBytes) bytes = g_mapped_file_get_bytes(file);
    return file_pack(packing, &(HeldFile){path, bytes}, error);
}

FetchResult *bundle_contents_new(const FetchResult *fetched, const FetchTerms *terms,
                                 const Config *config, Redactor *redactor, GError **error) {
    g_autoptr(FetchResult) contents = fetch_result_new();
    Packing packing = {fetch_terms_load_options(terms, config), redactor, contents};
    for (guint i = 0; i < fetched->tracks->len; i++) {
        track_pack(&packing, fetched->tracks->pdata[i], NULL);
    }
    bool ok = true;
    for (guint i = 0; ok && i < config->inputs->len; i++) {
        ok = input_pack(&packing, config->inputs->pdata[i], error);
    }
    for (guint i = 0; ok && i < fetched->files->len; i++) {
        ok = file_pack(&packing, &g_array_index(fetched->files, HeldFile, i), error);
    }
    for (size_t i = 0; i < notices_warning_count(fetched->gaps); i++) {
        notice_pack(&packing, notices_warning(fetched->gaps, i), contents->gaps);
    }
    return ok ? g_steal_pointer(&contents) : NULL;
}
