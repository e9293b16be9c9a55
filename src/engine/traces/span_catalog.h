/* engine/traces/span_catalog.h: the operations and attributes of all spans, numbered. Its size is
 * bounded, whatever the spans say. */
#pragma once

#include "base/notices.h"
#include "engine/traces/span_batch.h"

/* Stands for the services, operations or peers that are past a limit. */
#define OTHER_NAME "(other)"

/* All interned. */
typedef struct {
    const char *service;
    const char *name;
    const char *address; /* that a client called; or NULL */
    const char *peer;    /* a name for what is there, should it have no spans; or NULL */
} Operation;

/* Its text is interned. */
typedef struct {
    const char *service;
    const char *label; /* the key, as a series' label: "tenant_id" */
    const char *value;
    size_t value_count; /* that its key has in this service */
    bool is_placement;  /* it tells where the service runs, and not whose request it is */
} SpanAttribute;

/* Any number of threads may read; an import needs it to itself. */
typedef struct SpanCatalog SpanCatalog;

SpanCatalog *span_catalog_new(void);
void span_catalog_free(SpanCatalog *catalog);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SpanCatalog, span_catalog_free)

/* Gives the batch's spans the catalog's numbers. Take them, and then clear the batch. */
void span_catalog_import(SpanCatalog *catalog, SpanBatch *batch, Notices *notices);

/* Whether a limit has made it count a name as OTHER_NAME. */
bool span_catalog_is_full(const SpanCatalog *catalog);

/* Valid until the next import. */
const Operation *span_catalog_operations(const SpanCatalog *catalog, size_t *count);

/* They are numbered from 1. */
size_t span_catalog_attribute_count(const SpanCatalog *catalog);
/* NULL if its key has shown too many values to stand for a group of requests, or held a secret. */
const SpanAttribute *span_catalog_attribute(const SpanCatalog *catalog, uint16_t number);
