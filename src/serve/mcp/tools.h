/* serve/mcp/tools.h: every tool, with its arguments. None takes a file, a URL or a query. */
#pragma once

#include "serve/mcp/tool_call.h"

typedef struct Tool Tool;

/* NULL unless the host offers it. */
const Tool *tool_find(const McpHost *host, const char *name);

/* The member "tools". */
void tools_write(JsonWriter *writer, const McpHost *host);

/* One JSON object, which the caller frees. `arguments` may be NULL. */
char *tool_call(const Tool *tool, const McpHost *host, const JsonNode *arguments, GError **error);
