/* The known models are judged on the window. Then each partition of the series that moved tries
 * to induce a model that beats them. In each partition, the three accurate models with the best
 * Brier scores attribute. Unlike the paper's, that score covers the incident itself: its state is
 * known by now. */
#include "engine/ensemble/attribution.h"

#include "base/array.h"
#include "engine/ensemble/binding.h"
#include "engine/ensemble/partition.h"
#include "engine/ensemble/screen.h"

enum { MAX_SCREENED_SERIES = 1024 };

/* A model that tells this incident from its baseline. */
typedef struct {
    Binding binding;
    const EnsembleMember *known; /* NULL for a new model */
    size_t partition;
    Confusion confusion;
    double brier;
} AccurateModel;

typedef struct {
    const AttributionRequest *request;
    TimeRange time; /* of the incident */
    Columns *columns;
    const TrainingWindow *window;
    Partitions *partitions;
    GArray *accurate; /* AccurateModel */
    size_t *slots;    /* per column: its place among the result's series, plus 1; or 0 */
    Attributions *result;
} AttributionRun;

static void series_list(const AttributionRun *run, const Binding *binding) {
    size_t epoch_count = run->request->incident->count;
    for (size_t term = 0; term < binding->model.term_count; term++) {
        size_t series = binding->columns[term];
        if (series != NO_SERIES && !run->slots[series]) {
            SeriesAttribution entry = {series, ATTRIBUTION_CLEARED, g_malloc(epoch_count), 0, NULL};
            memset(entry.by_epoch, ATTRIBUTION_CLEARED, epoch_count);
            run->slots[series] = g_array_append_val(run->result->series, entry)->len;
        }
    }
}

/* Returns the trust that it earned here. A known model that fits this window but cried wolf before
 * has no say. */
static TrackRecord model_enter(const AttributionRun *run, const Binding *binding,
                               const EnsembleMember *known, size_t partition, Confusion confusion) {
    series_list(run, binding);
    bool is_accurate = confusion_balanced_accuracy(&confusion) >= MIN_BALANCED_ACCURACY &&
                       !(known && trust_is_lost(&known->trust));
    if (is_accurate) {
        AccurateModel model = {*binding, known, partition, confusion,
                               binding_brier(binding, run->columns, run->window)};
        g_array_append_val(run->accurate, model);
    }
    return trust_earned(&confusion, is_accurate ? run->time.start : 0);
}

/* A model that was made from this very incident is no evidence from outside it. */
static void judge_known(const AttributionRun *run) {
    for (size_t i = 0; i < ensemble_size(run->request->known); i++) {
        const EnsembleMember *known = ensemble_member(run->request->known, i);
        TimeMs induced = known->trust.induced;
        Binding binding;
        if (!(induced && time_range_contains(run->time, induced)) &&
            binding_init(&binding, known->model, run->columns)) {
            TrackRecord trust =
                model_enter(run, &binding, known, partitions_place(run->partitions, binding.lead),
                            binding_judge(&binding, run->columns, run->window));
            ensemble_add_member(run->result->learned, known, &trust);
        }
    }
}

static bool induce_partition(const AttributionRun *run, size_t partition) {
    Binding binding;
    Confusion held_out;
    if (!binding_induce(&binding, run->columns, partitions_get(run->partitions, partition)->members,
                        run->window, columns_count(run->columns), &held_out)) {
        return false;
    }
    for (size_t i = 0; i < run->accurate->len; i++) {
        const AccurateModel *rival = &g_array_index(run->accurate, AccurateModel, i);
        if (rival->partition == partition && !confusion_beats(&held_out, &rival->confusion)) {
            return false;
        }
    }
    TrackRecord trust = model_enter(run, &binding, NULL, partition, held_out);
    trust.induced = run->time.start + time_range_length(run->time) / 2;
    const char *origin = run->request->instance;
    ensemble_add(run->result->learned, &binding.model, origin ? origin : "default", &trust);
    return true;
}

static int compare_judged(const void *a, const void *b) {
    const AccurateModel *left = a;
    const AccurateModel *right = b;
    if (left->partition != right->partition) {
        return left->partition < right->partition ? -1 : 1;
    }
    return (left->brier > right->brier) - (left->brier < right->brier);
}

static int compare_series(const void *a, const void *b) {
    size_t left = ((const SeriesAttribution *)a)->series;
    size_t right = ((const SeriesAttribution *)b)->series;
    return (left > right) - (left < right);
}

static void attribute_term(const AttributionRun *run, const AccurateModel *judged, size_t term,
                           SeriesAttribution *entry) {
    const EpochSet *incident = run->request->incident;
    size_t count = 0;
    for (size_t i = 0; i < incident->count; i++) {
        if (binding_attributes(&judged->binding, run->columns, term, incident->epochs[i])) {
            entry->by_epoch[i] = ATTRIBUTION_ATTRIBUTED;
            count++;
        }
    }
    if (2 * count > incident->count) {
        entry->overall = ATTRIBUTION_ATTRIBUTED;
        entry->accuracy = fmax(entry->accuracy, confusion_balanced_accuracy(&judged->confusion));
        if (judged->known && !entry->learned_on) {
            entry->learned_on = judged->known->origin;
        }
    }
}

static void attribute_all(const AttributionRun *run) {
    GArray *entries = run->result->series;
    g_array_sort(run->accurate, compare_judged);
    size_t place = 0;
    for (size_t i = 0; i < run->accurate->len; i++) {
        const AccurateModel *judged = &g_array_index(run->accurate, AccurateModel, i);
        place = i > 0 && judged[-1].partition == judged->partition ? place + 1 : 0;
        for (size_t term = 0; place < VOTER_COUNT && term < judged->binding.model.term_count;
             term++) {
            size_t series = judged->binding.columns[term];
            if (series != NO_SERIES) {
                attribute_term(run, judged, term,
                               &g_array_index(entries, SeriesAttribution, run->slots[series] - 1));
            }
        }
    }
    g_array_sort(entries, compare_series);
}

static void entry_clear(void *data) {
    g_free(((SeriesAttribution *)data)->by_epoch);
}

Attributions *attribute_window(const AttributionRequest *request) {
    Attributions *result = g_new(Attributions, 1);
    *result = (Attributions){array_new(sizeof(SeriesAttribution), entry_clear), ensemble_new(), 0};
    if (request->incident->count == 0 || request->baseline->count == 0) {
        return result;
    }
    InstanceData feed = {request->instance, request->observations, request->excluded,
                         request->excluded_count, request->aliases};
    g_autoptr(Columns) columns = columns_new(&feed, 1);
    g_auto(TrainingWindow) window =
        window_new(request->baseline, request->incident, request->incident->epochs[0]);
    g_autoptr(Partitions) partitions = partitions_new(columns, false);
    g_autoptr(GArray) accurate = g_array_new(false, false, sizeof(AccurateModel));
    g_autofree size_t *slots = g_new0(size_t, columns_count(columns));
    TimeRange time = epoch_set_span(request->incident, request->observations->frame);
    AttributionRun run = {request, time, columns, &window, partitions, accurate, slots, result};
    /* Best first, so that the partitions of the series that moved most are tried first. */
    g_autoptr(GArray) moved = screen_series(request->observations->frame, window.epochs,
                                            columns_excluded(columns), MAX_SCREENED_SERIES);
    for (size_t i = 0; i < moved->len; i++) {
        partitions_place(partitions, g_array_index(moved, size_t, i));
    }
    size_t promising = partitions_count(partitions);
    judge_known(&run);
    for (size_t i = 0; i < promising && result->induced_count < MAX_NEW_MODELS; i++) {
        result->induced_count += induce_partition(&run, i);
    }
    attribute_all(&run);
    return result;
}

void attributions_free(Attributions *attributions) {
    if (attributions) {
        g_array_unref(attributions->series);
        ensemble_free(attributions->learned);
        g_free(attributions);
    }
}

const SeriesAttribution *attributions_find(const Attributions *attributions, size_t series) {
    guint index = 0;
    SeriesAttribution wanted = {.series = series};
    return g_array_binary_search(attributions->series, &wanted, compare_series, &index)
               ? &g_array_index(attributions->series, SeriesAttribution, index)
               : NULL;
}
