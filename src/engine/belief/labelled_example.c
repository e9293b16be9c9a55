#include "engine/belief/labelled_example.h"

#include "base/array.h"

Confidences confidences_new(void) {
    return (Confidences){probabilities_new(), probabilities_new()};
}

void confidences_clear(Confidences *confidences) {
    g_clear_pointer(&confidences->sensors, g_array_unref);
    g_clear_pointer(&confidences->signals, g_array_unref);
}

void labelled_example_clear(void *labelled_example) {
    g_clear_pointer(&((LabelledExample *)labelled_example)->table, evidence_table_free);
    confidences_clear(&((LabelledExample *)labelled_example)->confidences);
}

GArray *labelled_examples_new(void) {
    return array_new(sizeof(LabelledExample), labelled_example_clear);
}
