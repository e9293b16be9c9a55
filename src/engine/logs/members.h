/* engine/logs/members.h: from the named values of a line to its fields, by the formats' rules. */
#pragma once

#include "engine/logs/log_format.h"

/* A name that some format uses. */
typedef struct LogMember LogMember;

/* Not thread-safe. */
typedef struct Members Members;

/* Borrows each LogFormat. The earlier of two rules is the better. */
Members *members_new(const GPtrArray *formats);
void members_free(Members *members);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Members, members_free)

/* In any letter case; nested names are joined by dots. NULL for a name of no use. */
LogMember *members_look_up(Members *members, Slice name);

/* Forgets the last line's values. */
void members_reset(Members *members);

/* Borrows the value. Does nothing if `member` is NULL, or has a value already. */
void members_set(Members *members, LogMember *member, Slice value);

/* Sets `fields` anew: by the first rule whose `when` holds, which it returns, and for the fields
 * that this does not speak of by the rules without a `when`. NULL if only those apply. */
const ObjectRule *members_resolve(const Members *members, Fields *fields);
