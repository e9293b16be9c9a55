#include "serve/api/routes.h"

#include "support/check.h"
#include "support/openapi.h"

TEST(the_description_has_every_route_and_no_other) {
    g_autoptr(YamlNode) root = openapi_load();
    const YamlNode *paths = openapi_member(root, root, "paths");
    size_t described = 0;
    for (guint i = 1; i < paths->items->len; i += 2) {
        const YamlNode *path = paths->items->pdata[i];
        described += path->items->len / 2 - (openapi_member(root, path, "parameters") != NULL);
    }
    const Route *route = ROUTES;
    for (; route->method; route++) {
        g_autofree char *verb = g_ascii_strdown(route->method, -1);
        const YamlNode *operation =
            openapi_member(root, openapi_member(root, paths, route->path), verb);
        if (!operation) {
            fail_msg("%s %s is not in openapi.yaml", route->method, route->path);
        }
        assert_int_equal(openapi_member(root, operation, "security") != NULL,
                         route->kind == ROUTE_PUBLIC);
        const YamlNode *parameters = openapi_member(root, operation, "parameters");
        g_autoptr(GString) names = g_string_new(NULL);
        for (guint i = 0; parameters && i < parameters->items->len; i++) {
            g_string_append_printf(names, "%s%s", i ? " " : "",
                                   openapi_member(root, parameters->items->pdata[i], "name")->text);
        }
        assert_string_equal(names->str, route->parameters);
    }
    assert_int_equal(route - ROUTES, described);
}

TEST(an_answer_that_departs_from_the_description_is_noticed) {
    static const char *const cases[][2] = {
        {"{'alerts': []}", NULL},
        {"{}", "alerts is missing"},
        {"{'alerts': {}}", "fails type"},
        {"{'alerts': [{'fingerprint': 'a', 'name': 'b', 'start': 'noon', 'end': null, "
         "'incident': null}]}",
         "\"noon\" fails pattern"},
    };
    g_autoptr(YamlNode) root = openapi_load();
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *text = g_strdelimit(g_strdup(cases[i][0]), "'", '"');
        g_auto(JsonTree) tree = {0};
        assert_true(json_tree_parse(&tree, "answer", text, NULL));
        g_autofree char *fault =
            openapi_check_answer(root, "GET", "/api/v1/alerts", 200, JSON_TYPE, tree.root);
        assert_contains(fault ? fault : "no fault", cases[i][1] ? cases[i][1] : "no fault");
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_description_has_every_route_and_no_other),
        cmocka_unit_test(an_answer_that_departs_from_the_description_is_noticed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
