#include "base/slice.h"

#include "support/logs.h"

TEST(takes_pieces_from_the_left) {
    Slice text = slice_of("12ab cd");
    assert_int_equal(slice_number(slice_take_all(&text, G_ASCII_DIGIT)), 12);
    assert_false(slice_take(&text, "abc"));
    assert_slice(slice_take_until(&text, ' '), "ab");
    assert_slice(slice_take_until(&text, ' '), "cd");
    assert_true(slice_is_empty(text));
    assert_int_equal(slice_peek(text, 0), '\0');
}

TEST(an_escaped_quote_does_not_close) {
    Slice text = slice_of("a \\\"b\\\" c\\\\\" rest");
    assert_slice(slice_take_quoted(&text), "a \\\"b\\\" c\\\\");
    assert_slice(text, " rest");
}

TEST(copies_no_more_than_there_is_room_for) {
    char room[4] = "....";
    assert_int_equal(slice_copy(slice_of("abcdef"), room, 3), 3);
    assert_memory_equal(room, "abc.", 4);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(takes_pieces_from_the_left),
        cmocka_unit_test(an_escaped_quote_does_not_close),
        cmocka_unit_test(copies_no_more_than_there_is_room_for),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
