#include "engine/belief/expert_network.h"

#include <math.h>

#include "base/names.h"
#include "support/check.h"
#include "support/networks.h"

#define SITE                                                                                       \
    "  tiers: {web: [disk], db: [disk, network]}\n"                                                \
    "  problems: {backup: [db/disk, web/disk]}\n"                                                  \
    "  sensors:\n"                                                                                 \
    "    mix: {watches: workload, series: x}\n"                                                    \
    "    web_io: {watches: web/disk, series: x}\n"                                                 \
    "    io: {watches: db/disk, series: x}\n"                                                      \
    "    net: {watches: db/network, series: x}\n"

typedef struct {
    const char *truth; /* NULL ends a list */
    double mix, web_io, io, net;
} Drilled;

static GArray *confidences_of(Drilled drilled) {
    static const char *const names[] = {"mix", "web_io", "io", "net"};
    const double values[] = {drilled.mix, drilled.web_io, drilled.io, drilled.net};
    GArray *sensors = probabilities_new();
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        probabilities_add(sensors, name_intern(names[i]), values[i]);
    }
    return sensors;
}

/* Each drill is run `rounds` times. What it reads is given, unless its truth is NULL. */
static Chart *chart_after(const char *section, const Drilled *drills, int rounds, Drilled read) {
    g_autoptr(Config) config = network_section_config(section, NULL);
    g_autoptr(GArray) labelled_examples = labelled_examples_new();
    for (int round = 0; round < rounds; round++) {
        for (const Drilled *drill = drills; drill->truth; drill++) {
            LabelledExample labelled_example = {
                .located = true, .confidences = {confidences_of(*drill), probabilities_new()}};
            truth_add(&labelled_example.window.truth, drill->truth, NULL, NULL);
            g_array_append_val(labelled_examples, labelled_example);
        }
    }
    g_auto(ExpertNetwork) network = expert_network_train(config->network_spec, labelled_examples);
    g_autoptr(GArray) sensors = confidences_of(read);
    if (read.truth) {
        expert_network_observe(&network, sensors);
    }
    assert_true(chart_infer(network.chart, NULL));
    return g_steal_pointer(&network.chart);
}

static NodeId id_of(const Chart *chart, const char *name) {
    NodeId id = 0;
    while (!g_str_equal(chart_node(chart, id)->name, name)) {
        id++;
    }
    return id;
}

static const Node *node_of(const Chart *chart, const char *name) {
    return network_node(chart->builder.network, id_of(chart, name));
}

static double belief(const Chart *chart, const char *name) {
    return chart->posterior.probability[id_of(chart, name)];
}

static ChartArc arc_of(const Chart *chart, const char *from, const char *to) {
    const ChartArc *arc = &g_array_index(chart->arcs, ChartArc, 0);
    while (arc->from != id_of(chart, from) || arc->to != id_of(chart, to)) {
        arc++;
    }
    return *arc;
}

static const Drilled UNREAD = {0};
static const Drilled SINGLE_FAULTS[] = {{"none", 0, 0, 0.1, 0},
                                        {"db/disk", 0, 0, 0.9, 0},
                                        {"db/network", 0, 0, 0.1, 0.9},
                                        {"web/disk", 0, 0.9, 0, 0},
                                        {0}};

TEST(equations_1_and_2_by_hand) {
    const Drilled drills[] = {{"none", 0, 0, 0, 0},
                              {"none", 0, 0, 0.5, 0},
                              {"db/disk", 0, 0, 0.7, 0},
                              {"db/disk", 0, 0, 0.8, 0},
                              {"db/disk", 0, 0, 0.9, 0},
                              {"db/network", 0, 0, NAN, 0.9},
                              {0}};
    g_autoptr(Chart) chart = chart_after(SITE, drills, 1, UNREAD);
    const Gaussian *io = node_of(chart, "io")->gaussians;
    assert_near(io[0].mean, (0 + 0.5 + 0.1) / 3, 1e-12);
    assert_near(io[0].deviation, sqrt((0.125 + 0.15 * 0.15) / 3), 1e-12);
    assert_near(io[1].mean, (0.7 + 0.8 + 0.9 + (0.2 + 0.9 * 0.8)) / 4, 1e-12);
    assert_near(io[1].deviation, sqrt((0.02 + 0.3 * 0.3) / 4), 1e-12);

    double prior = 1 - (1 - 4 * 0.001 / (2 + 4)) * (1 - 0.4);
    Beta in_faulty_tier = node_of(chart, "db/disk")->rows[1];
    assert_near(in_faulty_tier.true_count, 3 + 4 * prior, 1e-12);
    assert_near(in_faulty_tier.false_count, 1 + 4 * (1 - prior), 1e-12);
}

TEST(training_on_calm_windows_does_not_make_a_stray_reading_a_fault) {
    g_autoptr(Chart) chart = chart_after(SITE, SINGLE_FAULTS, 3, (Drilled){"none", 0, 0.38, 0, 0});
    assert_true(belief(chart, "web") < 0.1);
}

TEST(quiet_sensors_leave_no_tier_above_a_tenth) {
    for (int rounds = 0; rounds <= 3; rounds += 3) {
        g_autoptr(Chart) chart = chart_after(SITE, SINGLE_FAULTS, rounds, SINGLE_FAULTS[0]);
        assert_true(belief(chart, "web") < 0.1 && belief(chart, "db") < 0.1);
    }
}

TEST(two_faults_are_both_believed_after_training_on_single_ones) {
    g_autoptr(Chart) chart = chart_after(SITE, SINGLE_FAULTS, 3, (Drilled){"", 0, 0.9, 0.1, 0.9});
    assert_true(belief(chart, "web/disk") > 0.9 && belief(chart, "db/network") > 0.9);
    assert_true(belief(chart, "db/disk") < 0.1);
}

TEST(a_change_of_mix_never_trained_on_explains_a_busy_disk) {
    g_autoptr(Chart) chart = chart_after(SITE, SINGLE_FAULTS, 3, (Drilled){"", 0.9, 0, 0.8, 0});
    assert_true(belief(chart, "workload") > 0.9 && belief(chart, "db") < 0.5);
}

TEST(a_false_arc_to_a_sensor_is_pruned_by_its_third_labelled_example) {
    const char *section = SITE "  arcs: [db/network -> io]\n";
    const Drilled read = {"", 0, 0, 0.9, NAN};
    g_autoptr(Chart) untrained = chart_after(section, SINGLE_FAULTS, 0, read);
    g_autoptr(Chart) early = chart_after(section, SINGLE_FAULTS, 2, read);
    g_autoptr(Chart) trained = chart_after(section, SINGLE_FAULTS, 3, read);
    g_autoptr(Chart) without = chart_after(SITE, SINGLE_FAULTS, 3, read);
    assert_true(belief(untrained, "db/network") > 0.4);
    assert_false(arc_of(early, "db/network", "io").pruned);
    assert_true(arc_of(early, "db/network", "io").learned < 0.4);
    assert_true(arc_of(trained, "db/network", "io").pruned);
    assert_false(arc_of(trained, "db/disk", "io").pruned);
    assert_near(belief(trained, "db/network"), belief(without, "db/network"), 1e-12);
}

TEST(false_causal_arcs_are_pruned_whether_direct_or_inverse) {
    g_autoptr(Chart) chart =
        chart_after(SITE "  arcs: [db/disk -> web/disk direct, db/network -> db/disk inverse]\n",
                    SINGLE_FAULTS, 3, UNREAD);
    assert_true(arc_of(chart, "db/disk", "web/disk").pruned);
    assert_true(arc_of(chart, "db/network", "db/disk").pruned);
}

TEST(a_known_problem_keeps_only_the_components_that_it_strikes) {
    const Drilled drills[] = {{"none", 0, 0, 0, 0}, {"backup", 0, 0, 0.9, 0}, {0}};
    g_autoptr(Chart) chart = chart_after(SITE, drills, 3, drills[1]);
    assert_true(arc_of(chart, "backup", "web/disk").pruned &&
                arc_of(chart, "backup", "web").pruned);
    assert_true(arc_of(chart, "backup", "db/disk").learned > 0.9);
    assert_true(belief(chart, "backup") > 0.8 && belief(chart, "web") < 0.1);
}

TEST(adding_a_sensor_keeps_what_was_learned) {
    g_autoptr(Chart) before = chart_after(SITE, SINGLE_FAULTS, 3, SINGLE_FAULTS[1]);
    g_autoptr(Chart) after = chart_after(SITE "    added: {watches: db/disk, series: y}\n",
                                         SINGLE_FAULTS, 3, SINGLE_FAULTS[1]);
    assert_int_equal(arc_of(after, "db/disk", "io").labelled_examples, 3);
    assert_int_equal(arc_of(after, "db/disk", "added").labelled_examples, 0);
    assert_near(belief(after, "db/disk"), belief(before, "db/disk"), 1e-12);
}

TEST(an_input_that_no_sensor_speaks_for_is_unchanged) {
    const char *const sections[] = {SITE "  off: mix\n", SITE "  arcs: workload -> mix 0\n"};
    for (size_t i = 0; i < G_N_ELEMENTS(sections); i++) {
        g_autoptr(Chart) chart = chart_after(sections[i], NULL, 0, (Drilled){"", 0.9, 0, 0.9, 0});
        assert_near(belief(chart, "workload"), 0, 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(equations_1_and_2_by_hand),
        cmocka_unit_test(training_on_calm_windows_does_not_make_a_stray_reading_a_fault),
        cmocka_unit_test(quiet_sensors_leave_no_tier_above_a_tenth),
        cmocka_unit_test(two_faults_are_both_believed_after_training_on_single_ones),
        cmocka_unit_test(a_change_of_mix_never_trained_on_explains_a_busy_disk),
        cmocka_unit_test(a_false_arc_to_a_sensor_is_pruned_by_its_third_labelled_example),
        cmocka_unit_test(false_causal_arcs_are_pruned_whether_direct_or_inverse),
        cmocka_unit_test(a_known_problem_keeps_only_the_components_that_it_strikes),
        cmocka_unit_test(adding_a_sensor_keeps_what_was_learned),
        cmocka_unit_test(an_input_that_no_sensor_speaks_for_is_unchanged),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
