#include "engine/belief/inference.h"

#include <math.h>

#include "support/check.h"

enum { MAX_NODES = 14 };

static NodeId add_root(Network *network, double probability) {
    return network_add_table(network, "root", NULL, 0, &(Beta){probability, 1 - probability});
}

static Finding add_sensor(Network *network, NodeId parent, double value) {
    const Gaussian rows[] = {{0, 1}, {4, 1}};
    return (Finding){network_add_gaussian(network, "sensor", &parent, 1, rows), value};
}

static double random_chance(GRand *random, bool extremes) {
    return extremes && g_rand_int_range(random, 0, 4) == 0
               ? g_rand_boolean(random)
               : g_rand_double_range(random, 0.02, 0.98);
}

/* Hidden nodes come first. Parents may repeat. */
static void add_random_node(Network *network, GRand *random, NodeKind kind, int candidates,
                            int max_parents, bool extremes) {
    size_t count = candidates ? (size_t)g_rand_int_range(random, 0, max_parents + 1) : 0;
    NodeId parents[8];
    OrParent causes[8];
    Beta rows[256];
    Gaussian gaussians[256];
    for (size_t i = 0; i < count; i++) {
        parents[i] = (NodeId)g_rand_int_range(random, 0, candidates);
        causes[i] = (OrParent){parents[i], random_chance(random, extremes)};
    }
    for (size_t row = 0; row < (size_t)1 << count; row++) {
        double chance = random_chance(random, extremes);
        rows[row] = (Beta){7 * chance, 7 * (1 - chance)};
        gaussians[row] = (Gaussian){3 * chance, g_rand_double_range(random, 0.5, 2)};
    }
    if (kind == NODE_TABLE) {
        network_add_table(network, "table", parents, count, rows);
    } else if (kind == NODE_GAUSSIAN) {
        network_add_gaussian(network, "leaf", parents, count, gaussians);
    } else {
        network_add_noisy_or(network, "or", causes, count, random_chance(random, extremes));
    }
}

/* The definition of each kind of node, given the states of all nodes as bits. */
static double node_likelihood(const Node *node, uint32_t states, double value) {
    size_t row = 0;
    double quiet = 1 - node->leak;
    for (size_t i = 0; i < node->parent_count; i++) {
        if (states >> node->parents[i] & 1) {
            row |= (size_t)1 << i;
            quiet *= node->strengths ? 1 - node->strengths[i] : 1;
        }
    }
    if (node->kind == NODE_GAUSSIAN) {
        double z = (value - node->gaussians[row].mean) / node->gaussians[row].deviation;
        return isnan(value) ? 1 : exp(-z * z / 2) / node->gaussians[row].deviation;
    }
    if (node->kind == NODE_TABLE) {
        quiet = node->rows[row].false_count /
                (node->rows[row].true_count + node->rows[row].false_count);
    }
    return value != 0 ? 1 - quiet : quiet;
}

static bool enumerate(const Network *network, const Finding *findings, uint32_t hidden_count,
                      double *probability) {
    double total = 0;
    for (uint32_t states = 0; states < (uint32_t)exp2(hidden_count); states++) {
        double weight = 1;
        for (NodeId id = 0; id < network_node_count(network); id++) {
            double value = id < hidden_count ? states >> id & 1 : findings[id].value;
            bool fits = isnan(findings[id].value) || findings[id].value == value;
            weight *= fits ? node_likelihood(network_node(network, id), states, value) : 0;
        }
        total += weight;
        for (NodeId id = 0; id < hidden_count; id++) {
            probability[id] += weight * (states >> id & 1);
        }
    }
    for (NodeId id = 0; id < hidden_count; id++) {
        probability[id] /= total;
    }
    return total > 0;
}

/* Returns the number of true-or-false nodes; three Gaussian leaves follow them. */
static uint32_t random_case(Network *network, GRand *random, int max_parents, bool extremes,
                            Finding *findings) {
    int hidden = g_rand_int_range(random, 1, MAX_NODES - 2);
    for (int i = 0; i < hidden + 3; i++) {
        NodeKind kind = g_rand_boolean(random) ? NODE_TABLE : NODE_NOISY_OR;
        add_random_node(network, random, i < hidden ? kind : NODE_GAUSSIAN, MIN(i, hidden),
                        max_parents, extremes);
        bool observed = g_rand_int_range(random, 0, 4) < (i < hidden ? 1 : 3);
        double value = i < hidden ? g_rand_boolean(random) : g_rand_double_range(random, -1, 4);
        findings[i] = (Finding){(NodeId)i, observed ? value : NAN};
    }
    return (uint32_t)hidden;
}

TEST(elimination_agrees_with_enumeration) {
    size_t impossible = 0;
    for (uint32_t seed = 0; seed < 600; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autoptr(Network) network = network_new();
        Finding findings[MAX_NODES] = {0};
        uint32_t hidden = random_case(network, random, 6, seed % 2, findings);
        double expected[MAX_NODES] = {0};
        g_auto(Posterior) posterior = {0};
        g_autoptr(GError) error = NULL;
        bool possible = network_infer(network, findings, hidden + 3, &posterior, &error);
        assert_int_equal(possible, enumerate(network, findings, hidden, expected));
        if (!possible) {
            assert_error_says(error, "impossible together");
            impossible++;
            continue;
        }
        assert_true(isnan(posterior.probability[hidden]));
        for (NodeId id = 0; id < hidden; id++) {
            assert_near(posterior.probability[id], expected[id], 1e-10);
        }
    }
    assert_in_range(impossible, 5, 150);
}

TEST(thousands_of_strong_findings_do_not_underflow) {
    g_autoptr(Network) network = network_new();
    NodeId root = add_root(network, 0.5);
    Finding findings[6001];
    for (size_t i = 0; i < 6000; i++) {
        findings[i] = add_sensor(network, root, i < 3000 ? 302 : -298);
    }
    findings[6000] = add_sensor(network, root, 2.25); /* odds of e; the rest cancel */
    g_auto(Posterior) posterior = {0};
    assert_true(network_infer(network, findings, 6001, &posterior, NULL));
    assert_near(posterior.probability[root], G_E / (1 + G_E), 1e-8);
}

TEST(an_or_of_thousands_matches_its_closed_form) {
    enum { COUNT = 5000 };
    g_autoptr(Network) network = network_new();
    g_autofree OrParent *causes = g_new(OrParent, COUNT);
    for (size_t i = 0; i < COUNT; i++) {
        causes[i] = (OrParent){add_root(network, 1e-4), 1};
    }
    Finding finding = {network_add_noisy_or(network, "any", causes, COUNT, 0), 1};
    g_auto(Posterior) posterior = {0};
    assert_true(network_infer(network, &finding, 1, &posterior, NULL));
    assert_near(posterior.probability[1234], 1e-4 / (1 - pow(1 - 1e-4, COUNT)), 1e-12);
}

/* Services on a random call tree with `extra_calls` more calls each, all feeding one OR. One disk
 * is at fault: checks that it is found, and returns whether there was an answer. */
static bool diagnose_services(int count, int extra_calls) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(Network) network = network_new();
    g_autoptr(GArray) findings = g_array_new(false, false, sizeof(Finding));
    g_autofree OrParent *affected = g_new(OrParent, (size_t)count);
    g_autofree int *caller = g_new(int, (size_t)count);
    NodeId workload = add_root(network, 0.1);
    NodeId faulty = 0;
    for (int i = 0; i < count; i++) {
        g_autoptr(GArray) causes = g_array_new(false, false, sizeof(OrParent));
        g_array_append_val(causes, ((OrParent){workload, 0.5}));
        for (int part = 0; part < 5; part++) {
            NodeId parents[] = {add_root(network, 1e-3), workload};
            const Gaussian rows[] = {{0, 1}, {4, 1}, {1, 1}, {4, 1}};
            bool at_fault = i == count / 2 && part == 2;
            Finding finding = {network_add_gaussian(network, "use", parents, 2, rows),
                               6 * at_fault};
            faulty = at_fault ? parents[0] : faulty;
            g_array_append_val(findings, finding);
            g_array_append_val(causes, ((OrParent){parents[0], 0.9}));
        }
        for (int callee = 0; callee < i; callee++) {
            if (caller[callee] == i ||
                (extra_calls && g_rand_int_range(random, 0, i) < extra_calls)) {
                g_array_append_val(causes, ((OrParent){affected[callee].parent, 0.3}));
            }
        }
        caller[i] = g_rand_int_range(random, i + 1, count + 1);
        NodeId node = network_add_noisy_or(network, "affected", (OrParent *)(void *)causes->data,
                                           causes->len, 1e-3);
        affected[i] = (OrParent){node, 0.8};
        Finding latency = add_sensor(network, node, i == count / 2 ? 4 : 0);
        g_array_append_val(findings, latency);
    }
    Finding broken = {network_add_noisy_or(network, "slo", affected, (size_t)count, 0.01), 1};
    g_array_append_val(findings, broken);
    g_auto(Posterior) posterior = {0};
    g_autoptr(GError) error = NULL;
    if (!network_infer(network, (void *)findings->data, findings->len, &posterior, &error)) {
        assert_error_says(error, "too dense");
        return false;
    }
    assert_near(posterior.probability[faulty], 1, 1e-3);
    assert_near(posterior.probability[faulty + 2], 0, 1e-3);
    assert_near(posterior.probability[workload], 0, 1e-3);
    return true;
}

TEST(a_large_sparse_system_with_hubs_is_exact) {
    assert_true(diagnose_services(2000, 0));
}

TEST(a_dense_system_is_refused) {
    assert_false(diagnose_services(2000, 2));
}

TEST(an_empty_network_has_an_empty_answer) {
    g_autoptr(Network) network = network_new();
    g_auto(Posterior) posterior = {0};
    assert_true(network_infer(network, NULL, 0, &posterior, NULL));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(elimination_agrees_with_enumeration),
        cmocka_unit_test(thousands_of_strong_findings_do_not_underflow),
        cmocka_unit_test(an_or_of_thousands_matches_its_closed_form),
        cmocka_unit_test(a_large_sparse_system_with_hubs_is_exact),
        cmocka_unit_test(a_dense_system_is_refused),
        cmocka_unit_test(an_empty_network_has_an_empty_answer),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
