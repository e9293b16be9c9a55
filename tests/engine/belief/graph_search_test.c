#include "engine/belief/graph_search.h"

#include "support/check.h"

static GArray *list_of(size_t index) {
    return g_array_append_val(g_array_new(false, false, sizeof(size_t)), index);
}

static void assert_reaches(GraphSearch *search, size_t start, GraphDirection direction,
                           const char *expected) {
    graph_search_run(search, start, direction);
    g_autoptr(GString) reached = g_string_new(NULL);
    for (guint i = 0; i < search->reached->len; i++) {
        g_string_append_printf(reached, "%zu", indexes_at(search->reached, i));
    }
    assert_string_equal(reached->str, expected);
    for (size_t c = 0; c < search->view->count; c++) {
        assert_int_equal(search->is_reached[c], strchr(expected, '0' + (int)c) != NULL);
    }
}

/* 0 calls 1, which calls 2, which calls 1 back and runs on 3. */
TEST(each_search_forgets_the_last_and_ends_in_a_cycle) {
    g_autoptr(GArray) first = list_of(0);
    g_autoptr(GArray) second = list_of(1);
    g_autoptr(GArray) back = list_of(2);
    g_autoptr(GArray) both = g_array_append_vals(list_of(0), &(size_t){2}, 1);
    g_autoptr(GArray) hosts = list_of(3);
    CallView calls[] = {
        {.caller = 0, .callee = 1}, {.caller = 1, .callee = 2}, {.caller = 2, .callee = 1}};
    ComponentView components[] = {{.calls_out = first},
                                  {.calls_in = both, .calls_out = second},
                                  {.calls_in = second, .calls_out = back, .hosts = hosts},
                                  {0}};
    SystemView view = {.components = components, .count = 4, .calls = calls, .call_count = 3};
    g_auto(GraphSearch) search = graph_search_make(&view);
    assert_reaches(&search, 0, FOLLOW_DEPENDENCIES, "0123");
    assert_reaches(&search, 1, FOLLOW_CALLEES, "12");
    assert_reaches(&search, 2, FOLLOW_CALLERS, "210");
    assert_reaches(&search, 3, FOLLOW_CALLERS, "3");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_search_forgets_the_last_and_ends_in_a_cycle),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
