#include "engine/ensemble/hash_index.h"

#include "support/check.h"

TEST(the_first_position_is_found_as_by_a_search) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (size_t count = 0; count < 70; count++) {
        /* Few values, alike in their low bits, so that they repeat and collide. */
        uint64_t hashes[70];
        for (size_t i = 0; i < count; i++) {
            hashes[i] = (uint64_t)g_rand_int_range(random, 0, 50) * 64 - 1;
        }
        HashIndex *index = hash_index_new(g_memdup2(hashes, count * sizeof *hashes), count);
        for (uint64_t value = 0; value < 50; value++) {
            size_t first = 0;
            while (first < count && hashes[first] != value * 64 - 1) {
                first++;
            }
            size_t found = 0;
            assert_int_equal(hash_index_find(index, value * 64 - 1, &found), first < count);
            assert_true(first == count || found == first);
        }
        hash_index_free(index);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_first_position_is_found_as_by_a_search),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
