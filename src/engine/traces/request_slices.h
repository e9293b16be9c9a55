/* engine/traces/request_slices.h: each service's requests per epoch, by their operation, their
 * outcome and the attributes that tell groups of them apart, such as a tenant or a version. */
#pragma once

#include "engine/series/samples.h"
#include "engine/series/series_info.h"
#include "engine/traces/hops.h"

/* A failed slice has this label, as "true". */
#define SLICE_FAILED_LABEL "failed"

typedef struct {
    const char *service; /* interned */
    char *name;          /* a series' name with its labels, but for the service */
    uint32_t *counts;    /* per epoch */
    int64_t *microseconds;
} RequestSlice;

/* Not thread-safe. It does not depend on the order of the hops. */
typedef struct RequestSlices RequestSlices;

/* Borrows both while hops are added. */
RequestSlices *request_slices_new(const SpanCatalog *catalog, Epochs epochs);
void request_slices_free(RequestSlices *slices);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RequestSlices, request_slices_free)

void request_slices_add(RequestSlices *slices, const Hop *hops, size_t count);

/* RequestSlice, sorted by service and name; the caller frees the array. NULL if they would have
 * taken too much memory. */
GPtrArray *request_slices_list(const RequestSlices *slices);
