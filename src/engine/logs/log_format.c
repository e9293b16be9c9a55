#include "engine/logs/log_format.h"

#include "base/error.h"
#include "base/text.h"

static void line_rule_free(void *data) {
    LineRule *rule = data;
    line_pattern_free(rule->pattern);
    g_free(rule->contains);
    g_free(rule->message_ends);
    g_free(rule->warning);
    g_free(rule);
}

static void object_rule_free(void *data) {
    ObjectRule *rule = data;
    g_ptr_array_unref(rule->when);
    for (guint i = 0; i < rule->uses->len; i++) {
        g_free(g_array_index(rule->uses, MemberUse, i).member);
    }
    g_array_unref(rule->uses);
    g_free(rule);
}

LogFormat *log_format_new(const char *name) {
    LogFormat *format = g_new(LogFormat, 1);
    *format =
        (LogFormat){.name = g_strdup(name),
                    .lines = g_ptr_array_new_with_free_func(line_rule_free),
                    .objects = g_ptr_array_new_with_free_func(object_rule_free),
                    .exceptions = g_ptr_array_new_with_free_func((GDestroyNotify)line_pattern_free),
                    .levels = g_array_new(false, false, sizeof(LevelWord))};
    return format;
}

void log_format_free(LogFormat *format) {
    if (format) {
        g_free(format->name);
        g_clear_pointer(&format->zone, g_time_zone_unref);
        g_ptr_array_unref(format->lines);
        g_ptr_array_unref(format->objects);
        g_ptr_array_unref(format->exceptions);
        for (guint i = 0; i < format->levels->len; i++) {
            g_free(g_array_index(format->levels, LevelWord, i).word);
        }
        g_array_unref(format->levels);
        g_free(format);
    }
}

LineRule *log_format_add_line(LogFormat *format) {
    LineRule *rule = g_new0(LineRule, 1);
    rule->format = format;
    g_ptr_array_add(format->lines, rule);
    return rule;
}

ObjectRule *log_format_add_object(LogFormat *format) {
    ObjectRule *rule = g_new(ObjectRule, 1);
    *rule = (ObjectRule){.format = format,
                         .when = g_ptr_array_new_with_free_func(g_free),
                         .uses = g_array_new(false, false, sizeof(MemberUse))};
    g_ptr_array_add(format->objects, rule);
    return rule;
}

LogFormat *log_format_of_pattern(const char *text, GError **error) {
    g_autoptr(LogFormat) format = log_format_new("the pattern in the config");
    const LinePattern *pattern = log_format_add_line(format)->pattern =
        line_pattern_new(text, false, error);
    if (pattern && !line_pattern_has(pattern, FIELD_TIME) &&
        !line_pattern_has(pattern, FIELD_MESSAGE)) {
        g_autofree char *shown = text_excerpt(text, -1);
        error_set(error, ERROR_INPUT,
                  "the log pattern \"%s\" needs a group (?<time>...) or (?<message>...)", shown);
        return NULL;
    }
    return pattern ? g_steal_pointer(&format) : NULL;
}

LogLevel log_format_level(const LogFormat *format, const Fields *fields) {
    for (guint i = 0; i < format->levels->len; i++) {
        const LevelWord *own = &g_array_index(format->levels, LevelWord, i);
        if (slice_is_same(fields_get(fields, FIELD_LEVEL), slice_of(own->word))) {
            return own->level;
        }
    }
    return fields_level(fields);
}
