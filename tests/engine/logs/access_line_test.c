#include "engine/logs/access_line.h"

#include <math.h>

#include "support/logs.h"

TEST(finds_the_duration_where_servers_put_it) {
    static const struct {
        const char *tail;
        double seconds;
        bool assumed;
    } cases[] = {
        {"", NAN, false},
        {" \"-\" \"curl 8.1 \\\"x\\\"\"", NAN, false},
        {" \"-\" \"curl\" 0.250 0.200", 0.25, false},
        {" \"-\" \"curl\" \"10.0.0.1\" uct=\"0.001\" rt=0.250", 0.25, false},
        {" \"-\" \"curl\" 411 0.250 [web-80] 10.0.0.2:80", 0.25, false},
        {" \"-\" \"curl\" 7 \"web\" 250ms", 0.25, false},
        {" \"-\" \"curl\" 250000", 0.25, true},
        {" \"-\" \"curl\" 411 250000", NAN, false},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *text = g_strconcat("\"PUT /a HTTP/1.1\" 503 12", cases[i].tail, NULL);
        Request request;
        bool assumed = false;
        assert_true(access_line_read(slice_of(text), &request, &assumed));
        assert_int_equal(request.status, 503);
        assert_slice(request.method, "PUT");
        assert_slice(request.path, "/a");
        assert_int_equal(assumed, cases[i].assumed);
        if (!isnan(request.seconds) || !isnan(cases[i].seconds)) {
            assert_near(request.seconds, cases[i].seconds, 1e-9);
        }
    }
}

TEST(other_quoted_text_is_no_request) {
    assert_false(access_line_read(slice_of("\"backup\" 12 files"), &(Request){0}, &(bool){0}));
}

TEST(a_virtual_host_wide_spaces_and_a_quoted_duration) {
    Request request;
    bool assumed = false;
    assert_true(access_line_read(slice_of("a.org \"GET /a\"  502 5 \"10.0.0.1\" \"0.250\""),
                                 &request, &assumed));
    assert_int_equal(request.status, 502);
    assert_near(request.seconds, 0.25, 1e-9);
    assert_false(access_line_read(slice_of("renamed \"a\" 200 times"), &request, &assumed));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(finds_the_duration_where_servers_put_it),
        cmocka_unit_test(other_quoted_text_is_no_request),
        cmocka_unit_test(a_virtual_host_wide_spaces_and_a_quoted_duration),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
