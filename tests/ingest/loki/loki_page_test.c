#include "ingest/loki/loki_page.h"

#include "support/check.h"

TEST(a_journals_units_are_components) {
    g_autoptr(GString) answer = g_string_new(
        "{\"data\":{\"resultType\":\"streams\",\"result\":["
        "{\"stream\":{\"service_name\":\"systemd-journal\",\"job\":\"systemd-journal\","
        "\"unit\":\"nginx.service\"},\"values\":[[\"1\",\"a\"]]},"
        "{\"stream\":{\"service_name\":\"shop\",\"job\":\"systemd-journal\","
        "\"unit\":\"docker.service\"},\"values\":[[\"2\",\"b\"]]}]}}");
    g_auto(JsonTree) tree = {0};
    g_autoptr(GArray) entries = loki_page_read(&(Api){.name = "loki"}, answer, &tree, NULL, NULL);
    assert_string_equal(g_array_index(entries, LokiEntry, 0).component, "nginx");
    assert_string_equal(g_array_index(entries, LokiEntry, 1).component, "shop");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_journals_units_are_components),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
