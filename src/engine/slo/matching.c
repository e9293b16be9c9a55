#include "engine/slo/matching.h"

#include "base/error.h"

void grouping_clear(Grouping *grouping) {
    g_clear_pointer(&grouping->keys, g_ptr_array_unref);
}

static char *labels_without(const Grouping *grouping, const Term *term, const char *dropped) {
    const SeriesInfo *info = term->labels;
    g_autofree Label *kept = g_new(Label, info ? info->label_count : 0);
    size_t count = 0;
    for (size_t i = 0; info && i < info->label_count; i++) {
        const char *key = info->labels[i].key;
        bool is_listed = grouping->keys &&
                         g_ptr_array_find_with_equal_func(grouping->keys, key, g_str_equal, NULL);
        if (is_listed == grouping->only && g_strcmp0(key, dropped) != 0) {
            kept[count++] = info->labels[i];
        }
    }
    return series_name_format("", kept, count);
}

char *grouping_labels(const Grouping *grouping, const Term *term) {
    return labels_without(grouping, term, NULL);
}

GPtrArray *terms_group(const GPtrArray *terms, const Grouping *grouping) {
    GPtrArray *groups = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) by_labels = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < terms->len; i++) {
        g_autofree char *labels = grouping_labels(grouping, terms->pdata[i]);
        GPtrArray *group = g_hash_table_lookup(by_labels, labels);
        if (!group) {
            group = g_ptr_array_new();
            g_ptr_array_add(groups, group);
            g_hash_table_insert(by_labels, g_steal_pointer(&labels), group);
        }
        g_ptr_array_add(group, terms->pdata[i]);
    }
    return groups;
}

static bool is_lone(const GPtrArray *terms) {
    return terms->len == 1 && !((const Term *)terms->pdata[0])->labels;
}

/* Each of `many` with the term of `one` that it agrees with. False if two of `one` agree. */
static bool pair_many(const GPtrArray *many, const GPtrArray *one, const Grouping *grouping,
                      const char *dropped, bool many_is_left, GArray *pairs) {
    g_autoptr(GHashTable) by_labels = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < one->len; i++) {
        if (!g_hash_table_insert(by_labels, labels_without(grouping, one->pdata[i], dropped),
                                 one->pdata[i])) {
            return false;
        }
    }
    for (guint i = 0; i < many->len; i++) {
        g_autofree char *key = labels_without(grouping, many->pdata[i], dropped);
        const Term *other = g_hash_table_lookup(by_labels, key);
        TermPair pair =
            many_is_left ? (TermPair){many->pdata[i], other} : (TermPair){other, many->pdata[i]};
        g_array_append_vals(pairs, &pair, other != NULL);
    }
    return true;
}

GArray *terms_pair(const GPtrArray *left, const GPtrArray *right, const Grouping *grouping,
                   GError **error) {
    g_autoptr(GArray) pairs = g_array_new(false, false, sizeof(TermPair));
    if (is_lone(left) || is_lone(right) || (left->len == 1 && right->len == 1)) {
        for (guint i = 0; i < MAX(left->len, right->len); i++) {
            TermPair pair = {left->pdata[MIN(i, left->len - 1)],
                             right->pdata[MIN(i, right->len - 1)]};
            g_array_append_val(pairs, pair);
        }
    }
    for (int round = 0; round < 2 && pairs->len == 0; round++) {
        const char *dropped = round == 0 ? NULL : "le";
        if (!pair_many(left, right, grouping, dropped, true, pairs)) {
            pair_many(right, left, grouping, dropped, false, pairs);
        }
    }
    if (pairs->len == 0) {
        error_set(error, ERROR_INPUT,
                  "the series on the two sides have different labels: narrow each side to one "
                  "series, or add them up, as in sum(errors) / sum(requests)");
        return NULL;
    }
    return g_steal_pointer(&pairs);
}
