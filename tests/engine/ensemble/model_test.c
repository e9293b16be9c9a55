#include "engine/ensemble/model.h"

#include "support/check.h"

static const Density METRIC[CLASS_COUNT] = {{10, 1, 0}, {14, 3, 0}};
static const Density MESSAGES[CLASS_COUNT] = {{2, 1.5F, 0.8F}, {12, 6, 0.1F}};

static Model largest_model(void) {
    Model model = {0};
    for (size_t i = 0; i < MODEL_MAX_TERMS; i++) {
        SeriesKey key = {.kin = UINT64_MAX - i};
        memset(key.name, 'a' + (int)i, sizeof key.name - 1);
        model_add_term(&model, &key, i % 2 ? FAMILY_GAMMA : FAMILY_GAUSSIAN,
                       i % 2 ? MESSAGES : METRIC);
    }
    return model;
}

TEST(odds_are_the_sum_over_the_values_that_are_there) {
    Model model = largest_model();
    float values[MODEL_MAX_TERMS] = {13, 0, NAN, NAN, NAN, NAN};
    /* log(1/3) + 9/2 - 1/18, and log(0.1 / 0.8) */
    assert_near(model_log_odds(&model, values), 3.345832 - 2.079442, 1e-5);
}

TEST(the_largest_model_is_under_a_kilobyte_and_reads_back_exactly) {
    Model model = largest_model();
    g_autofree char *text = model_serialise(&model);
    assert_true(strlen(text) < 1024);
    Model read;
    assert_true(model_parse(text, &read, NULL));
    assert_int_equal(read.term_count, MODEL_MAX_TERMS);
    for (size_t i = 0; i < MODEL_MAX_TERMS; i++) {
        assert_memory_equal(&read.terms[i].key, &model.terms[i].key, sizeof(SeriesKey));
        assert_memory_equal(&read.terms[i].ratio, &model.terms[i].ratio, sizeof(LogRatio));
    }
    assert_int_equal(model_id(&read), model_id(&model));
    read.term_count--;
    assert_int_not_equal(model_id(&read), model_id(&model));
}

TEST(a_model_cut_short_is_refused_unless_it_ends_with_a_term) {
    Model model = largest_model();
    g_autofree char *text = model_serialise(&model);
    size_t first_term = strcspn(text, "\n") + 1;
    for (size_t length = 0; text[length]; length++) {
        g_autofree char *cut = g_strndup(text, length);
        assert_int_equal(model_parse(cut, &model, NULL),
                         length > first_term && cut[length - 1] == '\n');
    }
}

TEST(damage_is_named) {
    Model model = {0};
    model_add_term(&model, &(SeriesKey){"cpu", 1}, FAMILY_GAUSSIAN,
                   (Density[]){{1, 0, 0}, {2, 1, 0}});
    g_autofree char *text = model_serialise(&model);
    g_autoptr(GError) error = NULL;
    assert_false(model_parse(text, &model, &error));
    assert_error_says(error, "line 2 of a model is damaged");
    g_clear_error(&error);
    assert_false(model_parse("culprit-model 2\n", &model, &error));
    assert_error_says(error, "newer version");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(odds_are_the_sum_over_the_values_that_are_there),
        cmocka_unit_test(the_largest_model_is_under_a_kilobyte_and_reads_back_exactly),
        cmocka_unit_test(a_model_cut_short_is_refused_unless_it_ends_with_a_term),
        cmocka_unit_test(damage_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
