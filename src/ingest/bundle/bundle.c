/* A tar file in gzip. Its members, in order: the manifest, which lists the series and the files;
 * all the series' samples, each a time and a value in 64 bits, little-endian; the files; and
 * the SHA-256 of all those, since the reader of gzip checks nothing. */
#include "ingest/bundle/bundle.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <glib/gstdio.h>

#include "base/error.h"
#include "base/input_stream.h"
#include "base/limits.h"
#include "base/names.h"
#include "ingest/bundle/bundle_contents.h"
#include "ingest/bundle/bundle_manifest.h"
#include "ingest/prometheus/api.h"

#define MANIFEST "culprit-bundle.json"
#define DIGEST "sha256"
#define FORMAT "2" /* 1 has no formats or warnings, and no series that came from a file */

static const char *const READABLE_FORMATS[] = {"1", FORMAT, NULL};
static const char *const HINTS[] = {[COUNTER_HINT_UNKNOWN] = "unknown",
                                    [COUNTER_HINT_EXPECTED] = "expected",
                                    [COUNTER_HINT_COUNTER] = "yes",
                                    [COUNTER_HINT_GAUGE] = "no"};

enum { DIGEST_BYTES = 64, READ_BYTES = 1 << 16, MOST_MEMBERS = 1 << 20 };

typedef struct archive Archive;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Archive, archive_free)

typedef union {
    Sample sample;
    uint64_t words[2];
} Packed;

static Packed swap_if_big_endian(Packed packed) {
    return (Packed){.words = {GUINT64_TO_LE(packed.words[0]), GUINT64_TO_LE(packed.words[1])}};
}

static void write_series(JsonWriter *writer, const GPtrArray *tracks) {
    json_begin_array(writer, "series");
    for (guint i = 0; i < tracks->len; i++) {
        const Track *track = tracks->pdata[i];
        guint count = track->samples ? track->samples->len : 0;
        g_autofree char *unit = unit_symbol(track->info->unit);
        json_begin_object(writer, NULL);
        json_write_string(writer, "name", track->info->name);
        json_write_string(writer, "kind", series_kind_name(track->info->kind));
        json_write_string(writer, "unit", unit);
        json_write_string(writer, "query", track->info->query);
        json_write_integer(writer, "samples", count);
        if (track->info->input) {
            json_write_string(writer, "input", track->info->input);
            json_write_string(writer, "counter", HINTS[track->counter_hint]);
            json_write_string(writer, "means", track->info->means);
        }
        json_end_object(writer);
    }
    json_end_array(writer);
}

/* `members` gets the bytes of each file. */
static void write_files(JsonWriter *writer, const GArray *files, GPtrArray *members) {
    json_begin_array(writer, "files");
    for (guint i = 0; i < files->len; i++) {
        const HeldFile *file = &g_array_index(files, HeldFile, i);
        json_write_string(writer, NULL, file->name);
        g_ptr_array_add(members, g_bytes_ref(file->bytes));
    }
    json_end_array(writer);
}

static void write_notices(JsonWriter *writer, const char *key, const Notices *notices) {
    json_begin_array(writer, key);
    for (size_t i = 0; i < notices_warning_count(notices); i++) {
        json_write_string(writer, NULL, notices_warning(notices, i));
    }
    json_end_array(writer);
}

static GBytes *digest_new(const GPtrArray *members) {
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    for (guint i = 0; i < members->len; i++) {
        gsize size = 0;
        const void *data = g_bytes_get_data(members->pdata[i], &size);
        g_checksum_update(checksum, data, (gssize)size);
    }
    const char *text = g_checksum_get_string(checksum);
    return g_bytes_new(text, strlen(text));
}

static bool check_size(size_t size, const char *remedy, GError **error) {
    return size <= LIMIT_BUNDLE_BYTES ||
           error_set(error, ERROR_LIMIT, "a bundle holds at most %zu bytes; %s", LIMIT_BUNDLE_BYTES,
                     remedy);
}

static bool check_fits(const GPtrArray *members, const GPtrArray *tracks, GError **error) {
    size_t total = 0;
    for (guint i = 0; i < members->len; i++) {
        total += g_bytes_get_size(members->pdata[i]);
    }
    for (guint i = 0; i < tracks->len; i++) {
        const GArray *samples = ((const Track *)tracks->pdata[i])->samples;
        total += samples ? samples->len * sizeof(Packed) : 0;
    }
    return check_size(total + DIGEST_BYTES, "compress the inputs, or --save less", error);
}

static GBytes *samples_pack(const GPtrArray *tracks) {
    GByteArray *bytes = g_byte_array_new();
    for (guint i = 0; i < tracks->len; i++) {
        const GArray *samples = ((const Track *)tracks->pdata[i])->samples;
        for (guint s = 0; samples && s < samples->len; s++) {
            Packed packed = swap_if_big_endian((Packed){g_array_index(samples, Sample, s)});
            g_byte_array_append(bytes, (const guint8 *)&packed, sizeof packed);
        }
    }
    return g_byte_array_free_to_bytes(bytes);
}

static GPtrArray *members_new(const FetchResult *fetched, const FetchTerms *terms,
                              const Config *config, GError **error) {
    g_autoptr(Redactor) redactor =
        config->keeps_secrets ? NULL : redactor_new_knowing(terms->slo_secrets);
    g_autoptr(FetchResult) contents = bundle_contents_new(fetched, terms, config, redactor, error);
    if (!contents) {
        return NULL;
    }
    g_autoptr(GPtrArray) members = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    JsonWriter *writer = json_writer_new();
    json_begin_object(writer, NULL);
    json_write_string(writer, "format", FORMAT);
    bool ok = manifest_write_settings(writer, terms, config, redactor, error);
    write_files(writer, contents->files, members);
    json_write_integer(writer, "written", contents->written);
    write_notices(writer, "gaps", contents->gaps);
    write_notices(writer, "warnings", contents->warnings);
    write_series(writer, contents->tracks);
    json_end_object(writer);
    char *manifest = json_writer_finish(writer);
    g_ptr_array_insert(members, 0, g_bytes_new_take(manifest, strlen(manifest)));
    if (!ok || !check_fits(members, contents->tracks, error)) {
        return NULL;
    }
    g_ptr_array_insert(members, 1, samples_pack(contents->tracks));
    g_ptr_array_add(members, digest_new(members));
    return g_steal_pointer(&members);
}

static bool write_member(Archive *archive, const GPtrArray *members, guint index) {
    g_autofree char *name = index == 0                  ? g_strdup(MANIFEST)
                            : index == 1                ? g_strdup("samples")
                            : index + 1 == members->len ? g_strdup(DIGEST)
                                                        : g_strdup_printf("file-%u", index - 1);
    gsize size = 0;
    const void *data = g_bytes_get_data(members->pdata[index], &size);
    struct archive_entry *entry = archive_entry_new();
    archive_entry_set_pathname(entry, name);
    archive_entry_set_mode(entry, AE_IFREG | 0600);
    archive_entry_set_size(entry, (la_int64_t)size);
    bool ok = archive_write_header(archive, entry) == ARCHIVE_OK &&
              (size == 0 || archive_write_data(archive, data, size) == (la_ssize_t)size);
    archive_entry_free(entry);
    return ok;
}

bool bundle_write(const char *path, const FetchResult *fetch_result, const FetchTerms *terms,
                  const Config *config, GError **error) {
    g_autoptr(GPtrArray) members = members_new(fetch_result, terms, config, error);
    if (!members) {
        return false;
    }
    g_autofree char *draft = g_strconcat(path, ".XXXXXX", NULL);
    int file = g_mkstemp(draft);
    if (file < 0) {
        return error_set(error, ERROR_INPUT, "--save: cannot write %s: %s", path,
                         g_strerror(errno));
    }
    g_autoptr(Archive) archive = archive_write_new();
    archive_write_set_format_ustar(archive);
    archive_write_add_filter_gzip(archive);
    archive_write_set_options(archive, "compression-level=1,!timestamp");
    bool ok = archive_write_open_fd(archive, file) == ARCHIVE_OK;
    for (guint i = 0; ok && i < members->len; i++) {
        ok = write_member(archive, members, i);
    }
    ok &= archive_write_close(archive) == ARCHIVE_OK;
    ok &= g_close(file, NULL) != 0;
    if (ok && g_rename(draft, path) == 0) {
        return true;
    }
    int cause = archive_errno(archive) > 0 ? archive_errno(archive) : errno;
    g_unlink(draft);
    return error_set(error, ERROR_SYSTEM, "--save: cannot write %s: %s", path, g_strerror(cause));
}

bool bundle_recognise(const char *path) {
    g_autoptr(InputStream) stream =
        g_file_test(path, G_FILE_TEST_IS_REGULAR) ? input_stream_open(path, NULL) : NULL;
    InputBlock head;
    return stream && input_stream_peek(stream, sizeof MANIFEST, &head, NULL) &&
           head.size >= sizeof MANIFEST && memcmp(head.text, MANIFEST, sizeof MANIFEST) == 0;
}

static bool fail_damaged(GError **error) {
    return error_set(error, ERROR_INPUT, "the bundle is damaged; copy or save it again");
}

/* Memory grows with what is there, and not with what a header claims. NULL if it is cut short. */
static GBytes *member_read(Archive *archive) {
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    g_autofree guint8 *buffer = g_malloc(READ_BYTES);
    la_ssize_t count = 0;
    while ((count = archive_read_data(archive, buffer, READ_BYTES)) > 0) {
        g_byte_array_append(bytes, buffer, (guint)count);
    }
    return count == 0 ? g_byte_array_free_to_bytes(g_steal_pointer(&bytes)) : NULL;
}

/* Without the digest, which someone who has edited a bundle may leave out. */
static GPtrArray *members_read(const char *path, GError **error) {
    g_autoptr(GPtrArray) members = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    g_autoptr(Archive) archive = archive_read_new();
    archive_read_support_filter_gzip(archive);
    archive_read_support_format_tar(archive);
    int status = archive_read_open_filename(archive, path, READ_BYTES);
    struct archive_entry *entry = NULL;
    size_t total = 0;
    bool is_sound = true;
    while (status == ARCHIVE_OK && members->len < MOST_MEMBERS &&
           (status = archive_read_next_header(archive, &entry)) == ARCHIVE_OK) {
        total += (size_t)archive_entry_size(entry);
        if (!check_size(total, "is it the right file?", error)) {
            return NULL;
        }
        g_autoptr(GBytes) member = member_read(archive);
        if (!member) {
            break;
        }
        if (g_strcmp0(archive_entry_pathname(entry), DIGEST) == 0) {
            g_autoptr(GBytes) digest = digest_new(members);
            is_sound &= g_bytes_equal(member, digest) != 0;
        } else {
            g_ptr_array_add(members, g_bytes_ref(member));
        }
    }
    return (is_sound && status == ARCHIVE_EOF && members->len >= 2) || fail_damaged(error)
               ? g_steal_pointer(&members)
               : NULL;
}

/* Null is no text. */
static const char *member_intern(const JsonNode *object, const char *key) {
    return json_node_member(object, key) ? name_intern(json_member_text(object, key)) : NULL;
}

static Track *track_of(const JsonNode *series, const char *bundle) {
    const char *file = member_intern(series, "input");
    Track *track = track_new(json_member_text(series, "name"), file ? file : bundle);
    const char *unit = json_member_text(series, "unit");
    for (SeriesKind kind = SERIES_GAUGE; kind < SERIES_MESSAGES; kind++) {
        if (g_str_equal(json_member_text(series, "kind"), series_kind_name(kind))) {
            track->info->kind = kind;
        }
    }
    if (!unit_parse(unit, strlen(unit), &track->info->unit)) {
        track->info->unit = UNIT_NONE;
    }
    for (CounterHint hint = 0; hint < G_N_ELEMENTS(HINTS); hint++) {
        if (g_str_equal(json_member_text(series, "counter"), HINTS[hint])) {
            track->counter_hint = hint;
        }
    }
    track->info->query = file ? NULL : name_intern(json_member_text(series, "query"));
    track->info->means = member_intern(series, "means");
    return track;
}

static bool read_series(const JsonNode *list, GBytes *samples, const char *input,
                        GPtrArray *tracks) {
    gsize size = 0;
    const char *at = g_bytes_get_data(samples, &size);
    size_t left = size / sizeof(Packed);
    for (size_t i = 0; i < json_child_count(list); i++) {
        guint64 count = 0;
        if (!g_ascii_string_to_unsigned(json_member_text(json_item(list, i), "samples"), 10, 0,
                                        left, &count, NULL)) {
            return false;
        }
        Track *track = track_of(json_item(list, i), input);
        g_ptr_array_add(tracks, track);
        for (left -= count; count > 0; count--, at += sizeof(Packed)) {
            Packed packed;
            memcpy(&packed, at, sizeof packed);
            Sample sample = swap_if_big_endian(packed).sample;
            if (sample.time < 0 || sample.time > LATEST_SAVED_MS) {
                return false;
            }
            track_add(track, sample.time, sample.value);
        }
    }
    return left == 0;
}

static void read_notices(const JsonNode *list, Notices *notices) {
    for (size_t i = 0; i < json_child_count(list); i++) {
        notices_warn(notices, "%s", json_item(list, i)->text);
    }
}

static bool read_members(const GPtrArray *members, const char *name, FetchResult *fetch_result,
                         Config *config, GError **error) {
    g_auto(JsonTree) tree = {0};
    g_autofree char *text =
        g_strndup(g_bytes_get_data(members->pdata[0], NULL), g_bytes_get_size(members->pdata[0]));
    const JsonNode *manifest = text && json_tree_parse(&tree, name, text, NULL) ? tree.root : NULL;
    if (manifest && !g_strv_contains(READABLE_FORMATS, json_member_text(manifest, "format"))) {
        return error_set(error, ERROR_INPUT, "another version of culprit saved it; use that one");
    }
    const JsonNode *files = manifest ? json_node_member(manifest, "files") : NULL;
    if (!manifest || json_child_count(files) + 2 != members->len ||
        !read_series(json_node_member(manifest, "series"), members->pdata[1], name,
                     fetch_result->tracks)) {
        return fail_damaged(error);
    }
    for (size_t i = 0; i < json_child_count(files); i++) {
        fetch_result_add_file(fetch_result, json_item(files, i)->text,
                              g_bytes_ref(members->pdata[i + 2]));
    }
    g_ascii_string_to_signed(json_member_text(manifest, "written"), 10, 0, LATEST_SAVED_MS,
                             &fetch_result->written, NULL);
    read_notices(json_node_member(manifest, "gaps"), fetch_result->gaps);
    read_notices(json_node_member(manifest, "warnings"), fetch_result->warnings);
    return manifest_read_settings(manifest, config, error);
}

FetchResult *bundle_read(const char *path, Config *config, GError **error) {
    const char *name = name_intern(path);
    g_autoptr(GPtrArray) members = members_read(path, error);
    g_autoptr(FetchResult) fetch_result = fetch_result_new();
    if (!members || !read_members(members, name, fetch_result, config, error)) {
        g_prefix_error(error, "%s: ", name);
        return NULL;
    }
    return g_steal_pointer(&fetch_result);
}
