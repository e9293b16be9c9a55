/* support/watched_story.h: a watcher over a story (see story.h), with a clock that the test moves.
 */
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
} WatchedStory;

/* `yaml` is added to a config with STORY_TOPOLOGY, a store and the story's metrics, unless `story`
 * is NULL. Each receiver that it names only collects messages. */
WatchedStory *watched_story_new(const char *story, const char *yaml);
void watched_story_free(WatchedStory *watched);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WatchedStory, watched_story_free)

/* These let it judge all that is before `epoch`: with a poll in each epoch, or after a sleep. */
void watched_story_run(WatchedStory *watched, int epoch);
void watched_story_leap(WatchedStory *watched, int epoch);

/* Replaces the watcher with a new one on the same store, and reads any pushes from disk. */
void watched_story_restart(WatchedStory *watched);

/* The stored incidents, in epochs: "90..100 fault db; 120..123 fault api, open". Interned. */
const char *watched_story_incidents(const WatchedStory *watched);
uint64_t watched_story_incident_id(const WatchedStory *watched, size_t index);

/* Takes a receiver's oldest message from the outbox. False if there is none. */
bool watched_story_take_message(const WatchedStory *watched, const char *receiver,
                                JsonTree *message);

/* Takes all those of "webhook": "opened db; resolved db". Interned. */
const char *watched_story_take_events(const WatchedStory *watched);
