#include "serve/mcp/tool_call.h"

#include "base/error.h"
#include "base/text.h"
#include "base/time_text.h"
#include "engine/logs/tally.h"
#include "store/incidents.h"

/* Marks and the like take bytes but no columns, so both are bounded. */
enum { MOST_TEXT_COLUMNS = 400, MOST_TEXT_BYTES = 1200 };

const char *call_text(const ToolCall *call, const char *name) {
    const JsonNode *node = call->arguments ? json_node_member(call->arguments, name) : NULL;
    return node && *g_strstrip(node->text) ? node->text : NULL;
}

bool call_count(const ToolCall *call, const char *name, size_t most, size_t *count,
                GError **error) {
    const char *text = call_text(call, name);
    guint64 value = *count;
    if (text && !g_ascii_string_to_unsigned(text, 10, 0, G_MAXUINT64, &value, NULL)) {
        return error_set(error, ERROR_INPUT, "%s must be a whole number, from 0", name);
    }
    *count = MIN(value, most);
    return true;
}

static bool time_read(const ToolCall *call, const char *name, TimeMs *time, GError **error) {
    const char *text = call_text(call, name);
    TimeContext context = call->host->config->time;
    context.now = call->host->now;
    bool ok = !text || (instant_parse(text, &context, time, error) &&
                        ((*time >= 0 && *time < TALLY_END_MS) ||
                         error_set(error, ERROR_INPUT, "give a time from 1970 to 2105")));
    if (!ok) {
        g_prefix_error(error, "%s: ", name);
    }
    return ok;
}

bool call_range(const ToolCall *call, TimeRange *range, GError **error) {
    if (!call_text(call, "start") && !call_text(call, "end")) {
        *range = (TimeRange){0};
        return true;
    }
    *range = (TimeRange){0, call->host->now};
    return time_read(call, "start", &range->start, error) &&
           time_read(call, "end", &range->end, error) &&
           (!time_range_is_empty(*range) ||
            error_set(error, ERROR_INPUT, "start must be before end"));
}

Store *call_store(const ToolCall *call, GError **error) {
    const McpHost *host = call->host;
    if (!host->store) {
        error_set(error, ERROR_INPUT, "%s",
                  host->store_error ? host->store_error
                                    : "culprit has no store, so it knows only the incidents that "
                                      "diagnose has lately returned");
    }
    return host->store;
}

/* A stored incident that has grown since it was diagnosed here is the newer view. */
Diagnosis *call_incident(const ToolCall *call, bool *is_stored, GError **error) {
    const char *prefix = call_text(call, "id");
    g_autoptr(Diagnosis) recent = recent_diagnoses_find(call->host->recent, prefix);
    GError **failure = recent ? NULL : error;
    Store *store = call_store(call, failure);
    uint64_t id = recent ? recent->id : 0;
    g_autoptr(Diagnosis) stored = store && (recent || store_resolve(store, prefix, &id, error))
                                      ? store_load_incident(store, id, failure)
                                      : NULL;
    if (is_stored) {
        *is_stored = stored != NULL;
    }
    if (!recent || (stored && (stored->time.end != recent->time.end ||
                               !annotation_is_empty(&stored->annotation)))) {
        return g_steal_pointer(&stored);
    }
    return g_steal_pointer(&recent);
}

void text_write(JsonWriter *writer, const char *key, const char *text) {
    if (text) {
        g_autofree char *fitted = text_fit(text, MOST_TEXT_COLUMNS, TEXT_CUT_END);
        if (strlen(fitted) > MOST_TEXT_BYTES) {
            *g_utf8_find_prev_char(fitted, fitted + MOST_TEXT_BYTES) = '\0';
        }
        json_write_string(writer, key, fitted);
    }
}

void time_write(JsonWriter *writer, const char *key, TimeMs time) {
    g_autofree char *text = instant_format(time);
    json_write_string(writer, key, text);
}

void rounded_write(JsonWriter *writer, const char *key, double value) {
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    json_write_number(writer, key,
                      g_ascii_strtod(g_ascii_formatd(digits, sizeof digits, "%.3g", value), NULL));
}

void omitted_write(JsonWriter *writer, const char *key, size_t count, size_t most) {
    if (count > most) {
        json_write_integer(writer, key, (int64_t)(count - most));
    }
}
