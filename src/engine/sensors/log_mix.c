/* The log-mix sensor: messages that appear, surge or vanish among their component's others.
 *
 * A message may keep its rate, as a heartbeat does, or follow the traffic, which is taken to be
 * whatever a large part of the component's lines did. Only what lies outside both is a surprise.
 * That is measured as if counts were Poisson, and then divided by what the baseline's own windows
 * show of the same, since most messages come in bursts. */
#include <math.h>

#include "base/statistics.h"
#include "engine/logs/shape.h"
#include "engine/logs/wording.h"
#include "engine/sensors/message_pairs.h"

/* Of a component's usual lines: when this many move together, it is the traffic. */
static const double TRAFFIC_SHARE = 0.4;
/* No rate is steadier than this, however many records there are. */
static const double DRIFT = 0.1;
/* Of normal values, this share lies below one deviation. */
static const double USUAL_SHARE = 0.84;
/* A burst that the baseline has had, such as an hourly job's, counts as this many deviations... */
static const double SEEN_BEFORE_DEVIATIONS = 2.5;
/* ...but is not discounted more than this many times: it may have been the same fault. */
static const double GREATEST_DISCOUNT = 3;
/* Deviations squared, over this, are a score: chance alone reaches 4 among many messages. */
static const double DEVIATIONS_SQUARED_PER_SCORE = 5;

typedef struct {
    double least; /* factors on a message's usual rate that would be no surprise */
    double most;
} Traffic;

typedef struct {
    double pace; /* its count over that at its usual rate */
    double weight;
} Pace;

/* One component's part of the counts. */
typedef struct {
    const MessageRow *rows;
    const double *shortfalls;
    size_t count;
    Traffic *traffic; /* per window, as its own lines show it */
} Logger;

static int pace_compare(const void *a, const void *b) {
    double first = ((const Pace *)a)->pace;
    double second = ((const Pace *)b)->pace;
    return (first > second) - (first < second);
}

static double usual_count(const MessageRow *row, size_t window) {
    return row->rate * row->seconds[window];
}

/* `paces` has room for `count`. */
static Traffic traffic_in(const MessageRow *rows, size_t count, size_t window, Pace *paces) {
    size_t used = 0;
    double total = 0;
    for (size_t i = 0; i < count; i++) {
        double usual = usual_count(&rows[i], window);
        if (usual > 0 && rows[i].total > 0) {
            paces[used++] = (Pace){rows[i].counts[window] / usual, usual};
            total += usual;
        }
    }
    qsort(paces, used, sizeof *paces, pace_compare);
    Traffic traffic = {1, 1};
    double below = 0;
    for (size_t i = 0; i < used; below += paces[i++].weight) {
        if (below + paces[i].weight >= TRAFFIC_SHARE * total) {
            traffic.least = MIN(traffic.least, paces[i].pace);
        }
        if (total - below >= TRAFFIC_SHARE * total) {
            traffic.most = MAX(traffic.most, paces[i].pace);
        }
    }
    return traffic;
}

static double surprise_in(const MessageRow *row, size_t window, Traffic traffic) {
    double usual = usual_count(row, window);
    double count = row->counts[window];
    double expected = CLAMP(count, usual * traffic.least, usual * traffic.most);
    return usual > 0 && count != expected
               ? count_surprise(count, expected) / sqrt(1 + DRIFT * DRIFT * expected)
               : 0;
}

/* What to divide a surprise of that sign by. `sizes` has room for `windows`. */
static double burstiness(const MessageRow *row, const Traffic *traffic, size_t windows, double sign,
                         float *sizes) {
    size_t count = 0;
    for (size_t w = 0; w < windows; w++) {
        if (row->seconds[w] > 0) {
            sizes[count++] = (float)(sign * surprise_in(row, w, traffic[w]));
        }
    }
    double usual = MAX(1, statistics_quantile(sizes, count, USUAL_SHARE));
    double greatest = statistics_quantile(sizes, count, 1) / SEEN_BEFORE_DEVIATIONS;
    return CLAMP(greatest, usual, GREATEST_DISCOUNT * usual);
}

static bool tells_of_failure(const LogTemplate *template) {
    if (template->level == LEVEL_ERROR || template->level == LEVEL_INFO) {
        return template->level == LEVEL_ERROR;
    }
    g_autofree Shape *shape = shape_new(template->text, template->family, MINER_WORDS);
    for (size_t i = 0; i < shape->count; i++) {
        if (word_tells_of_failure(shape->words[i].text)) {
            return true;
        }
    }
    return false;
}

/* An access log tells what a component was asked and how it answered, not what went on in it: a
 * proxy logs a 502 for the fault of another. */
static Signal signal_of(int worst_status, bool failure, double deviations) {
    if (worst_status >= 500) {
        return SIGNAL_ERRORS;
    }
    if (worst_status > 0 && worst_status < 400 && !failure) {
        return deviations < 0 ? SIGNAL_LULL : SIGNAL_SURGE;
    }
    return failure ? SIGNAL_ERROR_MESSAGES : SIGNAL_MESSAGES;
}

static double score_of(double deviations) {
    return deviations * fabs(deviations) / DEVIATIONS_SQUARED_PER_SCORE;
}

static void report(const SensorInput *input, const MessageRow *row, size_t incident,
                   double deviations, double beyond_load, Readings *readings) {
    bool failure = tells_of_failure(row->template);
    /* Fewer errors are no fault, and the miner's overflow always lacks the latest records. */
    if (deviations < 0 && (failure || template_is_overflow(row->template))) {
        return;
    }
    const Occurrences *messages = observations_messages(input->observations, row->series);
    Signal signal = signal_of(messages->worst_status, failure, deviations);
    readings_report(readings, row->component, signal, fabs(score_of(deviations)),
                    fabs(score_of(beyond_load)));
    double step = (double)frame_step(input->observations->frame) / SECOND_MS;
    readings_add_evidence(readings,
                          (Evidence){row->series, signal, score_of(deviations),
                                     row->total > 0 ? row->rate * step : 0,
                                     row->counts[incident] / row->seconds[incident] * step});
}

/* Per window. */
static Traffic *traffic_of(const MessageRow *rows, size_t count, size_t incident) {
    Traffic *traffic = g_new(Traffic, incident + 1);
    g_autofree Pace *paces = g_new(Pace, count);
    for (size_t w = 0; w <= incident; w++) {
        traffic[w] = traffic_in(rows, count, w, paces);
    }
    return traffic;
}

/* A component's lines have a reason to be few only as far as its callers' are. If none of those
 * logs, its own word is taken, short of silence while the rest of the system goes on. */
static Traffic expected_traffic(const Component *component, const Logger *loggers, size_t own,
                                const Traffic *overall, size_t window) {
    Traffic traffic = loggers[own].traffic[window];
    double demand = INFINITY;
    for (size_t i = 0; i < component->callers.count; i++) {
        const Logger *caller = &loggers[component->callers.items[i]];
        demand = caller->count > 0 ? MIN(demand, caller->traffic[window].least) : demand;
    }
    if (isinf(demand)) {
        demand = traffic.least == 0 ? overall[window].least : 0;
    }
    traffic.least = MAX(traffic.least, demand);
    return traffic;
}

static void sense_component(const SensorInput *input, const Logger *logger, const Traffic *traffic,
                            size_t incident, Readings *readings) {
    g_autofree float *sizes = g_new(float, incident);
    Traffic loaded = {MIN(traffic[incident].least, input->load.ratio),
                      MAX(traffic[incident].most, input->load.ratio)};
    readings_report(readings, logger->rows->component, SIGNAL_MESSAGES, 0, 0);
    readings_report(readings, logger->rows->component, SIGNAL_ERROR_MESSAGES, 0, 0);
    for (size_t i = 0; i < logger->count; i++) {
        const MessageRow *row = &logger->rows[i];
        double shortfall = logger->shortfalls[i];
        double surprise = surprise_in(row, incident, traffic[incident]);
        double scale = burstiness(row, traffic, incident, copysign(1, surprise), sizes);
        if (shortfall > fabs(surprise) / scale) {
            report(input, row, incident, -shortfall, -shortfall, readings);
        } else {
            report(input, row, incident, surprise / scale,
                   surprise_in(row, incident, loaded) / scale, readings);
        }
    }
}

void log_mix_sense(const SensorInput *input, Readings *readings) {
    g_auto(MessageCounts) counts = message_counts_take(input);
    const MessageRow *rows = (const MessageRow *)counts.rows->data;
    size_t incident = counts.baseline_count;
    if (counts.rows->len == 0) {
        return;
    }
    g_autofree double *shortfalls = message_shortfalls(&counts);
    g_autofree Logger *loggers = g_new0(Logger, input->graph->count);
    for (size_t i = counts.rows->len; i-- > 0;) {
        Logger *logger = &loggers[rows[i].component];
        *logger = (Logger){rows + i, shortfalls + i, logger->count + 1, NULL};
    }
    for (Logger *logger = loggers; logger < loggers + input->graph->count; logger++) {
        logger->traffic = logger->count ? traffic_of(logger->rows, logger->count, incident) : NULL;
    }
    g_autofree Traffic *overall = traffic_of(rows, counts.rows->len, incident);
    g_autofree Traffic *expected = g_new(Traffic, incident + 1);
    for (size_t c = 0; c < input->graph->count; c++) {
        if (loggers[c].count > 0) {
            for (size_t w = 0; w <= incident; w++) {
                expected[w] =
                    expected_traffic(&input->graph->components[c], loggers, c, overall, w);
            }
            sense_component(input, &loggers[c], expected, incident, readings);
        }
    }
    for (size_t c = 0; c < input->graph->count; c++) {
        g_free(loggers[c].traffic);
    }
}
