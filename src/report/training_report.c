#include "report/training_report.h"

#include "base/time_text.h"
#include "engine/diagnosis/grade.h"
#include "report/confidences.h"
#include "report/figures.h"
#include "report/grid.h"
#include "report/json_fields.h"

static const LabelledWindow *window_at(const Training *training, size_t index) {
    return &g_array_index(training->windows, LabelledWindow, index);
}

static size_t right_count(const Training *training, const GPtrArray *diagnoses) {
    size_t count = 0;
    for (size_t i = 0; i < diagnoses->len; i++) {
        count += diagnosis_is_right(diagnoses->pdata[i], &window_at(training, i)->truth);
    }
    return count;
}

static void answer_add(Grid *grid, const Diagnosis *diagnosis, const Truth *truth) {
    g_autofree char *answer = diagnosis_answer(diagnosis);
    bool right = diagnosis_is_right(diagnosis, truth);
    grid_add(grid, right ? INK_GOOD : INK_ALARM, "%s  %s", right ? "right" : "wrong", answer);
}

void training_write_text(Page *page, const Training *training) {
    const GridColumn columns[] = {{"WHEN", COLUMN_LEFT},
                                  {"TRUTH", COLUMN_TEXT},
                                  {training->after ? "BEFORE" : "ANSWER", COLUMN_TEXT},
                                  {"AFTER", COLUMN_TEXT}};
    g_autoptr(Grid) grid = grid_new(columns, G_N_ELEMENTS(columns) - !training->after);
    for (size_t i = 0; i < training->windows->len; i++) {
        const LabelledWindow *window = window_at(training, i);
        grid_take(grid, INK_PLAIN,
                  instant_format_in(window->time.start, page->style.zone, "%F %T"));
        grid_take(grid, INK_STRONG, truth_format(&window->truth));
        answer_add(grid, training->before->pdata[i], &window->truth);
        if (training->after) {
            answer_add(grid, training->after->pdata[i], &window->truth);
        }
    }
    grid_write(grid, page);
    page_end_line(page);
    g_autofree char *windows = count_format(training->windows->len, "window");
    page_write(page, INK_STRONG, "Of %s, %zu right", windows,
               right_count(training, training->before));
    if (training->after) {
        page_write(page, INK_STRONG, " before training and %zu after",
                   right_count(training, training->after));
    }
    page_write(page, INK_STRONG, ".");
    page_end_line(page);
}

static void answer_write_json(JsonWriter *writer, const char *key, const Diagnosis *diagnosis,
                              const Truth *truth) {
    g_autofree char *answer = diagnosis_answer(diagnosis);
    json_begin_object(writer, key);
    json_write_string(writer, "answer", answer);
    json_write_bool(writer, "right", diagnosis_is_right(diagnosis, truth));
    json_end_object(writer);
}

char *training_json(const Training *training, const Notices *notices) {
    JsonWriter *writer = json_writer_new();
    json_begin_object(writer, NULL);
    json_begin_array(writer, "windows");
    for (size_t i = 0; i < training->windows->len; i++) {
        const LabelledWindow *window = window_at(training, i);
        const Diagnosis *before = training->before->pdata[i];
        g_autofree char *truth = truth_format(&window->truth);
        json_begin_object(writer, NULL);
        json_write_range(writer, window->time);
        json_write_string(writer, "truth", truth);
        json_write_probabilities(writer, "sensors", "confidence", before->confidences.sensors);
        answer_write_json(writer, "before", before, &window->truth);
        if (training->after) {
            answer_write_json(writer, "after", training->after->pdata[i], &window->truth);
        }
        json_end_object(writer);
    }
    json_end_array(writer);
    json_write_integer(writer, "right_before", (int64_t)right_count(training, training->before));
    if (training->after) {
        json_write_integer(writer, "right_after", (int64_t)right_count(training, training->after));
    }
    json_write_warnings(writer, notices);
    json_end_object(writer);
    return json_writer_finish(writer);
}
