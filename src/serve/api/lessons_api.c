/* What each drill and annotation taught the network, or why it taught nothing. */
#include "engine/diagnosis/review.h"
#include "report/json_fields.h"
#include "serve/api/routes.h"
#include "store/incidents.h"
#include "store/lessons.h"

/* Of the labelled windows, and as many annotations. */
enum { MOST_LISTED = 100, MOST_SIGNALS = 4 };

typedef struct {
    JsonWriter *writer;
    const Expertise *expertise; /* or NULL */
    const GArray *windows;      /* Lesson: the labelled ones */
    const GArray *lessons;      /* those, and the annotations that count */
} Listing;

static const Lesson *lesson_overlapping(const GArray *lessons, const Diagnosis *incident) {
    for (guint i = 0; i < lessons->len; i++) {
        const Lesson *lesson = &g_array_index(lessons, Lesson, i);
        if (g_str_equal(lesson->instance, incident->instance) &&
            time_range_overlaps(lesson->window.time, incident->time)) {
            return lesson;
        }
    }
    return NULL;
}

static bool is_lesson_of(const Lesson *lesson, const Diagnosis *incident) {
    Truth said = {0};
    annotation_truth(&incident->annotation, &said, NULL);
    g_autofree char *own = truth_format(&said);
    g_autofree char *taught = truth_format(&lesson->window.truth);
    return lesson->window.time.start == incident->time.start &&
           lesson->window.time.end == incident->time.end && g_str_equal(own, taught);
}

/* NULL if it does teach. The caller frees it. */
static char *obstacle_of(const Listing *listing, const Diagnosis *incident) {
    const Lesson *lesson = lesson_overlapping(listing->lessons, incident);
    Truth problem = {0};
    bool names_problem = listing->expertise && incident->annotation.label &&
                         truth_add(&problem, incident->annotation.label, NULL, NULL) &&
                         expertise_check_truth(listing->expertise, &problem, NULL);
    if (!incident->annotation.component && !names_problem) {
        return g_strdup("it does not say in which component it started");
    }
    if (lesson_overlapping(listing->windows, incident)) {
        return g_strdup("a drill or labelled window of the same time counts in its place");
    }
    if (!lesson || !is_lesson_of(lesson, incident)) {
        return g_strdup("another annotated incident of the same time counts in its place");
    }
    g_autoptr(Notices) slips = notices_new(NULL, NULL);
    review_check_faults(incident, listing->expertise, slips);
    size_t faults = lesson->window.truth.count;
    return faults > 0 && notices_warning_count(slips) >= faults
               ? g_strdup(notices_warning(slips, 0))
               : NULL;
}

static void signals_write(const Listing *listing, const Confidences *confidences) {
    const GArray *seen = listing->expertise ? confidences->sensors : confidences->signals;
    json_begin_array(listing->writer, "signals");
    for (size_t i = 0; i < MIN(chances_likely(seen), MOST_SIGNALS); i++) {
        json_write_string(listing->writer, NULL, g_array_index(seen, Chance, i).name);
    }
    json_end_array(listing->writer);
}

static void window_write(const Listing *listing, const Lesson *window) {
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
static void lessons_write(JsonWriter *writer, Store *store, const Expertise *expertise) {
    g_autoptr(GArray) windows = lessons_new();
    lessons_read(store, MOST_LESSONS, windows);
    g_autoptr(GArray) lessons = store_load_lessons(store, NULL);
    g_autoptr(Memory) memory = store_load_memory(store, NULL);
    if (!lessons || !memory) {
        return;
    }
    const Listing listing = {writer, expertise, windows, lessons};
    g_array_sort(memory, later_first);
    for (guint i = 0, listed = 0; i < memory->len && listed < MOST_LISTED; i++) {
        const PastIncident *past = &g_array_index(memory, PastIncident, i);
        g_autoptr(Diagnosis) incident = annotation_is_empty(&past->annotation)
                                            ? NULL
                                            : store_load_incident(store, past->id, NULL);
        if (incident) {
            annotated_write(&listing, incident);
            listed++;
        }
    }
    for (guint i = 0; i < MIN(windows->len, MOST_LISTED); i++) {
        window_write(&listing, &g_array_index(windows, Lesson, windows->len - 1 - i));
    }
}

bool lessons_list(Exchange *exchange, GError **error) {
    JsonWriter *writer = json_answer_begin();
    json_begin_array(writer, "lessons");
    sql_begin(exchange->store, SQL_READ);
    lessons_write(writer, exchange->store, exchange->state.config->expertise);
    json_end_array(writer);
    exchange_answer_json(exchange, writer);
    return sql_end(exchange->store, error);
}
