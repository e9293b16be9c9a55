#include "engine/recall/refinement.h"

#include "base/names.h"
#include "engine/recall/search.h"
#include "support/check.h"
#include "support/past.h"

enum { EXAMPLES = 8 };

/* Four large moves that vary at random, and a small one that tells two problems apart. */
static void subtle_add(PastIncidents *past, GRand *random, bool inserts, const char *label) {
    g_autoptr(GString) scores = g_string_new(inserts ? "inserts=1" : "updates=1");
    for (int n = 0; n < 4; n++) {
        g_string_append_printf(scores, " load%d=%d", n, 1 << g_rand_int_range(random, 2, 12));
    }
    past_add(past, (int)past->len * 60, scores->str, label);
}

static bool refines(const PastIncidents *past) {
    g_autofree SimilarIncident *candidates = g_new0(SimilarIncident, past->len);
    for (size_t i = 0; i < past->len; i++) {
        candidates[i].incident = past_incident_at(past, i);
    }
    return candidates_refine(candidates, past->len, past_incident_at(past, 0)->signature);
}

TEST(annotations_teach_which_small_move_matters) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(PastIncidents) past = past_incidents_new();
    for (int n = 0; n < 2 * EXAMPLES; n++) {
        subtle_add(past, random, n % 2, n % 2 ? "bulk load" : "hot rows");
    }
    assert_true(refines(past));
    for (int n = 0; n < 20; n++) {
        g_autoptr(PastIncidents) now = past_incidents_new();
        subtle_add(now, random, n % 2, NULL);
        g_array_index(now, PastIncident, 0).instance = name_intern("elsewhere");
        g_auto(RecallResult) found = past_incidents_search(past, past_incident_at(now, 0));
        assert_string_equal(g_array_index(found.similar, Match, 0).annotation.label,
                            n % 2 ? "bulk load" : "hot rows");
    }
}

TEST(without_repeated_labels_or_without_need_nothing_changes) {
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    g_autoptr(PastIncidents) singles = past_incidents_new();
    g_autoptr(PastIncidents) plain = past_incidents_new();
    for (int n = 0; n < 2 * EXAMPLES; n++) {
        g_autofree char *label = g_strdup_printf("problem %d", n);
        subtle_add(singles, random, n % 2, label);
        past_add(plain, n * 60, n % 2 ? "cpu=40" : "disk=40", n % 2 ? "spin" : "backup");
    }
    assert_false(refines(singles));
    assert_false(refines(plain));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(annotations_teach_which_small_move_matters),
        cmocka_unit_test(without_repeated_labels_or_without_need_nothing_changes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
