#include "engine/belief/lesson.h"

Confidences confidences_new(void) {
    return (Confidences){chances_new(), chances_new()};
}

void confidences_clear(Confidences *confidences) {
    g_clear_pointer(&confidences->sensors, g_array_unref);
    g_clear_pointer(&confidences->signals, g_array_unref);
}

void lesson_clear(void *lesson) {
    g_clear_pointer(&((Lesson *)lesson)->table, evidence_table_free);
    confidences_clear(&((Lesson *)lesson)->confidences);
}

GArray *lessons_new(void) {
    GArray *lessons = g_array_new(false, true, sizeof(Lesson));
    g_array_set_clear_func(lessons, lesson_clear);
    return lessons;
}
