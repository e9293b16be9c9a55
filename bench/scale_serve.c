/* The polls of `culprit serve`, over a healthy estate that it reads from a file. It writes
 * its files to the working directory, and prints as scale.c does. */
#include <stdlib.h>

#include "config/config_file.h"
#include "seconds.h"
#include "serve/watch/watcher.h"
#include "support/estate.h"

/* Of five minutes, so that the window is 360 of them. The last are polled one by one. */
enum { COMPONENTS = 20, REPLICAS = 10, EPOCHS = 432, POLLS = 62 };
#define STEP_MS (5 * MINUTE_MS)
#define START_MS (20000 * DAY_MS)

static char *table_of(Estate *estate) {
    const Frame *frame = estate->observations->frame;
    GString *text = g_string_new("time");
    for (size_t series = 0; series < frame_series_count(frame); series++) {
        g_autoptr(GString) name = g_string_new(frame_series(frame, series)->name);
        g_string_replace(name, "\"", "\"\"", 0);
        g_string_append_printf(text, ",\"%s\"", name->str);
    }
    for (TimeMs epoch = 0; epoch < EPOCHS; epoch++) {
        estate_measure(estate);
        estate_step(estate);
        g_string_append_printf(text, "\n%" G_GINT64_FORMAT,
                               (START_MS + epoch * STEP_MS) / SECOND_MS);
        for (size_t series = 0; series < frame_series_count(frame); series++) {
            g_string_append_printf(text, ",%.4g", estate->values[series]);
        }
    }
    return g_string_free(g_string_append_c(text, '\n'), false);
}

static bool files_write(GError **error) {
    g_autoptr(Estate) estate =
        estate_new((EstateShape){COMPONENTS, REPLICAS, EPOCHS, TROUBLE_NONE, {0}});
    g_autofree char *table = table_of(estate);
    g_autofree char *config =
        g_strdup_printf("inputs: metrics.csv\nstore: store.db\nslo: '%s < 1s'\n",
                        frame_series(estate->observations->frame, 0)->name);
    report("series", (double)frame_series_count(estate->observations->frame));
    return g_file_set_contents("metrics.csv", table, -1, error) &&
           g_file_set_contents("culprit.yaml", config, -1, error);
}

static bool polls_time(Watcher *watcher, GError **error) {
    double seconds[2] = {0}; /* of whole windows, and of glances */
    double counts[2] = {0};
    for (TimeMs epoch = EPOCHS - POLLS; epoch <= EPOCHS;) {
        double start = seconds_now();
        if (!watcher_advance(watcher, START_MS + epoch * STEP_MS + STEP_MS / 2, NULL, error)) {
            return false;
        }
        if (epoch > EPOCHS - POLLS) {
            bool glanced = watcher_outlook(watcher)->whole != NULL;
            seconds[glanced] += seconds_now() - start;
            counts[glanced]++;
        }
        epoch += !watcher_progress(watcher).is_behind;
    }
    report("whole_poll", seconds[0] / counts[0]);
    report("glance_poll", seconds[1] / counts[1]);
    report("mean_poll", (seconds[0] + seconds[1]) / POLLS);
    return true;
}

static bool run(GError **error) {
    g_autoptr(Config) config = config_new(0);
    if (!files_write(error) || !config_read_file(config, "culprit.yaml", error)) {
        return false;
    }
    g_autoptr(Store) store = store_open(config->store, STORE_CREATE, error);
    g_autoptr(Watcher) watcher = store ? watcher_new(config, NULL, error) : NULL;
    return watcher && polls_time(watcher, error);
}

int main(void) {
    g_autoptr(GError) error = NULL;
    if (!run(&error)) {
        fprintf(stderr, "%s\n", error->message);
        return EXIT_FAILURE;
    }
    report_peak();
    return EXIT_SUCCESS;
}
