#include "engine/traces/request_slices.h"

#include "engine/traces/span_tally.h"

enum {
    MOST_COMBINATIONS = 256, /* of the values of one service's attributes */
    MOST_CELLS = 8 << 20,    /* at 12 bytes each */
};

/* Compared as bytes, so it has no padding. */
typedef struct {
    const char *service;
    const char *operation;
    uint16_t attributes[SPAN_ATTRIBUTES]; /* those that are used, in order */
    uint16_t failed;
} SliceKey;

struct RequestSlices {
    const SpanCatalog *catalog;
    Epochs epochs;
    bool *is_used;     /* per attribute of the catalog */
    StringTable *keys; /* SliceKey */
    GPtrArray *slices; /* per key */
    bool is_too_large;
};

static int numbers_compare(const void *a, const void *b, void *catalog) {
    const SpanAttribute *x = span_catalog_attribute(catalog, *(const uint16_t *)a);
    const SpanAttribute *y = span_catalog_attribute(catalog, *(const uint16_t *)b);
    int order = strcmp(x->service, y->service);
    order = order ? order : x->is_placement - y->is_placement;
    order = order ? order : (x->value_count > y->value_count) - (x->value_count < y->value_count);
    return order ? order : strcmp(x->label, y->label);
}

/* The application's own go first, and of those the ones with the fewest values. */
static void attributes_choose(RequestSlices *slices) {
    size_t count = span_catalog_attribute_count(slices->catalog);
    g_autoptr(GArray) numbers = g_array_new(false, false, sizeof(uint16_t));
    for (size_t i = 1; i <= count; i++) {
        const SpanAttribute *attribute = span_catalog_attribute(slices->catalog, (uint16_t)i);
        bool is_free =
            attribute && !g_strv_contains((const char *const[]){"operation", "service",
                                                                SLICE_FAILED_LABEL, NULL},
                                          attribute->label);
        g_array_append_vals(numbers, &(uint16_t){(uint16_t)i},
                            is_free && attribute->value_count > 1);
    }
    g_array_sort_with_data(numbers, numbers_compare, (void *)slices->catalog);
    slices->is_used = g_new0(bool, count + 1);
    const SpanAttribute *previous = NULL;
    size_t combinations = 1;
    bool fits = false;
    for (guint i = 0; i < numbers->len; i++) {
        uint16_t number = g_array_index(numbers, uint16_t, i);
        const SpanAttribute *attribute = span_catalog_attribute(slices->catalog, number);
        bool is_next_service = !previous || previous->service != attribute->service;
        if (is_next_service || previous->label != attribute->label) {
            combinations = is_next_service ? 1 : combinations;
            fits = combinations * attribute->value_count <= MOST_COMBINATIONS;
            combinations *= fits ? attribute->value_count : 1;
        }
        slices->is_used[number] = fits;
        previous = attribute;
    }
}

static void slice_free(void *data) {
    RequestSlice *slice = data;
    g_free(slice->name);
    g_free(slice->counts);
    g_free(slice->microseconds);
    g_free(slice);
}

RequestSlices *request_slices_new(const SpanCatalog *catalog, Epochs epochs) {
    RequestSlices *slices = g_new(RequestSlices, 1);
    *slices = (RequestSlices){catalog, epochs, .keys = string_table_new(),
                              .slices = g_ptr_array_new_with_free_func(slice_free)};
    attributes_choose(slices);
    return slices;
}

void request_slices_free(RequestSlices *slices) {
    if (slices) {
        g_free(slices->is_used);
        string_table_free(slices->keys);
        g_ptr_array_unref(slices->slices);
        g_free(slices);
    }
}

static SliceKey key_of(const RequestSlices *slices, const Hop *hop) {
    SliceKey key = {hop->callee, hop->operation, .failed = hop->served_failed};
    for (size_t i = 0, count = 0; i < SPAN_ATTRIBUTES && hop->attributes[i]; i++) {
        if (slices->is_used[hop->attributes[i]]) {
            size_t at = count++;
            for (; at > 0 && key.attributes[at - 1] > hop->attributes[i]; at--) {
                key.attributes[at] = key.attributes[at - 1];
            }
            key.attributes[at] = hop->attributes[i];
        }
    }
    return key;
}

static RequestSlice *slice_new(const RequestSlices *slices, const SliceKey *key) {
    Label labels[SPAN_ATTRIBUTES + 2] = {{"operation", key->operation},
                                         {SLICE_FAILED_LABEL, "true"}};
    size_t count = key->failed ? 2 : 1;
    for (size_t i = 0; i < SPAN_ATTRIBUTES && key->attributes[i]; i++) {
        const SpanAttribute *attribute =
            span_catalog_attribute(slices->catalog, key->attributes[i]);
        bool is_new = true;
        for (size_t k = 0; k < count; k++) {
            is_new &= !g_str_equal(labels[k].key, attribute->label);
        }
        labels[count] = (Label){attribute->label, attribute->value};
        count += is_new;
    }
    RequestSlice *slice = g_new(RequestSlice, 1);
    *slice = (RequestSlice){key->service, series_name_format("span_requests", labels, count),
                            g_new0(uint32_t, slices->epochs.count),
                            g_new0(int64_t, slices->epochs.count)};
    return slice;
}

void request_slices_add(RequestSlices *slices, const Hop *hops, size_t count) {
    size_t epoch = 0;
    for (const Hop *hop = hops; hop < hops + count && !slices->is_too_large; hop++) {
        if (!hop_is_served(hop) ||
            (epoch = epochs_find(slices->epochs, hop->start_ns / MILLISECOND_NS, epoch)) ==
                slices->epochs.count) {
            continue;
        }
        SliceKey key = key_of(slices, hop);
        uint32_t index = string_table_add(slices->keys, (Slice){(char *)&key, (char *)(&key + 1)});
        if (index == slices->slices->len) {
            g_ptr_array_add(slices->slices, slice_new(slices, &key));
            /* Its name and its key weigh as much as some cells. */
            slices->is_too_large = slices->slices->len * (slices->epochs.count + 32) > MOST_CELLS;
        }
        RequestSlice *slice = slices->slices->pdata[index];
        slice->counts[epoch]++;
        slice->microseconds[epoch] += (int64_t)(MIN(hop->served_seconds, 1e6) * 1e6);
    }
}

static int slice_compare(const void *a, const void *b) {
    const RequestSlice *x = *(RequestSlice *const *)a;
    const RequestSlice *y = *(RequestSlice *const *)b;
    int order = strcmp(x->service, y->service);
    return order ? order : strcmp(x->name, y->name);
}

GPtrArray *request_slices_list(const RequestSlices *slices) {
    if (slices->is_too_large) {
        return NULL;
    }
    GPtrArray *list = g_ptr_array_new();
    g_ptr_array_extend(list, slices->slices, NULL, NULL);
    g_ptr_array_sort(list, slice_compare);
    return list;
}
