/* report/figures.h: numbers in the forms that reports share. The caller frees the text. */
#pragma once

#include "engine/diagnosis/diagnosis.h"

/* A bar per value, from the lowest to the highest; a missing value is a dot. */
char *sparkline_format(const float *values, size_t count);

/* The same from zero, so that a steady rate is flat. */
char *sparkline_format_rates(const float *values, size_t count);

/* "94%". Nothing is certain, so the ends are "<1%" and ">99%". */
char *probability_format(double probability);

/* A name such as cpu{service="db"} is shorter, and no less clear, as "db cpu". `replica`, and the
 * `message` that a series counts, may be NULL. */
char *series_title(const char *series, const char *component, const char *replica,
                   const char *message);

/* Its phrase, or else that. */
char *symptom_title(const Symptom *symptom);

/* The digits of an id that text shows. Of 8,000 stores of 1,000 incidents, one has a clash. */
enum { SHORT_ID_DIGITS = 8 };

/* "1 epoch", "2 epochs". */
char *count_format(size_t count, const char *noun);

/* A log record in at most `width` columns. If it is too long, its header gives way to its message,
 * which is found by the first words of `template_text`. */
char *log_record_format(const char *record, const char *template_text, size_t width);
