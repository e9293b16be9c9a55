#include "engine/system/call_graph.h"

#include "support/check.h"
#include "support/scene.h"
#include "support/typed_series.h"

TEST(callees_come_first_and_a_cycle_stays_together) {
    g_auto(Scene) scene =
        SCENE("web>orders orders>stock stock>orders stock>db", "web_cpu 1", "mail_cpu 1");
    size_t web = scene_component(&scene, "web");
    size_t orders = scene_component(&scene, "orders");
    size_t stock = scene_component(&scene, "stock");
    size_t db = scene_component(&scene, "db");
    const Component *components = scene.graph->components;
    assert_int_equal(scene.graph->count, 5);
    assert_true(db < MIN(orders, stock) && MAX(orders, stock) < web);
    assert_int_equal(MAX(orders, stock) - MIN(orders, stock), 1);
    assert_int_equal(components[orders].cycle, components[stock].cycle);
    assert_int_not_equal(components[web].cycle, components[stock].cycle);
    assert_int_equal(components[orders].callers.count, 2);
    assert_int_equal(scene.graph->component_of[scene_series(&scene, "web_cpu")], web);
    assert_true(call_graph_is_entry(scene.graph, web));
    assert_false(call_graph_is_entry(scene.graph, orders));
}

TEST(the_order_of_calls_and_columns_does_not_matter) {
    g_auto(Scene) one = SCENE("a>b a>c c>d", "a_cpu 1", "e_cpu 1", "d_cpu 1");
    g_auto(Scene) other = SCENE("c>d a>c a>b", "d_cpu 1", "e_cpu 1", "a_cpu 1");
    for (size_t c = 0; c < one.graph->count; c++) {
        assert_string_equal(one.graph->components[c].name, other.graph->components[c].name);
    }
}

TEST(a_chain_of_any_length_needs_no_deep_stack) {
    enum { LENGTH = 100000 };
    g_auto(Scene) scene = SCENE("", "s0_cpu 1");
    g_autoptr(Topology) topology = topology_new();
    for (int i = 0; i < LENGTH; i++) {
        g_autofree char *caller = g_strdup_printf("s%d", i);
        g_autofree char *callee = g_strdup_printf("s%d", i + 1);
        topology_add_call(topology, caller, callee);
    }
    g_autoptr(CallGraph) graph = call_graph_new(scene.observations, topology);
    assert_string_equal(graph->components[LENGTH].name, "s0");
}

TEST(a_name_in_another_case_or_spacing_is_the_same_component) {
    g_autoptr(Observations) observations =
        OBSERVATIONS("cpu{service=\"web\"}: 1", "cpu{service=\"order_db\"}: 1");
    g_autoptr(Topology) topology = topology_new();
    topology_add_call(topology, "Web", "Order DB");
    topology_add_call(topology, "WEB ", "mail");
    topology_add_call(topology, "Mail", "order\u00a0db");
    g_autoptr(CallGraph) graph = call_graph_new(observations, topology);
    assert_int_equal(graph->count, 3);
    assert_int_equal(graph->call_count, 3);
    size_t web = graph->component_of[0];
    assert_int_equal(graph->components[web].callees.count, 2);
    assert_int_equal(graph->components[graph->component_of[1]].callers.count, 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(callees_come_first_and_a_cycle_stays_together),
        cmocka_unit_test(the_order_of_calls_and_columns_does_not_matter),
        cmocka_unit_test(a_chain_of_any_length_needs_no_deep_stack),
        cmocka_unit_test(a_name_in_another_case_or_spacing_is_the_same_component),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
