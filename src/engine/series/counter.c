/* A running total never falls, except to restart from zero. But a disk that fills and a leak never
 * fall either, and as rates they would look steady. So without a name that says "total", a series
 * must rise from the start and for most of the time, and its name must not speak of a level. */
#include "engine/series/counter.h"

enum {
    SAMPLES_PER_FALL = 20, /* a counter that restarts more often is not told from a gauge */
    UNNAMED_MIN_RISES = 10,
    UNNAMED_RISES_PER_FALL = 30,
    LONGEST_GAP_STEPS = 10, /* over more, a mean rate says little about the sample's own epoch */
};

/* Prometheus repeats a sample for this long. */
#define LONGEST_SCRAPE_MS (5 * MINUTE_MS)

/* Parts of words, in any letter case. */
static const char *const CAPACITIES[] = {"mem",      "swap", "disk", "space",    "size", "heap",
                                         "capacity", "fs_",  "slot", "replicas", "core", NULL};
static const char *const FLOWS[] = {"read", "writ", "sent", "send",  "recv",  "receiv", "transmit",
                                    "rx",   "tx",   "net",  "alloc", "fault", "cpu",    "time",
                                    "err",  "fail", "kill", "hit",   "miss",  "evict",  NULL};
static const char *const LEVELS[] = {
    "used",    "usage", "util", "free",    "avail",    "mem",    "heap",   "rss",   "size",
    "space",   "queue", "lag",  "backlog", "pending",  "depth",  "length", "open",  "active",
    "current", "_age",  "temp", "latency", "duration", "thread", "conn",   "load",  "files",
    "fds",     "rate",  "avg",  "mean",    "routines", "behind", "delay",  "inode", NULL};

typedef struct {
    size_t rises;
    size_t restarts;
    size_t slips; /* falls that are no restart */
} Moves;

static bool mentions(const char *metric, const char *const *parts) {
    for (; *parts; parts++) {
        if (strcasestr(metric, *parts)) {
            return true;
        }
    }
    return false;
}

static bool is_restart(double before, double after) {
    return after < before / 2;
}

/* False as soon as the series cannot be a running total. */
static bool count_moves(Samples sampled, Moves *moves) {
    for (size_t i = 1; i < sampled.count; i++) {
        double before = sampled.samples[i - 1].value;
        double after = sampled.samples[i].value;
        bool restart = is_restart(before, after);
        moves->rises += after > before;
        moves->restarts += restart;
        moves->slips += after < before && !restart;
        if (after < 0 || moves->restarts + moves->slips > 1 + sampled.count / SAMPLES_PER_FALL) {
            return false;
        }
    }
    return sampled.count > 1;
}

static bool is_named_total(const char *metric) {
    size_t length = strlen(metric);
    return length > 6 && strchr("_.", metric[length - 6]) &&
           g_ascii_strcasecmp(metric + length - 5, "total") == 0;
}

/* In its first quarter, and in all the others but one: an outage may stop it. */
static bool rises_throughout(Samples sampled) {
    size_t rises[4] = {0};
    for (size_t i = 1; i < sampled.count; i++) {
        rises[4 * i / sampled.count] += sampled.samples[i].value > sampled.samples[i - 1].value;
    }
    return rises[0] > 1 && (rises[1] > 1) + (rises[2] > 1) + (rises[3] > 1) >= 2;
}

static bool could_be_unnamed_total(const SeriesInfo *info) {
    bool is_amount = info->unit.dimension == DIMENSION_NONE || mentions(info->metric, FLOWS);
    return is_amount && !mentions(info->metric, LEVELS) && !series_info_label(info, "quantile");
}

bool counter_recognise(const SeriesInfo *info, Tally tally, Samples sampled) {
    if (tally == TALLY_COUNTER || tally == TALLY_GAUGE) {
        return tally == TALLY_COUNTER;
    }
    Moves moves = {0};
    if (info->unit.per_second || info->unit.dimension == DIMENSION_RATIO ||
        !count_moves(sampled, &moves)) {
        return false;
    }
    size_t falls = moves.restarts + moves.slips;
    if (tally == TALLY_EXPECTED || is_named_total(info->metric)) {
        bool is_capacity = tally == TALLY_UNKNOWN && mentions(info->metric, CAPACITIES) &&
                           !mentions(info->metric, FLOWS);
        if (!is_capacity) {
            return falls == 0 || moves.rises > 2 * falls;
        }
    }
    return moves.slips == 0 && moves.rises >= UNNAMED_MIN_RISES + UNNAMED_RISES_PER_FALL * falls &&
           rises_throughout(sampled) && could_be_unnamed_total(info);
}

static Cadence cadence_of_changes(Samples sampled) {
    g_autofree Sample *changes = g_new(Sample, sampled.count);
    size_t count = 0;
    for (size_t i = 1; i < sampled.count; i++) {
        changes[count] = sampled.samples[i];
        count += sampled.samples[i].value != sampled.samples[i - 1].value;
    }
    bool repeats_often = 3 * count < 2 * sampled.count && count >= UNNAMED_MIN_RISES;
    return repeats_often ? samples_cadence((Samples){changes, count}) : (Cadence){0};
}

TimeMs counter_drop_repeats(Samples *sampled, TimeMs step_ms) {
    Cadence scrapes = cadence_of_changes(*sampled);
    if (!scrapes.regular || 2 * scrapes.step_ms < 3 * step_ms ||
        scrapes.step_ms > LONGEST_SCRAPE_MS) {
        return step_ms;
    }
    /* A total that outlasts a scrape has really stopped, and its rate is zero. */
    size_t kept = 1;
    for (size_t i = 1; i < sampled->count; i++) {
        Sample last = sampled->samples[kept - 1];
        if (sampled->samples[i].value != last.value ||
            sampled->samples[i].time - last.time >= scrapes.step_ms) {
            sampled->samples[kept++] = sampled->samples[i];
        }
    }
    sampled->count = kept;
    return scrapes.step_ms;
}

void counter_to_rates(Samples *sampled, TimeMs step_ms) {
    size_t kept = 0;
    for (size_t i = 1; i < sampled->count; i++) {
        Sample before = sampled->samples[i - 1];
        Sample after = sampled->samples[i];
        TimeMs gap = after.time - before.time;
        double growth = after.value - (is_restart(before.value, after.value) ? 0 : before.value);
        if (growth >= 0 && gap <= LONGEST_GAP_STEPS * step_ms) {
            sampled->samples[kept++] = (Sample){after.time, growth * SECOND_MS / (double)gap};
        }
    }
    sampled->count = kept;
}
