#include "engine/logs/skeleton.h"

#include "support/logs.h"

static Slice text_of(const Skeleton *skeleton) {
    return (Slice){skeleton->text, skeleton->text + skeleton->length};
}

TEST(tokens_with_digits_become_zeros) {
    Skeleton skeleton;
    skeleton_mask_digits(slice_of("got blk_-12 from /10.0.0.1:80, née x=ab3f."), &skeleton);
    assert_slice(text_of(&skeleton), "got 0 from 0:0, née x=0");
}

TEST(agrees_with_a_regular_expression_wherever_the_windows_fall) {
    static const char alphabet[] = "abcdefgXYZ_./- 7 :=[\xc3";
    g_autoptr(GRegex) token =
        g_regex_new("[A-Za-z_./-]*[0-9][A-Za-z0-9_./-]*", G_REGEX_RAW, 0, NULL);
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    for (int round = 0; round < 2000; round++) {
        char text[300] = {0};
        for (int i = g_rand_int_range(random, 0, sizeof text); i-- > 0;) {
            text[i] = alphabet[g_rand_int_range(random, 0, sizeof alphabet - 1)];
        }
        g_autofree char *expected = g_regex_replace_literal(token, text, -1, 0, "0", 0, NULL);
        Skeleton skeleton;
        skeleton_mask_digits(slice_of(text), &skeleton);
        assert_slice(text_of(&skeleton), expected);
    }
}

TEST(a_long_message_is_cut) {
    g_autoptr(GString) text = g_string_new(NULL);
    while (text->len < 100000) {
        g_string_append(text, "word 12 ");
    }
    Skeleton skeleton;
    skeleton_mask_digits(slice_of(text->str), &skeleton);
    assert_int_equal(skeleton.length, SKELETON_BYTES);
    skeleton_drop_numbers(slice_of(text->str), &skeleton);
    assert_true(skeleton.length <= SKELETON_BYTES);
}

TEST(the_papers_preparation_drops_numeric_fields) {
    Skeleton skeleton;
    skeleton_drop_numbers(slice_of("12:00:01  host001 took 1.5 s (42)"), &skeleton);
    assert_slice(text_of(&skeleton), "host001 took s");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tokens_with_digits_become_zeros),
        cmocka_unit_test(agrees_with_a_regular_expression_wherever_the_windows_fall),
        cmocka_unit_test(a_long_message_is_cut),
        cmocka_unit_test(the_papers_preparation_drops_numeric_fields),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
