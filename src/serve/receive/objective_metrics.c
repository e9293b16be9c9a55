#include "serve/receive/objective_metrics.h"

#include <math.h>

#include "engine/series/label_matcher.h"
#include "engine/series/loose_name.h"
#include "engine/series/slo_mention.h"
#include "engine/system/identity.h"

#define NAME_BYTES G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_:."

static bool is_named(const ObjectiveMetrics *wanted, const char *name) {
    for (const char *const *text = wanted->objectives; text && *text; text++) {
        if (strcasestr(*text, name)) {
            return true;
        }
    }
    return slo_mention_find(wanted->objectives, &(SeriesInfo){.metric = name}).is_named;
}

bool objective_metrics_admit(const char *metric, const void *data) {
    const ObjectiveMetrics *wanted = data;
    g_autofree char *stem = metric_stem(metric);
    bool admits = is_named(wanted, metric) || is_named(wanted, stem);
    const GPtrArray *rules = wanted->profiles ? profiles_rules(wanted->profiles, metric) : NULL;
    for (guint i = 0; rules && i < rules->len && !admits; i++) {
        const ProfileRule *rule = rules->pdata[i];
        admits = rule->name && is_named(wanted, rule->name);
    }
    return admits;
}

/* Of the matchers that `text` may start with, those that plainly name whose series are meant: keys
 * and values in turn. Other labels may be summed over or derived. */
static char **owners_read(const char *text) {
    g_autoptr(GPtrArray) naming = naming_keys();
    g_autoptr(GStrvBuilder) owners = g_strv_builder_new();
    for (const char *at = text; *at == (at == text ? '{' : ',');) {
        g_auto(LabelMatcher) matcher = {0};
        at++;
        if (!label_matcher_read(&at, &matcher, NULL)) {
            break;
        }
        if (g_str_equal(matcher.relation, "=") &&
            g_ptr_array_find_with_equal_func(naming, matcher.key, g_str_equal, NULL)) {
            g_strv_builder_add_many(owners, matcher.key, matcher.value, NULL);
        }
    }
    return g_strv_builder_end(owners);
}

/* Wherever a name starts with `name`, however loosely. */
static void mentions_add(const ObjectiveMetrics *wanted, const char *name, GPtrArray *mentions) {
    for (const char *const *text = wanted->objectives; text && *text; text++) {
        for (const char *at = *text; *at; at++) {
            size_t length = loose_name_match(at, name, loose_name_length_without_unit(name));
            if (length > 0) {
                g_ptr_array_add(mentions,
                                owners_read(at + length + strspn(at + length, NAME_BYTES)));
            }
        }
    }
}

/* The owners of each mention of the metric, or of what is made of it. */
static GPtrArray *mentions_find(const ObjectiveMetrics *wanted, const char *metric) {
    GPtrArray *mentions = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
    g_autofree char *stem = metric_stem(metric);
    mentions_add(wanted, stem, mentions);
    const GPtrArray *rules = wanted->profiles ? profiles_rules(wanted->profiles, metric) : NULL;
    for (guint i = 0; rules && i < rules->len; i++) {
        const ProfileRule *rule = rules->pdata[i];
        if (rule->name && rule->name != rule->source.metric) {
            mentions_add(wanted, rule->name, mentions);
        }
    }
    return mentions;
}

static bool owners_admit(char *const *owners, const SeriesInfo *info) {
    for (; *owners; owners += 2) {
        const char *value = series_info_label(info, owners[0]);
        if (value && !loose_name_equal(value, owners[1])) {
            return false;
        }
    }
    return true;
}

/* Whether the series is the first of its input to have a value in some epoch. `gaps` maps an input
 * to the epochs, as size_t, in which none has had one. */
static bool gaps_fill(GHashTable *gaps, const Frame *frame, size_t series) {
    const char *input = frame_series(frame, series)->input;
    GArray *epochs = g_hash_table_lookup(gaps, input);
    if (!epochs) {
        epochs = g_array_new(false, false, sizeof(size_t));
        for (size_t epoch = 0; epoch < frame_epoch_count(frame); epoch++) {
            g_array_append_val(epochs, epoch);
        }
        g_hash_table_insert(gaps, (char *)input, epochs);
    }
    guint before = epochs->len;
    for (guint i = before; i-- > 0;) {
        if (!isnan(frame_get(frame, series, g_array_index(epochs, size_t, i)))) {
            g_array_remove_index_fast(epochs, i);
        }
    }
    return epochs->len < before;
}

Frame *objective_series_keep(Frame *frame, const ObjectiveMetrics *wanted) {
    g_autoptr(GHashTable) by_metric =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) gaps =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    g_autofree size_t *kept = g_new(size_t, frame_series_count(frame));
    size_t count = 0;
    for (size_t series = 0; series < frame_series_count(frame); series++) {
        const SeriesInfo *info = frame_series(frame, series);
        GPtrArray *mentions = g_hash_table_lookup(by_metric, GSIZE_TO_POINTER(info->metric_hash));
        if (!mentions) {
            mentions = mentions_find(wanted, info->metric);
            g_hash_table_insert(by_metric, GSIZE_TO_POINTER(info->metric_hash), mentions);
        }
        bool is_kept = gaps_fill(gaps, frame, series) || mentions->len == 0;
        for (guint i = 0; i < mentions->len && !is_kept; i++) {
            is_kept = owners_admit(mentions->pdata[i], info);
        }
        kept[count] = series;
        count += is_kept;
    }
    if (count == frame_series_count(frame)) {
        return frame;
    }
    g_autoptr(Frame) all = frame;
    Frame *some = frame_new_like(all);
    frame_copy_series(some, all, kept, count);
    return some;
}
