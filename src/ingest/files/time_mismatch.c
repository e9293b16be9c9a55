#include "ingest/files/time_mismatch.h"

#include <stdlib.h>

#include "base/text.h"
#include "base/time_text.h"

#define OWN_ZONE "give their files a timezone under logs in the config"

enum { FURTHEST_ZONE_HOURS = 14 };

/* How closely two exports of the same stretch agree at their ends. */
static const TimeMs SLACK_MS = 10 * MINUTE_MS;

/* The hours by which the logs seem to be ahead; 0 if they do not. Either both ends are off by as
 * much or, unless `strict`, the two hardly overlap and would if moved. */
static int hours_ahead(TimeRange logs, TimeRange metrics, bool strict) {
    TimeMs shorter = MIN(time_range_length(logs), time_range_length(metrics));
    bool apart =
        !strict && time_range_length(time_range_intersection(logs, metrics)) < shorter / 10;
    int best = 0;
    TimeMs least = INT64_MAX;
    for (int hours = -FURTHEST_ZONE_HOURS; hours <= FURTHEST_ZONE_HOURS; hours++) {
        TimeRange moved = {logs.start - hours * HOUR_MS, logs.end - hours * HOUR_MS};
        TimeMs start_off = llabs(moved.start - metrics.start);
        TimeMs end_off = llabs(moved.end - metrics.end);
        bool fits =
            time_range_length(time_range_intersection(moved, metrics)) >= shorter - shorter / 10;
        if ((MAX(start_off, end_off) <= SLACK_MS || (apart && fits)) && end_off < least) {
            best = hours;
            least = end_off;
        }
    }
    return best;
}

static char *describe_lead(int hours) {
    return g_strdup_printf("%d hour%s %s", abs(hours), abs(hours) == 1 ? "" : "s",
                           hours > 0 ? "ahead of" : "behind");
}

/* Strictly, since a quiet log may well have nothing to say in the metrics' time. */
static void warn_of_components(const LogDigest *digest, TimeRange metrics, Notices *notices) {
    for (guint c = 0; c < digest->components->len; c++) {
        const LogComponent *component = digest->components->pdata[c];
        int hours = hours_ahead(coverage_span(component->coverage), metrics, true);
        if (hours != 0) {
            g_autofree char *name = text_excerpt(component->name, -1);
            g_autofree char *lead = describe_lead(hours);
            notices_warn(notices,
                         "the logs of %s seem to be %s the metrics; check --timezone, or " OWN_ZONE,
                         name, lead);
        }
    }
}

void time_mismatch_warn(const LogDigest *digest, TimeRange metrics, bool zone_given,
                        Notices *notices) {
    g_autoptr(GArray) coverage = log_digest_coverage(digest);
    TimeRange logs = coverage_span(coverage);
    if (time_range_is_empty(logs) || time_range_is_empty(metrics)) {
        return;
    }
    int hours = hours_ahead(logs, metrics, false);
    g_autofree char *lead = describe_lead(hours);
    if (hours != 0 && zone_given) {
        notices_warn(notices,
                     "the logs seem to be %s the metrics; check --timezone, which applies to both, "
                     "or " OWN_ZONE,
                     lead);
    } else if (hours != 0) {
        notices_warn(notices,
                     "the logs seem to be %s the metrics. If the logs' times are local, pass "
                     "--timezone %+03d:00; if the metrics' are, --timezone %+03d:00",
                     lead, hours, -hours);
    } else if (!time_range_overlaps(logs, metrics)) {
        g_autofree char *logs_start = instant_format(logs.start);
        g_autofree char *metrics_start = instant_format(metrics.start);
        notices_warn(notices,
                     "the logs (from %s) and the metrics (from %s) have no time in common; check "
                     "the files, and --timezone",
                     logs_start, metrics_start);
    } else {
        warn_of_components(digest, metrics, notices);
    }
}
