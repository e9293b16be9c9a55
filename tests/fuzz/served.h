/* fuzz/served.h: the shop as `culprit serve` has it after one incident, without threads or sockets.
 */
#pragma once

#include "serve/api/routes.h"

typedef struct {
    Fleet *fleet;
    Service *service;
    Watcher *watcher;
    uint64_t incident;
} Served;

/* Made at the first call, and removed at the exit. */
const Served *fuzz_served(void);

/* Aborts if the store fails, or an answer in JSON does not parse. Returns whether it succeeded. */
bool fuzz_request(const Route *route, const char *id, const char *query, const GString *body);
