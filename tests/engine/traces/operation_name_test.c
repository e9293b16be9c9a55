#include "engine/traces/operation_name.h"
#include "support/spans.h"

TEST(ids_and_secrets_leave_a_name) {
    static const char *const cases[][2] = {
        {"GET /users/42/orders/7", "GET /users/<*>/orders/<*>"},
        {"/api/v2/trips/G1234", "/api/v2/trips/<*>"},
        {"job deadbeef-face-4abc-8def-abcdefabcdef-retry", "job <*>-retry"},
        {"GET /search?q=shoes", "GET /search"},
        {"SELECT a/b WHERE c = ?", "SELECT a/b WHERE c = ?"},
        {"ec2.DescribeInstances oauth2", "ec2.DescribeInstances oauth2"},
        {"mail ann@example.com", "mail ***"},
        {"login password=hunter", "login password=***"},
        {"caf\xe9", "caf\xef\xbf\xbd"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *clean = operation_name_clean(slice_of(cases[i][0]));
        assert_string_equal(clean, cases[i][1]);
    }
}

TEST(peers_get_the_name_that_people_use) {
    static const char *const cases[][3] = {
        {"cart.shop.svc.cluster.local:80", "", "cart"},
        {"api.example.com:443", "", "api.example.com"},
        {"10.0.0.7:5432", "postgresql", "postgresql"},
        {"orders-db:5432", "postgresql", "orders-db"},
        {"localhost:9000", "", "localhost:9000"},
        {"::1:6379", "redis", "redis"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *name = peer_name(cases[i][0], cases[i][1]);
        assert_string_equal(name, cases[i][2]);
    }
}

TEST(a_bare_method_gets_its_route_or_path) {
    g_autoptr(Loaded) loaded =
        load_spans(SPANS({1, 0, "a", "GET", SPAN_SERVER, 0, 9,
                          .attributes = "http.method=GET http.route=/u/:id url.path=/u/ann"},
                         {2, 0, "b", "HTTP GET", SPAN_SERVER, 0, 9,
                          .attributes = "http.method=GET http.url=http://b/p/89?x"},
                         {3, 2, "b", "GET", SPAN_CLIENT, 0, 1,
                          .attributes = "url.full=https://ann:hunter@bank.example/pay"}));
    g_autofree char *dump = loaded_dump(loaded);
    assert_contains(dump, "{operation=\"GET /u/:id\",service=\"a\"}");
    assert_contains(dump, "{callee=\"bank.example\",operation=\"GET /p/<*>\",service=\"b\"}");
}

TEST(ids_that_look_like_words_make_no_series_each) {
    enum { COUNT = 1200 };
    g_autoptr(GStringChunk) names = g_string_chunk_new(1024);
    g_autofree TestSpan *spans = g_new(TestSpan, COUNT);
    for (unsigned i = 0; i < COUNT; i++) {
        char user[] = {
            '/', 'u', '/', (char)('g' + i % 20), (char)('g' + i / 20 % 20), (char)('g' + i / 400),
            0};
        const char *name = i % 2 ? "/home" : g_string_chunk_insert(names, user);
        spans[i] = (TestSpan){1, 0, "web", name, SPAN_SERVER, i * 50, 1, .trace = i};
    }
    g_autoptr(Loaded) loaded = load_spans(spans, COUNT);
    assert_series(loaded,
                  "span_operation_requests_per_second{operation=\"(other)\",service=\"web\"}", 10);
    assert_series(loaded, "span_operation_requests_per_second{operation=\"/home\",service=\"web\"}",
                  10);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ids_and_secrets_leave_a_name),
        cmocka_unit_test(peers_get_the_name_that_people_use),
        cmocka_unit_test(a_bare_method_gets_its_route_or_path),
        cmocka_unit_test(ids_that_look_like_words_make_no_series_each),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
