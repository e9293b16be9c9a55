#include "engine/logs/miner.h"

#include "base/names.h"
#include "support/logs.h"

static const LogOptions DEFAULTS = {0};

static LogTemplate *mine(Miner *miner, LogLevel level, const char *message) {
    LogRecord record = {.level = level, .message = slice_of(message)};
    Occurrences *occurrences = miner_place(miner, &record, name_intern("db"));
    occurrences_add(occurrences, &record, 0);
    return occurrences->template;
}

static char *nonsense(GRand *random) {
    char *text = g_strnfill(40, ' ');
    for (int i = 0; i < 40; i++) {
        text[i] = i % 8 == 7 ? ' ' : (char)g_rand_int_range(random, 'g', 'z');
    }
    return text;
}

/* Stores and other machines' models depend on this. */
TEST(an_id_never_changes) {
    g_autoptr(Miner) miner = miner_new(&DEFAULTS, 10, false);
    assert_int_equal(mine(miner, LEVEL_WARNING, "page flush took 2679 ms")->id,
                     UINT64_C(0xc944fcfb222f226c));
}

TEST(when_full_the_rare_overflow_and_the_common_and_errors_do_not) {
    enum { CAPACITY = 100, LINES = 3000 };
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    g_autoptr(Miner) miner = miner_new(&DEFAULTS, CAPACITY, true);
    LogTemplate *error = mine(miner, LEVEL_ERROR, "the disk is gone");
    LogTemplate *rare = mine(miner, LEVEL_INFO, "hello there");
    LogTemplate *late = NULL;
    for (int i = 0; i < LINES; i++) {
        g_autofree char *text = nonsense(random);
        late = i >= LINES - 400 && i % 2 ? mine(miner, LEVEL_INFO, "queue is full")
                                         : mine(miner, LEVEL_INFO, text);
        assert_true(miner_templates(miner)->len <= CAPACITY);
    }
    miner_finish(miner);
    assert_int_equal(template_count(template_final(error)), 1);
    assert_int_equal(template_count(template_final(late)), 200);
    assert_string_equal(template_final(rare)->text, TEMPLATE_OVERFLOW_TEXT);
    uint64_t total = 0;
    for (guint i = 0; i < miner_templates(miner)->len; i++) {
        total += template_count(miner_templates(miner)->pdata[i]);
    }
    assert_int_equal(total, LINES + 2);
}

TEST(a_variable_with_endless_values_fills_nothing) {
    g_autoptr(GRand) random = g_rand_new_with_seed(4);
    g_autoptr(Miner) miner = miner_new(&DEFAULTS, 50, false);
    for (int i = 0; i < 1000; i++) {
        g_autofree char *name = nonsense(random);
        g_autofree char *text = g_strdup_printf("the login of %.6sq was allowed", name);
        mine(miner, LEVEL_INFO, text);
    }
    miner_finish(miner);
    assert_int_equal(miner_templates(miner)->len, 1);
}

TEST(a_known_template_keeps_its_id) {
    g_autoptr(LogDigest) first =
        digest_of(NULL, "a lease for ann ran out\na lease for 12 ran out\n");
    const LogTemplate *learned = first->templates->pdata[0];
    LogOptions options = {.known =
                              (KnownTemplate[]){{learned->text, learned->family, learned->level},
                                                {"not seen again", 1, LEVEL_INFO}},
                          .known_count = 2};
    g_autoptr(LogDigest) second = digest_of(&options, "a lease for bob ran out\n");
    assert_int_equal(second->templates->len, 1);
    assert_int_equal(((LogTemplate *)second->templates->pdata[0])->id, learned->id);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_id_never_changes),
        cmocka_unit_test(when_full_the_rare_overflow_and_the_common_and_errors_do_not),
        cmocka_unit_test(a_variable_with_endless_values_fills_nothing),
        cmocka_unit_test(a_known_template_keeps_its_id),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
