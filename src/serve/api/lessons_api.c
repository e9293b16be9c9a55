/* What each drill and annotation taught the network, or why it taught nothing. */
#include "engine/diagnosis/review.h"
#include "report/json_fields.h"
#include "serve/api/routes.h"
#include "store/incidents.h"
#include "store/labelled_examples.h"

/* Of the labelled windows, and as many annotations. */
enum { MOST_LISTED = 100, MOST_SIGNALS = 4 };

typedef struct {
    JsonWriter *writer;
    const NetworkSpec *network_spec; /* or NULL */
    const GArray *windows;           /* LabelledExample: the labelled ones */
    const GArray *labelled_examples; /* those, and the annotations that count */
} Listing;

static const LabelledExample *labelled_example_overlapping(const GArray *labelled_examples,
                                                           const Diagnosis *incident) {
    for (guint i = 0; i < labelled_examples->len; i++) {
        const LabelledExample *labelled_example =
            &g_array_index(labelled_examples, LabelledExample, i);
        if (g_str_equal(labelled_example->instance, incident->instance) &&
            time_range_overlaps(labelled_example->window.time, incident->time)) {
            return labelled_example;
        }
    }
    return NULL;
}

static bool is_labelled_example_of(const LabelledExample *labelled_example,
                                   const Diagnosis *incident) {
    Truth said = {0};
    annotation_truth(&incident->annotation, &said, NULL);
    g_autofree char *own = truth_format(&said);
    g_autofree char *taught = truth_format(&labelled_example->window.truth);
    return labelled_example->window.time.start == incident->time.start &&
           labelled_example->window.time.end == incident->time.end && g_str_equal(own, taught);
}

/* NULL if it does teach. The caller frees it. */
static char *obstacle_of(const Listing *listing, const Diagnosis *incident) {
    const LabelledExample *labelled_example =
        labelled_example_overlapping(listing->labelled_examples, incident);
    Truth problem = {0};
    bool names_problem = listing->network_spec && incident->annotation.label &&
                         truth_add(&problem, incident->annotation.label, NULL, NULL) &&
                         network_spec_check_truth(listing->network_spec, &problem, NULL);
    if (!incident->annotation.component && !names_problem) {
        return g_strdup("it does not say in which component it started");
    }
    if (labelled_example_overlapping(listing->windows, incident)) {
        return g_strdup("a drill or labelled window of the same time counts in its place");
    }
    if (!labelled_example || !is_labelled_example_of(labelled_example, incident)) {
        return g_strdup("another annotated incident of the same time counts in its place");
    }
    g_autoptr(Notices) slips = notices_new(NULL, NULL);
    review_check_faults(incident, listing->network_spec, slips);
    size_t faults = labelled_example->window.truth.count;
    return faults > 0 && notices_warning_count(slips) >= faults
               ? g_strdup(notices_warning(slips, 0))
               : NULL;
}

static void signals_write(const Listing *listing, const Confidences *confidences) {
    const GArray *seen = listing->network_spec ? confidences->sensors : confidences->signals;
    json_begin_array(listing->writer, "signals");
    for (size_t i = 0; i < MIN(probabilities_likely(seen), MOST_SIGNALS); i++) {
        json_write_string(listing->writer, NULL, g_array_index(seen, NamedProbability, i).name);
    }
    json_end_array(listing->writer);
}

static void window_write(const Listing *listing, const LabelledExample *window) {
    JsonWriter *writer = listing->writer;
    g_autofree char *cause = truth_format(&window->window.truth);
    json_begin_object(writer, NULL);
    json_write_id(writer, "incident", 0);
    json_write_string(writer, "instance", window->instance);
    json_write_range(writer, window->window.time);
    json_write_string(writer, "label", window->label);
    json_write_string(writer, "cause", cause);
    json_write_string(writer, "obstacle", NULL);
    signals_write(listing, &window->confidences);
    json_end_object(writer);
}

static void annotated_write(const Listing *listing, const Diagnosis *incident) {
    JsonWriter *writer = listing->writer;
    Truth truth = {0};
    g_autofree char *cause =
        annotation_truth(&incident->annotation, &truth, NULL) ? truth_format(&truth) : NULL;
    g_autofree char *obstacle = obstacle_of(listing, incident);
    json_begin_object(writer, NULL);
    json_write_id(writer, "incident", incident->id);
    json_write_string(writer, "instance", incident->instance);
    json_write_range(writer, incident->time);
    json_write_string(writer, "label", incident->annotation.label);
    json_write_string(writer, "cause", cause);
    json_write_string(writer, "obstacle", obstacle);
    signals_write(listing, &incident->confidences);
    json_end_object(writer);
}

static int later_first(const void *a, const void *b) {
    TimeMs first = ((const PastIncident *)a)->time.start;
    TimeMs second = ((const PastIncident *)b)->time.start;
    return (first < second) - (first > second);
}

/* A failure is left to the transaction's end. */
static void labelled_examples_write(JsonWriter *writer, Store *store,
                                    const NetworkSpec *network_spec) {
    g_autoptr(GArray) windows = labelled_examples_new();
    labelled_examples_read(store, MOST_LABELLED_EXAMPLES, windows);
    g_autoptr(GArray) labelled_examples = store_load_labelled_examples(store, NULL);
    g_autoptr(PastIncidents) past = store_load_past_incidents(store, NULL);
    if (!labelled_examples || !past) {
        return;
    }
    const Listing listing = {writer, network_spec, windows, labelled_examples};
    g_array_sort(past, later_first);
    for (guint i = 0, listed = 0; i < past->len && listed < MOST_LISTED; i++) {
        const PastIncident *stored = &g_array_index(past, PastIncident, i);
        g_autoptr(Diagnosis) incident = annotation_is_empty(&stored->annotation)
                                            ? NULL
                                            : store_load_incident(store, stored->id, NULL);
        if (incident) {
            annotated_write(&listing, incident);
            listed++;
        }
    }
    for (guint i = 0; i < MIN(windows->len, MOST_LISTED); i++) {
        window_write(&listing, &g_array_index(windows, LabelledExample, windows->len - 1 - i));
    }
}

bool labelled_examples_list(Exchange *exchange, GError **error) {
    JsonWriter *writer = json_answer_begin();
    json_begin_array(writer, "lessons");
    sql_begin(exchange->store, SQL_READ);
    labelled_examples_write(writer, exchange->store, exchange->state.config->network_spec);
    json_end_array(writer);
    exchange_answer_json(exchange, writer);
    return sql_end(exchange->store, error);
}
