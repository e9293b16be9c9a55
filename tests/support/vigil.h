/* support/vigil.h: a watcher over a story (see story.h), with a clock that the test moves. */
#pragma once

#include "base/json_node.h"
#include "serve/watch/watcher.h"
#include "support/scratch.h"
#include "support/story.h"

typedef struct {
    Scratch *scratch;
    Config *config;
    Store *store;
    Pushes *pushes; /* if the config receives */
    Watcher *watcher;
    Notices *notices;
    int epoch; /* the clock stands just after the start of this one */
} Vigil;

/* `yaml` is added to a config with STORY_TOPOLOGY, a store and the story's metrics, unless `story`
 * is NULL. Each receiver that it names only collects messages. */
Vigil *vigil_new(const char *story, const char *yaml);
void vigil_free(Vigil *vigil);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Vigil, vigil_free)

/* These let it judge all that is before `epoch`: with a poll in each epoch, or after a sleep. */
void vigil_run(Vigil *vigil, int epoch);
void vigil_leap(Vigil *vigil, int epoch);

/* Replaces the watcher with a new one on the same store, and reads any pushes from disk. */
void vigil_restart(Vigil *vigil);

/* The stored incidents, in epochs: "90..100 fault db; 120..123 fault api, open". Interned. */
const char *vigil_incidents(const Vigil *vigil);
uint64_t vigil_incident_id(const Vigil *vigil, size_t index);

/* Takes a receiver's oldest message from the outbox. False if there is none. */
bool vigil_take_message(const Vigil *vigil, const char *receiver, JsonTree *message);

/* Takes all those of "webhook": "opened db; resolved db". Interned. */
const char *vigil_take_events(const Vigil *vigil);
