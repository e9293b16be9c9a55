#include "engine/sensors/evidence.h"

#include "base/names.h"
#include "support/check.h"

static void row_add(EvidenceTable *table, const char *component, const char *metric,
                    double surprise) {
    evidence_table_add(table, &(EvidenceRow){.component = name_intern(component),
                                             .series = (char *)metric,
                                             .metric = (char *)metric,
                                             .surprise = surprise});
}

TEST(the_strongest_row_of_each_metric_stays_and_a_quiet_one_only_alone) {
    g_autoptr(EvidenceTable) table = evidence_table_new();
    row_add(table, "web", NULL, 0);
    row_add(table, "db", NULL, 0);
    row_add(table, "db", "user", 5);
    row_add(table, "db", "user", 9);
    row_add(table, "db", "system", 7);
    row_add(table, "web", NULL, 0);
    evidence_table_settle(table);
    const double surprises[] = {9, 7, 0};
    assert_int_equal(table->rows->len, G_N_ELEMENTS(surprises));
    for (guint i = 0; i < table->rows->len; i++) {
        assert_near(evidence_row(table, i)->surprise, surprises[i], 0);
    }
}

TEST(a_large_table_keeps_the_components_that_moved_and_the_calls_between_them) {
    g_autoptr(EvidenceTable) table = evidence_table_new();
    for (int i = 0; i < 6000; i++) {
        g_autofree char *name = g_strdup_printf("s%d", i);
        row_add(table, name, "cpu", i);
        g_array_append_vals(table->components, &(EvidenceComponent){name_intern(name), false}, 1);
        g_array_append_vals(table->calls, &(Call){name_intern("s0"), name_intern(name)}, i > 0);
    }
    table->objective.component = name_intern("s0");
    evidence_table_settle(table);
    evidence_table_trim(table);
    assert_true(table->rows->len < 6000);
    assert_int_equal(table->components->len, table->rows->len);
    assert_int_equal(table->calls->len, table->rows->len - 1);
    assert_non_null(evidence_table_find(table, name_intern("s5999"), SIGNAL_CPU));
    assert_non_null(evidence_table_find(table, name_intern("s0"), SIGNAL_CPU));
    assert_null(evidence_table_find(table, name_intern("s1"), SIGNAL_CPU));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_strongest_row_of_each_metric_stays_and_a_quiet_one_only_alone),
        cmocka_unit_test(a_large_table_keeps_the_components_that_moved_and_the_calls_between_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
