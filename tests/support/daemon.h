/* support/daemon.h: `culprit serve` as a process, and its API. Every answer, and every request that
 * succeeds, is checked against docs/openapi.yaml. */
#pragma once

#include "base/json_node.h"

typedef struct Daemon Daemon;

/* Runs `culprit serve ARGUMENTS` in `folder`, and returns once it listens: on a free port of
 * loopback, unless the arguments have --listen. */
Daemon *daemon_start(const char *folder, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Unless it was killed, stops it with SIGTERM, and fails the test if that is not a clean exit. */
void daemon_free(Daemon *daemon);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Daemon, daemon_free)

/* "http://127.0.0.1:PORT". */
const char *daemon_url(const Daemon *daemon);
GPid daemon_process(const Daemon *daemon);

/* With SIGKILL. It may be dead already. */
void daemon_kill(Daemon *daemon);

/* Waits until it has printed `text`, for a minute at most. */
void daemon_await_output(const Daemon *daemon, const char *text);

typedef struct {
    long status; /* 0 if there was no whole answer */
    char *text;
    JsonTree json; /* without a root, unless the answer is JSON */
} Answer;

void answer_clear(Answer *answer);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Answer, answer_clear)

/* A POST of JSON if there is a `body`, else a GET. `header` is "Name: value", or NULL. */
Answer daemon_ask(const Daemon *daemon, const char *path, const char *body, const char *header);

/* A POST of any bytes, whose answer is not checked, and may be binary. `headers` is
 * NULL-terminated. */
Answer daemon_push(const Daemon *daemon, const char *path, const GString *body,
                   const char *const *headers);

/* These fail the test unless the status is 200. In a body, ' stands for ". */
Answer daemon_get(const Daemon *daemon, const char *format, ...) G_GNUC_PRINTF(2, 3);
Answer daemon_post(const Daemon *daemon, const char *path, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

/* Asks for `path` until json_at(`place`) matches `pattern`, in which * stands for any text; for a
 * minute at most. */
Answer daemon_await(const Daemon *daemon, const char *path, const char *place, const char *pattern);

/* The text at a place such as "incidents/0/id". "incidents/#" is a count; null and what is absent
 * are "null". It is interned. */
const char *json_at(const JsonTree *tree, const char *place);

#define assert_json(tree, place, expected) assert_string_equal(json_at(&(tree), place), expected)
