#include "serve/api/exchange.h"

#include "base/error.h"
#include "base/id.h"
#include "base/text.h"
#include "base/time_text.h"
#include "engine/logs/tally.h"

const char *exchange_parameter(const Exchange *exchange, const char *name) {
    const char *value = g_hash_table_lookup(exchange->parameters, name);
    return value && *value ? value : NULL;
}

bool exchange_check_known(const Exchange *exchange, GError **error) {
    return fleet_service(exchange->fleet, exchange_parameter(exchange, "instance")) ||
           error_set(error, ERROR_INPUT, "instance: this culprit's config has none of that name");
}

bool exchange_check_instance(const Exchange *exchange, GError **error) {
    const GArray *jobs = fleet_jobs(exchange->fleet);
    if (exchange_parameter(exchange, "instance")) {
        return exchange_check_known(exchange, error);
    }
    return g_array_index(jobs, Job, 0).instance ==
               g_array_index(jobs, Job, jobs->len - 1).instance ||
           error_set(error, ERROR_INPUT, "there are several instances; add ?instance=NAME");
}

bool exchange_count(const Exchange *exchange, const char *name, size_t most, size_t *count,
                    GError **error) {
    const char *text = exchange_parameter(exchange, name);
    guint64 value = *count;
    if (text && !g_ascii_string_to_unsigned(text, 10, 0, most, &value, NULL)) {
        return error_set(error, ERROR_INPUT, "%s must be a whole number from 0 to %zu", name, most);
    }
    *count = value;
    return true;
}

GTimeZone *exchange_zone(const Exchange *exchange, GError **error) {
    const char *name = exchange_parameter(exchange, "timezone");
    GTimeZone *configured = exchange->state.config->time.zone;
    if (!name) {
        return configured ? g_time_zone_ref(configured) : g_time_zone_new_utc();
    }
    /* GLib would open a path. */
    if (*name == '/' || strchr(name, '.')) {
        error_set(error, ERROR_INPUT, "timezone must be a name such as Europe/Berlin");
        return NULL;
    }
    return time_zone_parse(name, error);
}

bool exchange_time(const Exchange *exchange, const char *name, const char *text, TimeMs *time,
                   GError **error) {
    g_autoptr(GTimeZone) zone = exchange_zone(exchange, error);
    if (!zone) {
        return false;
    }
    TimeContext context = {exchange->now, zone, exchange->state.config->time.date_order};
    bool ok = instant_parse(text, &context, time, error) &&
              ((*time >= 0 && *time < TALLY_END_MS) ||
               error_set(error, ERROR_INPUT, "give a time from 1970 to 2105"));
    if (!ok) {
        g_prefix_error(error, "%s: ", name);
    }
    return ok;
}

bool exchange_range(const Exchange *exchange, TimeRange *range, GError **error) {
    const char *start = exchange_parameter(exchange, "start");
    const char *end = exchange_parameter(exchange, "end");
    *range = (TimeRange){0, TALLY_END_MS};
    return (!start || exchange_time(exchange, "start", start, &range->start, error)) &&
           (!end || exchange_time(exchange, "end", end, &range->end, error)) &&
           (!time_range_is_empty(*range) ||
            error_set(error, ERROR_INPUT, "start must be before end"));
}

/* A tree takes a hundred bytes for each value, however short, so their number is limited too. */
enum { MOST_VALUES = 200000 };

typedef struct {
    JsonTree *tree;
    size_t count;
} Parse;

static bool event_take(const JsonEvent *event, void *data, GError **error) {
    Parse *parse = data;
    if (parse->tree->root && !parse->tree->open) {
        return error_set(error, ERROR_INPUT, "there is more after its end");
    }
    json_tree_add(parse->tree, event);
    return ++parse->count <= MOST_VALUES ||
           error_set(error, ERROR_LIMIT, "it has more than the limit of %d values", MOST_VALUES);
}

bool exchange_parse_body(const Exchange *exchange, JsonTree *tree, GError **error) {
    return json_read("the body", exchange->body->str, exchange->body->len, event_take,
                     &(Parse){tree, 0}, error) &&
           ((tree->root && tree->root->kind == JSON_OBJECT_START) ||
            error_set(error, ERROR_INPUT, "the body must be a JSON object, in { }"));
}

bool members_check(const JsonNode *object, const char *const *keys, GError **error) {
    for (guint i = 0; i < object->children->len; i++) {
        const char *key = ((const JsonNode *)object->children->pdata[i])->key;
        if (!g_strv_contains(keys, key)) {
            g_autofree char *shown = text_excerpt(key, -1);
            g_autofree char *known = g_strjoinv(", ", (char **)keys);
            return error_set(error, ERROR_INPUT, "\"%s\" is not one of: %s", shown, known);
        }
    }
    return true;
}

bool exchange_answer(Exchange *exchange, const char *type, char *text) {
    exchange->type = type;
    exchange->text = text;
    return true;
}

bool exchange_answer_json(Exchange *exchange, JsonWriter *writer) {
    json_end_object(writer);
    return exchange_answer(exchange, JSON_TYPE, json_writer_finish(writer));
}

JsonWriter *json_answer_begin(void) {
    JsonWriter *writer = json_writer_new();
    json_begin_object(writer, NULL);
    return writer;
}

void json_write_time(JsonWriter *writer, const char *key, TimeMs time) {
    g_autofree char *text = time ? instant_format(time) : NULL;
    json_write_string(writer, key, text);
}

void json_write_id(JsonWriter *writer, const char *key, uint64_t id) {
    json_write_string(writer, key, id ? id_text(id).digits : NULL);
}
