/* serve/api/exchange.h: one request and its answer, apart from how they travel. */
#pragma once

#include "base/json_node.h"
#include "base/json_writer.h"
#include "serve/fleet/fleet.h"
#include "serve/mcp/protocol.h"

#define JSON_TYPE "application/json"
#define PROTOBUF_TYPE "application/x-protobuf"
#define HTML_TYPE "text/html; charset=utf-8"
#define PLAIN_TYPE "text/plain; charset=utf-8"

typedef struct {
    Fleet *fleet;
    Service *service;       /* of the parameter `instance`, if there is one; else the first */
    const int *closing;     /* as HttpOptions' `stop` */
    GHashTable *parameters; /* of the query */
    const char *id;         /* what stands for {id} in the path, or NULL */
    const GString *body;    /* of a POST */
    /* These are set for a route that is not public. */
    ServiceStatus state;
    Store *store; /* but not for a push */
    TimeMs now;
    const char *body_type; /* these two are its headers, or NULL */
    const char *body_encoding;
    McpHeaders mcp;
    RecentDiagnoses *recent;
    /* The answer. A handler that fails may set the status; otherwise the error's code does. */
    unsigned status;
    const char *type;
    char *text;
    size_t size;     /* of text that is binary; else 0 */
    char *file_name; /* of a download, or NULL */
} Exchange;

typedef bool Handler(Exchange *exchange, GError **error);

/* NULL if it is absent or empty. */
const char *exchange_parameter(const Exchange *exchange, const char *name);

/* Fails if the parameter `instance` names one that is not in the config. */
bool exchange_check_known(const Exchange *exchange, GError **error);

/* For a request that is about one instance: fails unless it is clear which. */
bool exchange_check_instance(const Exchange *exchange, GError **error);

/* Leaves `*count` as it is if the parameter is absent. */
bool exchange_count(const Exchange *exchange, const char *name, size_t most, size_t *count,
                    GError **error);

/* That of the parameter `timezone`, or else the config's. The caller unrefs it. */
GTimeZone *exchange_zone(const Exchange *exchange, GError **error);

/* As typed on a command line, in that zone, and by the service's clock. */
bool exchange_time(const Exchange *exchange, const char *name, const char *text, TimeMs *time,
                   GError **error);

/* From the parameters `start` and `end`; all of time without them. */
bool exchange_range(const Exchange *exchange, TimeRange *range, GError **error);

/* The body, which must be one object. */
bool exchange_parse_body(const Exchange *exchange, JsonTree *tree, GError **error);

/* Fails on a member that is not among `keys`, which is NULL-terminated: a misspelt one would be
 * lost without a word. */
bool members_check(const JsonNode *object, const char *const *keys, GError **error);

/* Take `text`, or finish `writer`, whose object is still open. Always true. */
bool exchange_answer(Exchange *exchange, const char *type, char *text);
bool exchange_answer_json(Exchange *exchange, JsonWriter *writer);

/* A writer within a new object. */
JsonWriter *json_answer_begin(void);

/* Null for 0. */
void json_write_time(JsonWriter *writer, const char *key, TimeMs time);
void json_write_id(JsonWriter *writer, const char *key, uint64_t id);
