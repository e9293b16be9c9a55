/* A running total never falls, except to restart from zero. But a disk that fills and a leak never
 * fall either, and as rates they would look steady. So without a name that says "total", a series
 * must rise from the start and for most of the time, and its name must not speak of a level. With
 * such a name it may restart any number of times, and only slips, which no total can make, show it
 * to be a rate that a dashboard has left under the counter's name. */
#include "engine/series/counter.h"

#include <math.h>

enum {
    SAMPLES_PER_SLIP = 20,
    LONG_CLIMB = 8, /* rises without a fall; noise makes one in 360,000 samples */
    UNNAMED_MIN_RISES = 10,
    UNNAMED_RISES_PER_FALL = 30,
    LONGEST_GAP_STEPS = 10, /* over more, a mean rate says little about the sample's own epoch */
};

/* What a total may gain in one step after a restart, in mean rises. */
#define RESTART_RISES 1.5

/* Prometheus repeats a sample for this long. */
#define LONGEST_SCRAPE_MS (5 * MINUTE_MS)

/* Parts of words, in any letter case. */
static const char *const CAPACITIES[] = {"mem",      "swap", "disk", "space",    "size", "heap",
                                         "capacity", "fs_",  "slot", "replicas", "core", NULL};
static const char *const FLOWS[] = {"read", "writ", "sent", "send",  "recv",  "receiv", "transmit",
                                    "rx",   "tx",   "net",  "alloc", "fault", "cpu",    "time",
                                    "err",  "fail", "kill", "hit",   "miss",  "evict",  NULL};
static const char *const LEVELS[] = {
    "used",    "usage",     "util",    "free",  "avail",   "mem",         "heap",        "rss",
    "size",    "space",     "queue",   "lag",   "backlog", "pending",     "depth",       "length",
    "open",    "active",    "current", "_age",  "temp",    "latency",     "duration",    "thread",
    "conn",    "load",      "files",   "fds",   "rate",    "avg",         "mean",        "routines",
    "behind",  "delay",     "inode",   "since", "unack",   "unprocessed", "outstanding", "flight",
    "waiting", "remaining", "overdue", NULL};

typedef struct {
    size_t rises;
    size_t restarts;
    size_t slips; /* falls that are no restart */
    size_t longest_climb;
} Moves;

static bool mentions(const char *metric, const char *const *parts) {
    for (; *parts; parts++) {
        if (strcasestr(metric, *parts)) {
            return true;
        }
    }
    return false;
}

/* The most that a total can be one step after it was zero. */
static double restart_ceiling(Samples sampled) {
    double sum = 0;
    size_t rises = 0;
    for (size_t i = 1; i < sampled.count; i++) {
        double rise = sampled.samples[i].value - sampled.samples[i - 1].value;
        sum += MAX(rise, 0);
        rises += rise > 0;
    }
    return rises > 0 ? RESTART_RISES * sum / (double)rises : 0;
}

static bool is_restart(double before, double after, double ceiling) {
    return after < before && (after < before / 2 || after <= ceiling);
}

/* False as soon as the series cannot be a running total. */
static bool count_moves(Samples sampled, double ceiling, Moves *moves) {
    for (size_t i = 1, climb = 0; i < sampled.count; i++) {
        double before = sampled.samples[i - 1].value;
        double after = sampled.samples[i].value;
        bool restart = is_restart(before, after, ceiling);
        moves->rises += after > before;
        moves->restarts += restart;
        moves->slips += after < before && !restart;
        climb = after < before ? 0 : climb + (after > before);
        moves->longest_climb = MAX(moves->longest_climb, climb);
        if (after < 0 || moves->slips > 1 + sampled.count / SAMPLES_PER_SLIP) {
            return false;
        }
    }
    return sampled.count > 1;
}

static bool ends_in_word(const char *metric, const char *word) {
    size_t length = strlen(metric);
    size_t size = strlen(word);
    return length > size + 1 && strchr("_.", metric[length - size - 1]) &&
           g_ascii_strcasecmp(metric + length - size, word) == 0;
}

/* A `_count` may be of threads, but not one of seconds: that is a histogram's. */
bool counter_is_conventional(const SeriesInfo *info) {
    const char *metric = info->metric;
    if (ends_in_word(metric, "total")) {
        return !mentions(metric, CAPACITIES) || mentions(metric, FLOWS);
    }
    return (ends_in_word(metric, "bucket") && series_info_label(info, "le")) ||
           ends_in_word(metric, "seconds_count") || ends_in_word(metric, "milliseconds_count");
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

bool counter_recognise(const SeriesInfo *info, CounterHint counter_hint, Samples sampled) {
    if (counter_hint == COUNTER_HINT_COUNTER || counter_hint == COUNTER_HINT_GAUGE) {
        return counter_hint == COUNTER_HINT_COUNTER;
    }
    if (info->unit.per_second || info->unit.dimension == DIMENSION_RATIO) {
        return false;
    }
    bool is_named = counter_hint == COUNTER_HINT_EXPECTED || counter_is_conventional(info);
    Moves moves = {0};
    if (!count_moves(sampled, is_named ? restart_ceiling(sampled) : 0, &moves)) {
        return false;
    }
    size_t falls = moves.restarts + moves.slips;
    if (is_named) {
        bool accumulates =
            falls <= 1 + sampled.count / SAMPLES_PER_SLIP || moves.longest_climb >= LONG_CLIMB;
        return moves.slips == 0 || (moves.rises > 2 * moves.slips && accumulates);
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

static double rate_between(Sample before, Sample after, double ceiling, TimeMs step_ms) {
    TimeMs gap = after.time - before.time;
    double growth =
        after.value - (is_restart(before.value, after.value, ceiling) ? 0 : before.value);
    return growth >= 0 && gap > 0 && gap <= LONGEST_GAP_STEPS * step_ms
               ? growth * SECOND_MS / (double)gap
               : NAN;
}

double counter_rate(Sample before, Sample after, double mean_rise, TimeMs step_ms) {
    return rate_between(before, after, RESTART_RISES * mean_rise, step_ms);
}

bool counter_is_fresh(double total, double mean_rise) {
    return total <= RESTART_RISES * mean_rise;
}

void counter_to_rates(Samples *sampled, TimeMs step_ms, TimeMs earliest) {
    if (sampled->count == 0) {
        return;
    }
    double ceiling = restart_ceiling(*sampled);
    Sample before = {sampled->samples[0].time - step_ms, 0};
    bool is_born = before.time > earliest && sampled->samples[0].value <= ceiling;
    before = is_born ? before : sampled->samples[0];
    size_t kept = 0;
    for (size_t i = !is_born; i < sampled->count; i++) {
        Sample after = sampled->samples[i];
        double rate = rate_between(before, after, ceiling, step_ms);
        if (!isnan(rate)) {
            sampled->samples[kept++] = (Sample){after.time, rate};
        }
        before = after;
    }
    sampled->count = kept;
}
