#include "ingest/files/log_series.h"

#include <math.h>

#include "base/id.h"
#include "base/names.h"

enum {
    WANTED_EPOCHS = 60, /* for a baseline and an incident */
    MOST_EPOCHS = 20000,
    MOST_KINDS = 12,
};

/* A rarer kind of request is mostly noise. */
static const double LEAST_KIND_SHARE = 0.01;

typedef struct {
    Frame *frame;
    const char *const *ignore;
    size_t count;       /* of epochs */
    TimeRange *windows; /* per epoch, what it counts: itself, or a coarser cell around it */
    TimeMs grain_ms;    /* 0 unless it is coarser than the step */
    float *values;      /* per epoch, of the series to add */
} Binning;

TimeMs log_series_step(const LogDigest *digest) {
    g_autoptr(GArray) all = log_digest_coverage(digest);
    TimeMs covered = coverage_within(all, coverage_span(all));
    TimeMs step = SECOND_MS;
    if (covered > MOST_EPOCHS * MINUTE_MS) {
        step = covered > MOST_EPOCHS * 5 * MINUTE_MS ? HOUR_MS : 5 * MINUTE_MS;
    } else if (covered >= WANTED_EPOCHS * 10 * SECOND_MS) {
        step = covered >= WANTED_EPOCHS / 2 * MINUTE_MS ? MINUTE_MS : 10 * SECOND_MS;
    }
    return MAX(step, digest->grain * SECOND_MS);
}

/* An epoch runs up to the next if that follows at once, so that jitter loses no record. */
static TimeRange window_of(const Binning *binning, size_t epoch) {
    TimeMs step = frame_step(binning->frame);
    TimeMs start = frame_epoch_start(binning->frame, epoch);
    if (binning->grain_ms) {
        start = (start + step / 2) / binning->grain_ms * binning->grain_ms;
        return (TimeRange){start, start + binning->grain_ms};
    }
    TimeMs next = epoch + 1 < binning->count ? frame_epoch_start(binning->frame, epoch + 1) : 0;
    return (TimeRange){start, next && next < start + 2 * step ? next : start + step};
}

/* False if the name is taken or ignored. */
static bool add_series(Binning *binning, const char *metric, const Label *labels,
                       size_t label_count, SeriesKind kind) {
    g_autofree char *name = series_name_format(metric, labels, label_count);
    g_autoptr(SeriesInfo) info = series_info_new(name);
    size_t series = 0;
    bool wanted = !frame_find_series(binning->frame, name, &series);
    for (const char *const *pattern = binning->ignore; pattern && *pattern; pattern++) {
        wanted = wanted && !series_info_matches(info, *pattern);
    }
    if (wanted) {
        info->kind = kind;
        if (kind == SERIES_MESSAGES) {
            double epochs_per_second = (double)SECOND_MS / (double)frame_step(binning->frame);
            info->unit = (Unit){DIMENSION_NONE, epochs_per_second, .per_second = true};
        }
        info->step_ms = binning->grain_ms;
        info->input = name_intern("logs");
        series = frame_add_series(binning->frame, g_steal_pointer(&info));
        frame_write_series(binning->frame, series, 0, binning->count, binning->values);
    }
    return wanted;
}

static bool add_messages(Binning *binning, const Occurrences *occurrences,
                         const LogCoverage *coverage) {
    TimeMs step = frame_step(binning->frame);
    double share = binning->grain_ms ? (double)step / (double)binning->grain_ms : 1;
    for (size_t epoch = 0; epoch < binning->count; epoch++) {
        TimeRange window = binning->windows[epoch];
        double count = (double)log_tally_sum(occurrences->tally, window);
        binning->values[epoch] = coverage_within(coverage, window) ? (float)(count * share) : NAN;
    }
    IdText id = id_text(occurrences->template->id);
    Label labels[] = {{"component", occurrences->component}, {"template", id.digits}};
    return add_series(binning, "log_messages", labels, G_N_ELEMENTS(labels), SERIES_MESSAGES);
}

static void fill_shares(Binning *binning, const LogTally *part, const LogTally *all) {
    for (size_t epoch = 0; epoch < binning->count; epoch++) {
        double total = (double)log_tally_sum(all, binning->windows[epoch]);
        double count = (double)log_tally_sum(part, binning->windows[epoch]);
        binning->values[epoch] = total > 0 ? (float)(count / total) : NAN;
    }
}

/* The edge of a log says too little of the rate. */
static void fill_rates(Binning *binning, const LogComponent *component) {
    for (size_t epoch = 0; epoch < binning->count; epoch++) {
        TimeRange window = binning->windows[epoch];
        TimeMs covered = coverage_within(component->coverage, window);
        double count = (double)log_tally_sum(component->requests->all, window);
        binning->values[epoch] = 2 * covered >= window.end - window.start
                                     ? (float)(count * SECOND_MS / (double)covered)
                                     : NAN;
    }
}

/* Returns whether any request has a duration. */
static bool fill_quantiles(Binning *binning, const Requests *requests, double fraction) {
    bool any = false;
    for (size_t epoch = 0; epoch < binning->count; epoch++) {
        uint64_t counts[DURATION_BINS];
        for (size_t bin = 0; bin < DURATION_BINS; bin++) {
            counts[bin] = log_tally_sum(requests->durations[bin], binning->windows[epoch]);
        }
        binning->values[epoch] = (float)duration_quantile(counts, fraction);
        any |= !isnan(binning->values[epoch]);
    }
    return any;
}

static uint64_t total_of(const LogTally *tally) {
    return log_tally_sum(tally, (TimeRange){0, TALLY_END_MS});
}

static int commonest_first(const void *a, const void *b) {
    const RequestKind *first = *(RequestKind *const *)a;
    const RequestKind *second = *(RequestKind *const *)b;
    uint64_t totals[] = {total_of(first->tally), total_of(second->tally)};
    return totals[0] == totals[1] ? strcmp(first->name, second->name)
                                  : (totals[0] < totals[1]) - (totals[0] > totals[1]);
}

static void add_requests(Binning *binning, const LogComponent *component) {
    static const struct {
        const char *metric;
        double fraction;
    } quantiles[] = {{"access_latency_p50_seconds", 0.5},
                     {"access_latency_p90_seconds", 0.9},
                     {"access_latency_p99_seconds", 0.99}};
    Requests *requests = component->requests;
    Label labels[] = {{"component", component->name}, {"request", NULL}};
    fill_rates(binning, component);
    add_series(binning, "access_requests_per_second", labels, 1, SERIES_GAUGE);
    fill_shares(binning, requests->failed, requests->all);
    add_series(binning, "access_error_ratio", labels, 1, SERIES_GAUGE);
    for (size_t i = 0; i < G_N_ELEMENTS(quantiles); i++) {
        if (fill_quantiles(binning, requests, quantiles[i].fraction)) {
            add_series(binning, quantiles[i].metric, labels, 1, SERIES_QUANTILE);
        }
    }
    g_ptr_array_sort(requests->kinds, commonest_first);
    double least = LEAST_KIND_SHARE * (double)total_of(requests->all);
    for (guint i = 0; requests->kinds->len > 1 && i < MIN(requests->kinds->len, MOST_KINDS); i++) {
        const RequestKind *kind = requests->kinds->pdata[i];
        if ((double)total_of(kind->tally) >= least) {
            labels[1].value = kind->name;
            fill_shares(binning, kind->tally, requests->all);
            add_series(binning, "access_mix_ratio", labels, 2, SERIES_GAUGE);
        }
    }
}

void log_series_add(Frame *frame, LogDigest *digest, const char *const *ignore) {
    size_t count = frame_epoch_count(frame);
    g_autofree TimeRange *windows = g_new(TimeRange, count);
    g_autofree float *values = g_new(float, count);
    TimeMs grain_ms = digest->grain * SECOND_MS;
    Binning binning = {frame, ignore, count, windows, grain_ms > frame_step(frame) ? grain_ms : 0,
                       values};
    for (size_t epoch = 0; epoch < count; epoch++) {
        windows[epoch] = window_of(&binning, epoch);
    }
    for (guint c = 0; c < digest->components->len; c++) {
        const LogComponent *component = digest->components->pdata[c];
        if (component->requests) {
            add_requests(&binning, component);
        }
    }
    guint kept = 0;
    for (guint i = 0; i < digest->occurrences->len; i++) {
        Occurrences *occurrences = digest->occurrences->pdata[i];
        const LogComponent *component = log_digest_component(digest, occurrences->component);
        digest->occurrences->pdata[kept] = occurrences;
        kept += add_messages(&binning, occurrences, component->coverage);
    }
    g_ptr_array_set_size(digest->occurrences, (gint)kept);
}
