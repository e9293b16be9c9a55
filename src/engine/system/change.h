/* engine/system/change.h: something that was done to the system, or that befell it, at a known
 * time. */
#pragma once

#include <glib.h>

#include "base/time.h"

typedef enum {
    CHANGE_DEPLOY,
    CHANGE_CONFIG,
    CHANGE_JOB,
    CHANGE_RESTART, /* these two more often follow from a fault than start one */
    CHANGE_OOM_KILL,
    CHANGE_OTHER,
    CHANGE_KIND_COUNT,
} ChangeKind;

typedef struct {
    TimeRange time;        /* it ends at its start if it took no time, or its end is not known */
    const char *component; /* interned; NULL if it may have touched any */
    ChangeKind kind;
    char *text; /* may be empty, but not NULL */
} Change;

/* An array of Change, which owns their text. */
GArray *changes_new(void);

/* Adds a copy, in order of time, unless the same change is there. The component need not be
 * interned yet, and is none if it is empty; the text may be NULL, and loses its secrets. */
void changes_add(GArray *changes, Change change);
void changes_add_all(GArray *changes, const GArray *more);

/* "deploy", "config", "job", "restart", "oom_kill", "other". */
const char *change_kind_name(ChangeKind kind);

/* By its name, or by a word that tools use for it, such as "Release" or "cron"; else
 * CHANGE_OTHER. */
ChangeKind change_kind_guess(const char *word);

/* Whether a change's text starts by saying that it undoes the one before: "Rollback to v2". */
bool change_text_undoes(const char *text);
