#include "base/host.h"

#include "support/check.h"

TEST(a_name_that_starts_like_a_loopback_address_is_none) {
    assert_true(host_is_loopback("localhost"));
    assert_true(host_is_loopback("127.0.1.1"));
    assert_true(host_is_loopback("::1"));
    assert_false(host_is_loopback("127.example.com"));
    assert_false(host_is_loopback("10.127.0.1"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_name_that_starts_like_a_loopback_address_is_none),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
