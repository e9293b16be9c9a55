#include "config/watched_files.h"

#include "base/array.h"
#include "config/values.h"

static void watched_file_clear(void *data) {
    WatchedFile *file = data;
    g_free(file->path);
    g_free(file->component);
}

GArray *watched_files_new(void) {
    return array_new(sizeof(WatchedFile), watched_file_clear);
}

static bool read_path(const ConfigEntry *entry, GError **error) {
    WatchedFile *file = entry->target;
    file->path = entry_path(entry, error);
    return file->path != NULL;
}

static bool read_component(const ConfigEntry *entry, GError **error) {
    return entry_copy_text(entry, &((WatchedFile *)entry->target)->component, error);
}

static bool read_file(const ConfigEntry *entry, GError **error) {
    static const ConfigKey fields[] = {{"path", read_path}, {"component", read_component}, {0}};
    GArray *files = entry->target;
    g_array_set_size(files, files->len + 1);
    WatchedFile *file = &g_array_index(files, WatchedFile, files->len - 1);
    if (entry->node->kind == YAML_KIND_TEXT) {
        return read_path(&(ConfigEntry){entry->file, entry->key, entry->node, file}, error);
    }
    return entry_read_fields(entry, fields, file, error) &&
           (file->path || entry_refuse(entry, "add the file, as in path: /etc/my.cnf", error));
}

bool watched_files_read(const ConfigEntry *entry, GArray *files, GError **error) {
    return entry_read_each(entry, read_file, files, error);
}
