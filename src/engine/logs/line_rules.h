/* engine/logs/line_rules.h: which of the formats' patterns a line of one log fits. */
#pragma once

#include "engine/logs/line_cache.h"

/* Not thread-safe. */
typedef struct LineRules LineRules;

/* Borrows each LogFormat. Their rules are tried in order. Tells `cache`, which it borrows
 * too, what each choice depended on. */
LineRules *line_rules_new(const GPtrArray *formats, LineCache *cache);
void line_rules_free(LineRules *rules);

/* Where the text stands. */
typedef struct {
    bool after_time;
    bool is_inner;          /* it is a field of another line */
    bool starts_with_level; /* then a fallback is not tried */
    /* The format of the last record from the text's source, or NULL. Asked only when a line may
     * continue one. */
    const LogFormat *(*open_format)(const void *data);
    const void *data;
} RuleContext;

/* The first that fits, or NULL. Without a group for it, the message is what follows the match.
 * Spaces at the end of the text do not count. */
const LineRule *line_rules_match(LineRules *rules, Slice text, const RuleContext *context,
                                 Fields *fields);

/* A line had a time, and no prefix: from now on, formats that are of every line are not tried. */
void line_rules_note_unprefixed(LineRules *rules);
