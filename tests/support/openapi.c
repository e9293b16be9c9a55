/* Knows as much of JSON Schema as the description uses, and refuses any other keyword. */
#include "support/openapi.h"

#include "serve/api/routes.h"
#include "support/check.h"

YamlNode *openapi_load(void) {
    g_autofree char *text = NULL;
    size_t size = 0;
    g_autoptr(GError) error = NULL;
    assert_true(g_file_get_contents(SOURCE_DIR "/docs/openapi.yaml", &text, &size, NULL));
    YamlNode *root = yaml_tree_parse("openapi.yaml", text, size, &error);
    assert_no_error(error);
    return root;
}

static const YamlNode *item(const YamlNode *node, guint index) {
    return node->items->pdata[index];
}

static const YamlNode *own_member(const YamlNode *map, const char *key) {
    for (guint i = 0; map && map->kind == YAML_KIND_MAP && i < map->items->len; i += 2) {
        if (g_str_equal(item(map, i)->text, key)) {
            return item(map, i + 1);
        }
    }
    return NULL;
}

static const YamlNode *target_of(const YamlNode *root, const YamlNode *reference) {
    g_auto(GStrv) steps = g_strsplit(reference->text + strlen("#/"), "/", -1);
    for (char **step = steps; *step; step++) {
        root = own_member(root, *step);
    }
    assert_non_null(root);
    return root;
}

const YamlNode *openapi_member(const YamlNode *root, const YamlNode *map, const char *key) {
    const YamlNode *reference = own_member(map, "$ref");
    return own_member(reference ? target_of(root, reference) : map, key);
}

static bool is_listed(const YamlNode *words, const char *word) {
    bool found = words->text && g_str_equal(words->text, word);
    for (guint i = 0; i < words->items->len; i++) {
        found |= g_str_equal(item(words, i)->text, word);
    }
    return found;
}

static bool has_type(const YamlNode *types, const JsonNode *value) {
    switch (value->kind) {
    case JSON_OBJECT_START:
        return is_listed(types, "object");
    case JSON_ARRAY_START:
        return is_listed(types, "array");
    case JSON_STRING:
        return is_listed(types, "string");
    case JSON_NUMBER:
        return is_listed(types, "number") ||
               (is_listed(types, "integer") && !strpbrk(value->text, ".eE"));
    case JSON_NULL:
        return is_listed(types, "null");
    default:
        return is_listed(types, "boolean");
    }
}

/* Unlike json_node_member, it finds a null too. */
static const JsonNode *child_named(const JsonNode *object, const char *key) {
    for (guint i = 0; object->kind == JSON_OBJECT_START && i < object->children->len; i++) {
        const JsonNode *child = object->children->pdata[i];
        if (g_str_equal(child->key, key)) {
            return child;
        }
    }
    return NULL;
}

static bool scalar_fits(const char *keyword, const YamlNode *rule, const JsonNode *value) {
    bool is_number = value->kind == JSON_NUMBER;
    if (g_str_equal(keyword, "type")) {
        return has_type(rule, value);
    }
    if (g_str_equal(keyword, "enum")) {
        return is_listed(rule, value->text);
    }
    if (g_str_equal(keyword, "pattern")) {
        return value->kind != JSON_STRING || g_regex_match_simple(rule->text, value->text, 0, 0);
    }
    if (g_str_equal(keyword, "minimum")) {
        return !is_number || g_ascii_strtod(value->text, NULL) >= g_ascii_strtod(rule->text, NULL);
    }
    if (g_str_equal(keyword, "maximum")) {
        return !is_number || g_ascii_strtod(value->text, NULL) <= g_ascii_strtod(rule->text, NULL);
    }
    return g_str_equal(keyword, "description") || g_str_equal(keyword, "default");
}

static char *schema_check(const YamlNode *root, const YamlNode *schema, const JsonNode *value);

static char *keyword_check(const YamlNode *root, const char *keyword, const YamlNode *rule,
                           const JsonNode *value) {
    char *fault = NULL;
    guint count = rule->items->len;
    if (g_str_equal(keyword, "$ref")) {
        fault = schema_check(root, target_of(root, rule), value);
    } else if (g_str_equal(keyword, "allOf")) {
        for (guint i = 0; !fault && i < count; i++) {
            fault = schema_check(root, item(rule, i), value);
        }
    } else if (g_str_equal(keyword, "oneOf")) {
        guint fits = 0;
        for (guint i = 0; i < count; i++) {
            g_autofree char *misfit = schema_check(root, item(rule, i), value);
            fits += !misfit;
        }
        fault = fits == 1 ? NULL : g_strdup_printf("line %zu: %u forms fit", rule->line, fits);
    } else if (g_str_equal(keyword, "items")) {
        for (guint i = 0; !fault && value->children && i < value->children->len; i++) {
            fault = schema_check(root, rule, value->children->pdata[i]);
        }
    } else if (g_str_equal(keyword, "properties")) {
        for (guint i = 0; !fault && i < count; i += 2) {
            const JsonNode *child = child_named(value, item(rule, i)->text);
            fault = child ? schema_check(root, item(rule, i + 1), child) : NULL;
        }
    } else if (g_str_equal(keyword, "required")) {
        for (guint i = 0; !fault && value->children && i < count; i++) {
            const char *key = item(rule, i)->text;
            fault = child_named(value, key)
                        ? NULL
                        : g_strdup_printf("line %zu: %s is missing", rule->line, key);
        }
    } else if (!scalar_fits(keyword, rule, value)) {
        fault = g_strdup_printf("line %zu: %s = \"%s\" fails %s", rule->line,
                                value->key ? value->key : "an item", value->text, keyword);
    }
    return fault;
}

static char *schema_check(const YamlNode *root, const YamlNode *schema, const JsonNode *value) {
    char *fault = NULL;
    for (guint i = 0; !fault && i < schema->items->len; i += 2) {
        fault = keyword_check(root, item(schema, i)->text, item(schema, i + 1), value);
    }
    return fault;
}

static const YamlNode *operation_find(const YamlNode *root, const char *method, const char *path) {
    g_autofree char *bare = g_strndup(path, strcspn(path, "?"));
    g_autofree char *verb = g_ascii_strdown(method, -1);
    const YamlNode *paths = own_member(root, "paths");
    for (guint i = 0; i < paths->items->len; i += 2) {
        g_autofree char *id = NULL;
        if (route_matches(&(Route){.path = item(paths, i)->text}, bare, &id)) {
            return own_member(item(paths, i + 1), verb);
        }
    }
    return NULL;
}

static char *content_check(const YamlNode *root, const YamlNode *holder, const char *type,
                           const JsonNode *json) {
    g_autofree char *bare = g_strndup(type, strcspn(type, ";"));
    const YamlNode *content = own_member(openapi_member(root, holder, "content"), bare);
    if (!content) {
        return g_strdup_printf("no %s is described here", bare);
    }
    return json ? schema_check(root, own_member(content, "schema"), json) : NULL;
}

char *openapi_check_answer(const YamlNode *root, const char *method, const char *path, long status,
                           const char *type, const JsonNode *json) {
    const YamlNode *operation = operation_find(root, method, path);
    const YamlNode *responses = own_member(operation, "responses");
    g_autofree char *code = g_strdup_printf("%ld", status);
    const YamlNode *response = own_member(responses, code);
    if (!response && status >= 400) {
        response = operation ? own_member(responses, "default")
                             : target_of(root, &(YamlNode){.text = "#/components/responses/Error"});
    }
    return content_check(root, response, type, json);
}

char *openapi_check_request(const YamlNode *root, const char *method, const char *path,
                            const JsonNode *json) {
    const YamlNode *operation = operation_find(root, method, path);
    return json ? content_check(root, own_member(operation, "requestBody"), JSON_TYPE, json) : NULL;
}
