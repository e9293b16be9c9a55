/* serve/mcp/host.h: what the tools work on, which `culprit mcp` and `culprit serve` each provide.
 */
#pragma once

#include "config/config.h"
#include "serve/mcp/recent_diagnoses.h"
#include "store/store.h"

/* What a tool asks of the sources. */
typedef struct {
    TimeRange range;   /* empty for the recent past, or all that files hold */
    const char *alert; /* that says when, in place of a range; or NULL */
    bool diagnoses;    /* it needs the incidents of the SLOs, and their baselines */
} McpQuery;

/* Observations on loan from their owner. */
typedef struct {
    const Config *config;
    const Observations *observations;
    DiagnoseOptions options;
    void *owner;
    GDestroyNotify release;
} McpData;

static inline void mcp_data_clear(McpData *data) {
    if (data->owner) {
        data->release(data->owner);
    }
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(McpData, mcp_data_clear)

/* All borrowed, for one message. */
typedef struct McpHost {
    const Config *config;
    TimeMs now;
    Store *store;            /* or NULL */
    const char *store_error; /* why there is none, if one is named and cannot be opened */
    RecentDiagnoses *recent;
    bool may_annotate;
    bool asks_for_alerts; /* `observe` takes one; otherwise only those in the store are known */
    bool (*observe)(const struct McpHost *host, const McpQuery *query, McpData *data,
                    Notices *notices, GError **error);
    void *data;
} McpHost;
