#include "engine/sensors/log_gaps.h"

#include "base/text.h"
#include "base/time_text.h"

/* A log that covers less than this share of the incident lacks it. */
static const double LEAST_SHARE = 0.1;

/* The logs that lack the same part, and their commonest message in the other. */
typedef struct {
    size_t components;
    const Occurrences *commonest;
    uint64_t count;
} Gap;

static bool covers_any(const LogCoverage *coverage, const Frame *frame, const EpochSet *epochs) {
    for (size_t i = 0; i < epochs->count; i++) {
        TimeMs start = frame_epoch_start(frame, epochs->epochs[i]);
        if (coverage_within(coverage, (TimeRange){start, start + frame_step(frame)}) > 0) {
            return true;
        }
    }
    return false;
}

static void gap_add(Gap *gap, const LogDigest *logs, const char *component, TimeRange range) {
    gap->components++;
    for (guint i = 0; i < logs->occurrences->len; i++) {
        const Occurrences *messages = logs->occurrences->pdata[i];
        uint64_t count =
            messages->component == component ? log_tally_sum(messages->tally, range) : 0;
        if (count > gap->count) {
            gap->commonest = messages;
            gap->count = count;
        }
    }
}

static char *gap_name_components(const Gap *gap) {
    g_autofree char *name = text_excerpt(gap->commonest->component, -1);
    return gap->components > 1 ? g_strdup_printf("%s and %zu more", name, gap->components - 1)
                               : g_steal_pointer(&name);
}

void log_gaps_warn(const SensorInput *input, Notices *notices) {
    const LogDigest *logs = input->observations->logs;
    const Frame *frame = input->observations->frame;
    Gap no_baseline = {0};
    Gap no_incident = {0};
    for (guint c = 0; logs && c < logs->components->len; c++) {
        const LogComponent *component = logs->components->pdata[c];
        double share = (double)coverage_within(component->coverage, input->time) /
                       (double)(input->time.end - input->time.start);
        if (!covers_any(component->coverage, frame, input->baseline)) {
            gap_add(&no_baseline, logs, component->name, input->time);
        } else if (share < LEAST_SHARE) {
            gap_add(&no_incident, logs, component->name, epoch_set_span(input->baseline, frame));
        }
    }
    g_autofree char *start = instant_format(input->time.start);
    /* Without a baseline, older logs would not help. */
    if (no_baseline.commonest && input->baseline->count > 0) {
        g_autofree char *names = gap_name_components(&no_baseline);
        g_autofree char *message = text_excerpt(no_baseline.commonest->template->text, -1);
        notices_warn(notices,
                     "the logs of %s cover none of the baseline, so their messages in the incident "
                     "at %s are no evidence, though they may be new: \"%s\" came %" G_GUINT64_FORMAT
                     " times. Add older logs",
                     names, start, message, no_baseline.count);
    }
    if (no_incident.commonest) {
        g_autofree char *names = gap_name_components(&no_incident);
        notices_warn(notices,
                     "the logs of %s lack the incident at %s, and are no evidence. If no lines "
                     "were lost, look at why they fell silent",
                     names, start);
    }
}
