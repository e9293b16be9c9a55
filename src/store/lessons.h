/* store/lessons.h: what the belief network is trained on: labelled windows and annotations. */
#pragma once

#include "engine/belief/lesson.h"
#include "store/sql.h"

/* Training takes this many of the latest labelled windows, and as many annotations. */
enum { MOST_LESSONS = 1000 };

/* Of Lesson, from every instance. Of those that overlap on one instance only one counts, and a
 * labelled window before an annotation. */
GArray *store_load_lessons(Store *store, GError **error);

/* Removes the instance's labelled windows that overlap `time`, and says how many they were. */
bool store_forget_lessons(Store *store, const char *instance, TimeRange time, size_t *count,
                          GError **error);

/* These need an open transaction. The first does nothing if the lesson overlaps a stored one; the
 * second appends the last `most` labelled windows, or all for -1, oldest first. */
void lesson_add(Store *store, const Lesson *lesson);
void lessons_read(Store *store, int most, GArray *lessons);
