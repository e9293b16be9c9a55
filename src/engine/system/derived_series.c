/* A rule combines the series that agree in its labels, and divides the result by the like of
 * another metric. A server may have done some of the combining, which changes nothing. Linear in
 * the values. */
#include "engine/system/derived_series.h"

#include <math.h>

#include "engine/system/request_series.h"
#include "engine/system/rule_query.h"

/* The series from which one is made. */
typedef struct {
    const RuleMatch *first;
    char *key;      /* its labels, as a name has them */
    GArray *series; /* size_t */
} DerivedGroup;

typedef struct {
    const Frame *raw;
    const Entities *entities;
    const Interpretation *how;
    Frame *frame;
    GArray *meanings;
    GHashTable *by_metric; /* the hash of a divisor's name -> GArray of the raw series, as size_t */
    GHashTable *divisors;  /* SeriesFilter -> (key -> GArray of series) */
    GArray *labels;        /* scratch */
    size_t count;          /* of epochs */
} Shaper;

static GHashTable *lists_new(void) {
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref);
}

static GArray *list_of(GHashTable *lists, const char *key) {
    GArray *list = g_hash_table_lookup(lists, key);
    if (!list) {
        list = g_array_new(false, false, sizeof(size_t));
        g_hash_table_insert(lists, g_strdup(key), list);
    }
    return list;
}

static char *name_of(const Shaper *shaper, const char *metric, const ProfileRule *rule,
                     size_t series) {
    rule_labels(rule, frame_series(shaper->raw, series),
                &entity_of(shaper->entities, series)->identity, shaper->labels);
    return series_name_format(metric, (const void *)shaper->labels->data, shaper->labels->len);
}

/* NULL if the group has none. */
static const GArray *divisor_series(const Shaper *shaper, const SeriesFilter *filter,
                                    const DerivedGroup *group) {
    GHashTable *by_key = g_hash_table_lookup(shaper->divisors, filter);
    if (!by_key) {
        by_key = lists_new();
        g_hash_table_insert(shaper->divisors, (void *)filter, by_key);
        const GArray *all =
            g_hash_table_lookup(shaper->by_metric, GSIZE_TO_POINTER(name_hash(filter->metric)));
        for (guint i = 0; i < all->len; i++) {
            size_t series = g_array_index(all, size_t, i);
            if (series_filter_matches(filter, frame_series(shaper->raw, series))) {
                g_autofree char *key = name_of(shaper, "", group->first->rule, series);
                g_array_append_val(list_of(by_key, key), series);
            }
        }
    }
    return g_hash_table_lookup(by_key, group->key);
}

/* One per epoch; NaN where all are. The caller frees them. */
static float *values_combine(const Shaper *shaper, const GArray *members, Combine combine) {
    g_autofree float *one = g_new(float, shaper->count);
    g_autofree double *totals = g_new0(double, shaper->count);
    g_autofree unsigned *counts = g_new0(unsigned, shaper->count);
    for (guint i = 0; i < members->len; i++) {
        frame_read_series(shaper->raw, g_array_index(members, size_t, i), 0, shaper->count, one);
        for (size_t epoch = 0; epoch < shaper->count; epoch++) {
            if (!isnan(one[epoch])) {
                bool highest = combine == COMBINE_MAX && counts[epoch] > 0;
                totals[epoch] =
                    highest ? MAX(totals[epoch], one[epoch]) : totals[epoch] + one[epoch];
                counts[epoch]++;
            }
        }
    }
    for (size_t epoch = 0; epoch < shaper->count; epoch++) {
        double total =
            combine == COMBINE_MEAN ? totals[epoch] / MAX(counts[epoch], 1) : totals[epoch];
        one[epoch] = counts[epoch] > 0 ? (float)total : NAN;
    }
    return g_steal_pointer(&one);
}

/* A limit holds until another is set. Zero, and less, stand for none. False if there never is one.
 */
static bool limit_extend(float *limits, size_t count) {
    size_t first = 0;
    while (first < count && !(limits[first] > 0)) {
        first++;
    }
    for (size_t epoch = 0; epoch < count && first < count; epoch++) {
        first = limits[epoch] > 0 ? epoch : first;
        limits[epoch] = limits[first];
    }
    return first < count;
}

/* Returns the divisor that had data, or NULL. */
static const SeriesFilter *values_divide(const Shaper *shaper, const DerivedGroup *group,
                                         float *values) {
    const ProfileRule *rule = group->first->rule;
    for (guint i = 0; i < rule->divisors->len; i++) {
        const SeriesFilter *filter = &g_array_index(rule->divisors, SeriesFilter, i);
        const GArray *members = divisor_series(shaper, filter, group);
        /* An export of the failures alone has no share of them. */
        if (!members ||
            (filter->metric == rule->source.metric && members->len == group->series->len)) {
            continue;
        }
        g_autofree float *divisors = values_combine(shaper, members, filter->combine);
        if (rule->limited && !limit_extend(divisors, shaper->count)) {
            continue;
        }
        for (size_t epoch = 0; epoch < shaper->count; epoch++) {
            /* A count of errors does not exist until the first. */
            bool none = isnan(values[epoch]) && rule->symptom == SYMPTOM_ERRORS;
            values[epoch] =
                divisors[epoch] > 0 ? (none ? 0 : values[epoch] / divisors[epoch]) : NAN;
        }
        return filter;
    }
    return NULL;
}

/* Takes `info`. */
static void series_add(Shaper *shaper, SeriesInfo *info, Meaning meaning, const float *values) {
    size_t series = 0;
    if (frame_find_series(shaper->frame, info->name, &series)) {
        series_info_free(info);
        return;
    }
    series = frame_add_series(shaper->frame, info);
    frame_write_series(shaper->frame, series, 0, shaper->count, values);
    g_array_append_val(shaper->meanings, meaning);
}

static void series_keep(Shaper *shaper, size_t series, Meaning meaning) {
    g_autofree float *values = g_new(float, shaper->count);
    frame_read_series(shaper->raw, series, 0, shaper->count, values);
    const SeriesInfo *info = frame_series(shaper->raw, series);
    series_add(shaper, series_info_copy(info), meaning, values);
}

static void group_make(Shaper *shaper, const DerivedGroup *group) {
    const ProfileRule *rule = group->first->rule;
    const SeriesInfo *source = frame_series(shaper->raw, group->first->series);
    g_autofree float *values = values_combine(shaper, group->series, rule->source.combine);
    const SeriesFilter *divisor = values_divide(shaper, group, values);
    bool divided = divisor || rule->bound > 0;
    for (size_t epoch = 0; !divisor && divided && epoch < shaper->count; epoch++) {
        values[epoch] /= (float)rule->bound;
    }
    bool lacks_divisor = !divided && rule->divisors->len > 0;
    if ((lacks_divisor || rule->name == rule->source.metric) &&
        series_is_wanted(source, shaper->how)) {
        return; /* it is there as it was read, and an SLO's sum would count it twice */
    }
    if (lacks_divisor && !rule->limited) {
        for (guint i = 0; i < group->series->len; i++) {
            series_keep(shaper, g_array_index(group->series, size_t, i), group->first->meaning);
        }
        return;
    }
    g_autofree char *name =
        name_of(shaper, lacks_divisor ? source->metric : rule->name, rule, group->first->series);
    SeriesInfo *info = series_info_new(name);
    info->input = source->input;
    info->step_ms = source->step_ms;
    if (divided) {
        info->unit =
            rule->limited ? (Unit){DIMENSION_RATIO, 1, false} : unit_from_metric(rule->name);
    } else {
        info->kind = source->kind;
        info->unit = source->unit;
        info->unit.per_second |= rule->source.counter_hint == COUNTER_HINT_COUNTER;
    }
    info->unit = rule->has_unit && !rule->limited ? rule->unit : info->unit;
    info->query = rule_query(rule, divisor, MAX(info->step_ms, frame_step(shaper->raw)));
    Meaning meaning = group->first->meaning;
    meaning.limited = divided && rule->limited;
    series_add(shaper, info, meaning, values);
}

static void group_free(void *data) {
    DerivedGroup *group = data;
    g_free(group->key);
    g_array_unref(group->series);
    g_free(group);
}

static guint group_hash(const void *data) {
    const DerivedGroup *group = data;
    return g_str_hash(group->key) ^ g_direct_hash(group->first->rule);
}

static gboolean group_equal(const void *a, const void *b) {
    const DerivedGroup *x = a;
    const DerivedGroup *y = b;
    return x->first->rule == y->first->rule && g_str_equal(x->key, y->key);
}

/* In order of first appearance. */
static GPtrArray *groups_find(const Shaper *shaper, const GArray *rule_matches) {
    GPtrArray *groups = g_ptr_array_new_with_free_func(group_free);
    g_autoptr(GHashTable) known = g_hash_table_new(group_hash, group_equal);
    for (guint i = 0; i < rule_matches->len; i++) {
        const RuleMatch *rule_match = &g_array_index(rule_matches, RuleMatch, i);
        if (!rule_match->rule || !rule_match->rule->measures ||
            rule_match->request != REQUEST_NONE) {
            continue;
        }
        g_autofree char *key = name_of(shaper, "", rule_match->rule, rule_match->series);
        DerivedGroup *group = g_hash_table_lookup(known, &(DerivedGroup){rule_match, key, NULL});
        if (!group) {
            group = g_new(DerivedGroup, 1);
            *group = (DerivedGroup){rule_match, g_steal_pointer(&key),
                                    g_array_new(false, false, sizeof(size_t))};
            g_hash_table_add(known, group);
            g_ptr_array_add(groups, group);
        }
        g_array_append_val(group->series, rule_match->series);
    }
    return groups;
}

/* They keep their order. */
static void message_series_keep(Shaper *shaper, const GArray *rule_matches) {
    for (guint i = 0; i < rule_matches->len; i++) {
        const RuleMatch *rule_match = &g_array_index(rule_matches, RuleMatch, i);
        if (!rule_match->rule &&
            frame_series(shaper->raw, rule_match->series)->kind == SERIES_MESSAGES) {
            series_keep(shaper, rule_match->series, rule_match->meaning);
        }
    }
}

/* But for those of messages. Returns whether there are any such. */
static bool plain_series_keep(Shaper *shaper, const GArray *rule_matches) {
    g_autofree size_t *kept = g_new(size_t, rule_matches->len);
    g_autofree guint *sighted = g_new(guint, frame_series_count(shaper->raw));
    size_t count = 0;
    bool has_messages = false;
    for (guint i = 0; i < rule_matches->len; i++) {
        const RuleMatch *rule_match = &g_array_index(rule_matches, RuleMatch, i);
        if (rule_match->rule) {
            continue;
        }
        if (frame_series(shaper->raw, rule_match->series)->kind == SERIES_MESSAGES) {
            has_messages = true;
        } else {
            kept[count++] = rule_match->series;
            sighted[rule_match->series] = i;
        }
    }
    frame_copy_series(shaper->frame, shaper->raw, kept, count);
    for (size_t i = 0; i < count; i++) {
        g_array_append_val(shaper->meanings,
                           g_array_index(rule_matches, RuleMatch, sighted[kept[i]]).meaning);
    }
    return has_messages;
}

static bool is_untouched(const Frame *frame, const GArray *rule_matches) {
    bool untouched = rule_matches->len == frame_series_count(frame);
    for (guint i = 0; i < rule_matches->len && untouched; i++) {
        untouched = !g_array_index(rule_matches, RuleMatch, i).rule;
    }
    return untouched;
}

static void divisors_list(const Shaper *shaper, const GPtrArray *groups) {
    for (guint i = 0; i < groups->len; i++) {
        const GArray *divisors = ((const DerivedGroup *)groups->pdata[i])->first->rule->divisors;
        for (guint d = 0; d < divisors->len; d++) {
            void *key =
                GSIZE_TO_POINTER(name_hash(g_array_index(divisors, SeriesFilter, d).metric));
            if (!g_hash_table_contains(shaper->by_metric, key)) {
                g_hash_table_insert(shaper->by_metric, key,
                                    g_array_new(false, false, sizeof(size_t)));
            }
        }
    }
    for (size_t series = 0;
         g_hash_table_size(shaper->by_metric) > 0 && series < frame_series_count(shaper->raw);
         series++) {
        GArray *list = g_hash_table_lookup(
            shaper->by_metric, GSIZE_TO_POINTER(frame_series(shaper->raw, series)->metric_hash));
        if (list) {
            g_array_append_val(list, series);
        }
    }
}

Frame *shape_frame(Frame *frame, const Entities *entities, const GArray *rule_matches,
                   const Interpretation *how, GArray *meanings, GPtrArray *requests) {
    if (is_untouched(frame, rule_matches)) {
        for (guint i = 0; i < rule_matches->len; i++) {
            g_array_append_val(meanings, g_array_index(rule_matches, RuleMatch, i).meaning);
        }
        return frame;
    }
    g_autoptr(Frame) raw = frame;
    g_autoptr(GHashTable) by_metric =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    g_autoptr(GHashTable) divisors =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_hash_table_unref);
    g_autoptr(GArray) labels = g_array_new(false, false, sizeof(Label));
    Shaper shaper = {raw,       entities, how,    frame_new_like(raw),   meanings,
                     by_metric, divisors, labels, frame_epoch_count(raw)};
    bool has_messages = plain_series_keep(&shaper, rule_matches);
    g_autoptr(GPtrArray) groups = groups_find(&shaper, rule_matches);
    divisors_list(&shaper, groups);
    for (guint i = 0; i < groups->len; i++) {
        group_make(&shaper, groups->pdata[i]);
    }
    g_autoptr(GPtrArray) families = request_families_find(raw, rule_matches, how);
    request_series_add(families, how->profiles, shaper.frame, meanings);
    for (guint i = 0; i < families->len; i++) {
        if (((const RequestFamily *)families->pdata[i])->side == SIDE_SERVER) {
            g_ptr_array_add(requests, g_steal_pointer(&families->pdata[i]));
        }
    }
    request_families_detach(requests);
    if (has_messages) {
        message_series_keep(&shaper, rule_matches);
    }
    return shaper.frame;
}
