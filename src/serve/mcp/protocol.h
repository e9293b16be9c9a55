/* serve/mcp/protocol.h: the Model Context Protocol, one JSON-RPC message at a time.
 *
 * It keeps no session, so it serves both the stateless protocol of 2026-07-28 and the earlier ones
 * that begin with `initialize`. */
#pragma once

#include "serve/mcp/host.h"

enum { MCP_MOST_MESSAGE_BYTES = 256 * 1024 };

/* Of a request over HTTP. Each may be NULL. */
typedef struct {
    const char *version; /* MCP-Protocol-Version */
    const char *method;  /* Mcp-Method */
    const char *name;    /* Mcp-Name */
} McpHeaders;

typedef struct {
    unsigned status; /* for HTTP */
    char *text;      /* one line without its end; NULL if no answer is due. The caller frees it */
} McpReply;

/* `headers` is NULL on standard input. */
McpReply mcp_answer(const McpHost *host, const char *message, size_t size,
                    const McpHeaders *headers);
