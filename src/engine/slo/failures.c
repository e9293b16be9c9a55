#include "engine/slo/failures.h"

#include "engine/system/vocabulary.h"

bool label_is_outcome(const char *key) {
    static const char *const endings[] = {"code", "status", "result", "outcome"};
    size_t length = strlen(key);
    for (size_t i = 0; i < G_N_ELEMENTS(endings); i++) {
        size_t size = strlen(endings[i]);
        if (length >= size && g_ascii_strcasecmp(key + length - size, endings[i]) == 0) {
            return true;
        }
    }
    return false;
}

/* HTTP's, those of gRPC that no word gives away, and plain words. */
bool outcome_is_failure(const char *outcome) {
    static const char *const words[] = {"Internal",         "Unknown",           "DataLoss",
                                        "DeadlineExceeded", "ResourceExhausted", NULL};
    return (strlen(outcome) == 3 && strspn(outcome, G_CSET_DIGITS) == 3 &&
            (*outcome == '4' || *outcome == '5')) ||
           (text_senses(outcome) & SENSE_ERRORS) || g_strv_contains(words, outcome);
}

bool series_counts_failures(const Observations *observations, size_t series) {
    const SeriesInfo *info = frame_series(observations->frame, series);
    const Meaning *meaning = &observations->meanings[series];
    bool fails = (meaning->role == ROLE_SYMPTOM || meaning->role == ROLE_OUTBOUND) &&
                 meaning->symptom == SYMPTOM_ERRORS && meaning->worse == WORSE_HIGHER;
    for (size_t i = 0; i < info->label_count && info->kind == SERIES_COUNTER; i++) {
        fails |= label_is_outcome(info->labels[i].key) && outcome_is_failure(info->labels[i].value);
    }
    return fails;
}
