/* What must not change an answer, tried on seeded systems with one fault each. */
#include "support/check.h"
#include "support/scene.h"

enum { SEEDS = 12, MOST_SERVICES = 8 };

typedef enum {
    AS_IT_IS,
    RENAMED,
    REORDERED,
    RESCALED,
    DUPLICATED,
    IDLE_BYSTANDER,
    BURSTY_BYSTANDER,
    BROKEN_BYSTANDER,
} Variant;

typedef struct {
    int count;
    int callers[MOST_SERVICES]; /* a tree from service 0 */
    int faulty;
    bool hogs; /* its CPU; else it is only slow */
} System;

static System system_draw(guint32 seed) {
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    System system = {.count = g_rand_int_range(random, 3, MOST_SERVICES + 1),
                     .hogs = g_rand_boolean(random)};
    for (int s = 1; s < system.count; s++) {
        system.callers[s] = g_rand_int_range(random, 0, s);
    }
    system.faulty = g_rand_int_range(random, 1, system.count);
    return system;
}

static bool waits(const System *system, int service) {
    int below = system->faulty;
    while (below > service) {
        below = system->callers[below];
    }
    return below == service;
}

static char name_of(int service, Variant variant) {
    return (char)(variant == RENAMED ? 'z' - service : 'a' + service);
}

static void rows_add(GPtrArray *rows, const System *system, int s, Variant variant) {
    double scale = variant == RESCALED ? 1000 : 1;
    double usual = 0.02 * (system->count - s);
    int place = variant == REORDERED ? 0 : -1;
    for (int copy = 0; copy <= (variant == DUPLICATED && s != system->faulty); copy++) {
        g_ptr_array_insert(
            rows, place,
            g_strdup_printf("%slatency_%s{service=\"%c\"} %g %g", copy ? "http_" : "",
                            variant == RESCALED ? "ms" : "seconds", name_of(s, variant),
                            scale * usual, scale * (usual + waits(system, s))));
    }
    double whole = variant == RESCALED ? 1 : 100;
    g_ptr_array_insert(rows, place,
                       g_strdup_printf("cpu_%s{service=\"%c\"} %g %g",
                                       variant == RESCALED ? "ratio" : "percent",
                                       name_of(s, variant), 0.2 * whole,
                                       (system->hogs && s == system->faulty ? 0.9 : 0.2) * whole));
}

#define BYSTANDER "cpu_percent{service=\"mail\"}"

static Diagnosis *system_diagnose(const System *system, Variant variant) {
    g_autoptr(GPtrArray) rows = g_ptr_array_new_null_terminated(0, g_free, true);
    g_autoptr(GString) calls = g_string_new(NULL);
    for (int s = 0; s < system->count; s++) {
        rows_add(rows, system, s, variant);
        if (s > 0) {
            g_string_append_printf(calls, " %c>%c", name_of(system->callers[s], variant),
                                   name_of(s, variant));
        }
    }
    if (variant >= IDLE_BYSTANDER) {
        g_ptr_array_add(rows,
                        g_strdup(variant == IDLE_BYSTANDER ? BYSTANDER " 5" : BYSTANDER " 5 95"));
        g_string_append(calls, " a>mail");
    }
    g_auto(Scene) scene = scene_new(calls->str + 1, (const char *const *)rows->pdata);
    for (size_t start = 0; variant == BURSTY_BYSTANDER && start < SCENE_ONSET; start += 55) {
        scene_set(&scene, BYSTANDER, start, start + 20, 95);
    }
    if (variant == BROKEN_BYSTANDER) {
        scene_set(&scene, BYSTANDER, SCENE_ONSET - 35, SCENE_EPOCHS, 95);
    }
    g_autofree char *slo =
        g_strdup_printf("latency_%s{service=\"%c\"} < 0.5s", variant == RESCALED ? "ms" : "seconds",
                        name_of(0, variant));
    return scene_diagnose(&scene, slo);
}

TEST(names_order_units_copies_and_bystanders_do_not_change_the_answer) {
    for (guint32 seed = 0; seed < SEEDS; seed++) {
        System system = system_draw(seed);
        double plain = 0;
        for (Variant variant = AS_IT_IS; variant <= BROKEN_BYSTANDER; variant++) {
            g_autoptr(Diagnosis) diagnosis = system_diagnose(&system, variant);
            const Suspect *suspects = (const void *)diagnosis->suspects->data;
            plain = variant == AS_IT_IS ? suspects[0].probability : plain;
            assert_int_equal(diagnosis->verdict, VERDICT_FAULT);
            assert_string_equal(suspects[0].component,
                                ((char[]){name_of(system.faulty, variant), 0}));
            /* The noise is drawn anew for a series of another name. */
            assert_near(suspects[0].probability, plain, variant == REORDERED ? 0 : 0.06);
            assert_true(suspects[1].probability < 0.3);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_order_units_copies_and_bystanders_do_not_change_the_answer),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
