#include "engine/logs/shape.h"

#include "support/logs.h"

static uint64_t id_of(const char *text, uint64_t family) {
    g_autofree Shape *shape = shape_new(text, family, MINER_WORDS);
    return shape_id(shape);
}

TEST(only_the_words_and_the_family_make_the_id) {
    assert_int_equal(id_of("sent <*> KB to peer.", 1), id_of("sent (<*> MB) to peer: <*>", 1));
    assert_int_not_equal(id_of("sent to peer", 1), id_of("sent to peer", 2));
    assert_int_not_equal(id_of("sent to peer", 1), id_of("to peer sent", 1));
}

TEST(words_can_be_left_out) {
    g_autofree Shape *shape = shape_new("user <*> bob smith left!", 1, MINER_WORDS);
    assert_int_equal(shape_id_without(shape, 1, 2), id_of("user left", 1));
    assert_slice(shape_gap(shape, 1), " <*> ");
    assert_slice(shape_gap(shape, shape->count), "!");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_the_words_and_the_family_make_the_id),
        cmocka_unit_test(words_can_be_left_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
