#include "engine/ensemble/binding.h"

#include "base/vector.h"
#include "engine/ensemble/onset_jump.h"

enum { WINDOW_MAX_EPOCHS = WINDOW_MAX_HEALTHY + WINDOW_MAX_VIOLATING };

static EpochSet thin(const EpochSet *set, size_t limit) {
    EpochSet thinned = {g_new(size_t, MIN(set->count, limit)), MIN(set->count, limit)};
    for (size_t i = 0; i < thinned.count; i++) {
        thinned.epochs[i] = set->epochs[i * set->count / thinned.count];
    }
    return thinned;
}

TrainingWindow window_new(const EpochSet *healthy, const EpochSet *violating, size_t onset) {
    return (TrainingWindow){
        {thin(healthy, WINDOW_MAX_HEALTHY), thin(violating, WINDOW_MAX_VIOLATING)},
        onset,
        g_hash_table_new_full(NULL, NULL, NULL, g_free)};
}

void window_clear(TrainingWindow *window) {
    epoch_set_clear(&window->epochs[HEALTHY]);
    epoch_set_clear(&window->epochs[VIOLATING]);
    g_clear_pointer(&window->values, g_hash_table_unref);
}

bool binding_init(Binding *binding, const Model *model, Columns *columns) {
    *binding = (Binding){.model = *model, .lead = NO_SERIES};
    for (size_t term = 0; term < model->term_count; term++) {
        binding->columns[term] = columns_find(columns, &model->terms[term].key);
        binding->lead = binding->lead == NO_SERIES ? binding->columns[term] : binding->lead;
    }
    return binding->lead != NO_SERIES;
}

static SampleTable *gather(const Columns *columns, const GArray *members,
                           const TrainingWindow *window) {
    const EpochSet *epochs = window->epochs;
    SampleTable *sample =
        sample_table_new(members->len, epochs[HEALTHY].count, epochs[VIOLATING].count);
    for (size_t member = 0; member < members->len; member++) {
        size_t column = g_array_index(members, size_t, member);
        sample->families[member] = columns_family(columns, column);
        sample->jumps[member] = jump_at(columns, column, window->onset);
        size_t row = 0;
        for (int state = 0; state < CLASS_COUNT; state++) {
            for (size_t i = 0; i < epochs[state].count; i++) {
                *sample_table_at(sample, member, row++) =
                    columns_value(columns, column, epochs[state].epochs[i]);
            }
        }
    }
    return sample;
}

bool binding_induce(Binding *binding, const Columns *columns, const GArray *members,
                    const TrainingWindow *window, size_t rival_count, Confusion *held_out) {
    if (window->epochs[VIOLATING].count < MIN_CLASS_EPOCHS) {
        return false;
    }
    g_autoptr(SampleTable) sample = gather(columns, members, window);
    Induction induction;
    if (!induce(sample, rival_count, &induction)) {
        return false;
    }
    *binding = (Binding){.lead = g_array_index(members, size_t, induction.columns[0])};
    for (size_t term = 0; term < induction.term_count; term++) {
        size_t member = induction.columns[term];
        binding->columns[term] = g_array_index(members, size_t, member);
        SeriesKey key = columns_key(columns, binding->columns[term]);
        model_add_term(&binding->model, &key, sample->families[member], induction.densities[term]);
    }
    *held_out = induction.held_out;
    return true;
}

float binding_log_odds(const Binding *binding, const Columns *columns, size_t epoch) {
    float values[MODEL_MAX_TERMS];
    for (size_t term = 0; term < binding->model.term_count; term++) {
        values[term] = columns_value(columns, binding->columns[term], epoch);
    }
    return model_log_odds(&binding->model, values);
}

bool binding_attributes(const Binding *binding, const Columns *columns, size_t term, size_t epoch) {
    float value = columns_value(columns, binding->columns[term], epoch);
    return log_ratio_at(&binding->model.terms[term].ratio, value) > 0;
}

/* The healthy epochs come first. */
static const float *window_values(const TrainingWindow *window, const Columns *columns,
                                  size_t column) {
    float *values = g_hash_table_lookup(window->values, GSIZE_TO_POINTER(column));
    if (!values) {
        float *next = values = g_new(float, WINDOW_MAX_EPOCHS);
        for (int state = 0; state < CLASS_COUNT; state++) {
            for (size_t i = 0; i < window->epochs[state].count; i++) {
                *next++ = columns_value(columns, column, window->epochs[state].epochs[i]);
            }
        }
        g_hash_table_insert(window->values, GSIZE_TO_POINTER(column), values);
    }
    return values;
}

VECTOR_CLONES
static void log_ratios_add(LogRatio ratio, const float *values, size_t count,
                           float *restrict odds) {
    if (ratio.family == FAMILY_GAUSSIAN) {
        for (size_t i = 0; i < count; i++) {
            odds[i] += log_ratio_gaussian(&ratio, values[i]);
        }
        return;
    }
    for (size_t i = 0; i < count; i++) {
        odds[i] += log_ratio_at(&ratio, values[i]);
    }
}

/* binding_log_odds at each epoch of the window. `odds` starts as zeros. */
static void window_log_odds(const Binding *binding, const Columns *columns,
                            const TrainingWindow *window, float *odds) {
    size_t count = window->epochs[HEALTHY].count + window->epochs[VIOLATING].count;
    for (size_t term = 0; term < binding->model.term_count; term++) {
        log_ratios_add(binding->model.terms[term].ratio,
                       window_values(window, columns, binding->columns[term]), count, odds);
    }
}

VECTOR_CLONES
static size_t alarms_count(const float *odds, size_t count) {
    unsigned alarms = 0;
    for (size_t i = 0; i < count; i++) {
        alarms += odds[i] > 0;
    }
    return alarms;
}

Confusion binding_judge(const Binding *binding, const Columns *columns,
                        const TrainingWindow *window) {
    float odds[WINDOW_MAX_EPOCHS] = {0};
    window_log_odds(binding, columns, window, odds);
    size_t healthy = window->epochs[HEALTHY].count;
    size_t violating = window->epochs[VIOLATING].count;
    return (Confusion){{healthy, violating},
                       {alarms_count(odds, healthy), alarms_count(odds + healthy, violating)}};
}

double binding_brier(const Binding *binding, const Columns *columns, const TrainingWindow *window) {
    float odds[WINDOW_MAX_EPOCHS] = {0};
    window_log_odds(binding, columns, window, odds);
    const float *next = odds;
    double brier = 0;
    for (int state = 0; state < CLASS_COUNT; state++) {
        size_t count = window->epochs[state].count;
        for (size_t i = 0; i < count; i++) {
            brier += brier_error(*next++, state) / (double)(CLASS_COUNT * count);
        }
    }
    return brier;
}
