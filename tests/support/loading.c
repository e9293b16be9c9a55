#include "support/loading.h"

#include "support/scratch.h"

Loaded *load_files(const ReadOptions *options, const char *const *files) {
    g_autoptr(Scratch) scratch = scratch_new();
    g_autoptr(GPtrArray) paths = g_ptr_array_new();
    for (; *files; files += 2) {
        g_ptr_array_add(paths, (char *)scratch_write(scratch, files[0], files[1]));
    }
    g_ptr_array_add(paths, NULL);
    g_autoptr(Notices) notices = notices_new(NULL, NULL);
    LoadOptions load = {.read = options ? *options : (ReadOptions){0}};
    load.objectives = load.read.objectives;
    load.logs.keeps_secrets = load.read.keeps_secrets;
    Loaded *loaded = g_new0(Loaded, 1);
    loaded->observations =
        observations_load((const char *const *)paths->pdata, &load, notices, &loaded->error);
    loaded->frame = loaded->observations ? loaded->observations->frame : NULL;
    GString *warnings = g_string_new(NULL);
    for (size_t i = 0; i < notices_warning_count(notices); i++) {
        g_string_append_printf(warnings, "%s\n", notices_warning(notices, i));
    }
    loaded->warnings = g_string_free(warnings, false);
    return loaded;
}

Loaded *load_text(const ReadOptions *options, const char *text) {
    return load_files(options, (const char *[]){"metrics.csv", text, NULL});
}

void loaded_free(Loaded *loaded) {
    observations_free(loaded->observations);
    g_clear_error(&loaded->error);
    g_free(loaded->warnings);
    g_free(loaded);
}

static size_t index_of(const Loaded *loaded, const char *name) {
    assert_no_error(loaded->error);
    size_t series = 0;
    if (!frame_find_series(loaded->frame, name, &series)) {
        fail_msg("there is no series %s; the first is %s", name,
                 frame_series(loaded->frame, 0)->name);
    }
    return series;
}

const SeriesInfo *loaded_info(const Loaded *loaded, const char *name) {
    return frame_series(loaded->frame, index_of(loaded, name));
}

float loaded_value(const Loaded *loaded, const char *name, size_t epoch) {
    return frame_get(loaded->frame, index_of(loaded, name), epoch);
}

void check_series(const Loaded *loaded, const char *name, const double *expected, size_t count,
                  const char *file, int line) {
    check_no_error(loaded->error, file, line);
    check_near((double)frame_epoch_count(loaded->frame), (double)count, 0, file, line);
    for (size_t epoch = 0; epoch < count; epoch++) {
        float value = loaded_value(loaded, name, epoch);
        if (!isnan(value) || !isnan(expected[epoch])) {
            check_near(value, expected[epoch], 1e-6 * fabs(expected[epoch]), file, line);
        }
    }
}

void assert_refused(const char *text, const char *message_part) {
    g_autoptr(Loaded) loaded = load_text(NULL, text);
    assert_error_says(loaded->error, message_part);
}

GPtrArray *rows_of(const char *text) {
    GPtrArray *rows = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(CsvSplitter) splitter = csv_splitter_new(',');
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (size_t i = 0; lines[i]; i++) {
        const CsvRow *row = csv_splitter_take(splitter, lines[i], strlen(lines[i]), i + 1);
        if (row) {
            g_ptr_array_add(rows, csv_row_copy(row));
        }
    }
    return rows;
}
