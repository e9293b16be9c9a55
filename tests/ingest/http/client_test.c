#include "ingest/http/client.h"

#include "support/check.h"
#include "support/mock.h"
#include "support/program.h"
#include "support/scratch.h"
#include "support/servers.h"

/* Fails `failures` times with `status`, and then succeeds. Each answer echoes the request. */
typedef struct {
    unsigned failures;
    unsigned status;
    const char *header;
    const char *body;
    int requests;
} Script;

static void follow_script(const MockRequest *request, MockReply *reply, void *data) {
    Script *script = data;
    if ((unsigned)g_atomic_int_add(&script->requests, 1) < script->failures) {
        reply->status = script->status;
        reply->header = script->header;
    }
    g_string_printf(reply->body, "%s%s %s %s|%s|%s", script->body ? script->body : "",
                    request->method, request->path, mock_parameter(request, "q"),
                    mock_header(request, "authorization"), mock_header(request, "x-scope-orgid"));
}

static HttpResponse ask(Endpoint endpoint, HttpOptions options, const char *path) {
    g_autoptr(GError) error = NULL;
    options.backoff_ms = 1;
    g_autoptr(HttpClient) client = http_client_new(&endpoint, &options, &error);
    assert_no_error(error);
    return http_client_request(client, &(HttpRequest){.path = path});
}

static HttpResponse ask_mock(Script *script, Endpoint endpoint, HttpOptions options) {
    g_autoptr(Mock) mock = mock_start(follow_script, script);
    endpoint.url = (char *)mock_url(mock);
    return ask(endpoint, options, "/x");
}

TEST(a_busy_server_is_asked_again_but_not_for_ever) {
    g_auto(HttpResponse) late =
        ask_mock(&(Script){2, .status = 503}, (Endpoint){0}, (HttpOptions){0});
    assert_null(late.problem);
    Script busy = {9, .status = 429};
    g_auto(HttpResponse) never = ask_mock(&busy, (Endpoint){0}, (HttpOptions){0});
    assert_contains(never.problem, "answered 429");
    assert_int_equal(busy.requests, 3);
    Script wrong = {9, .status = 422};
    g_auto(HttpResponse) refused = ask_mock(&wrong, (Endpoint){0}, (HttpOptions){0});
    assert_int_equal(wrong.requests, 1);
}

TEST(retry_after_is_passed_on) {
    g_auto(HttpResponse) response = ask_mock(&(Script){1, 429, .header = "Retry-After: 7"},
                                             (Endpoint){0}, (HttpOptions){.attempts = 1});
    assert_int_equal(response.retry_after_ms, 7000);
}

TEST(a_proxys_page_is_quoted_by_its_title) {
    Script script = {9, 502, .body = "<html>\n<head><title>502 Bad Gateway</title></head><body>"};
    g_auto(HttpResponse) response = ask_mock(&script, (Endpoint){0}, (HttpOptions){0});
    assert_true(g_str_has_suffix(response.problem, "answered 502: an HTML page, 502 Bad Gateway"));
}

TEST(silence_and_size_have_their_limits) {
    g_auto(HttpResponse) silent =
        ask_mock(&(Script){.failures = 1}, (Endpoint){0}, (HttpOptions){.timeout_ms = 300});
    assert_int_equal(silent.outcome, HTTP_TIMED_OUT);
    g_auto(HttpResponse) large =
        ask_mock(&(Script){0}, (Endpoint){0}, (HttpOptions){.most_bytes = 4});
    assert_int_equal(large.outcome, HTTP_TOO_LARGE);
    g_auto(HttpResponse) stopped =
        ask_mock(&(Script){.failures = 1}, (Endpoint){0}, (HttpOptions){.stop = &(int){1}});
    assert_int_equal(stopped.outcome, HTTP_ABANDONED);
}

static void count_abandoned(HttpResponse *response, void *count) {
    *(int *)count += response->outcome == HTTP_ABANDONED;
}

TEST(only_a_few_requests_are_open_at_once) {
    Script script = {.failures = 100};
    g_autoptr(Mock) mock = mock_start(follow_script, &script);
    g_autoptr(HttpClient) client = http_client_new(&(Endpoint){.url = (char *)mock_url(mock)},
                                                   &(HttpOptions){.concurrency = 2}, NULL);
    int abandoned = 0;
    for (int i = 0; i < 10; i++) {
        http_client_submit(client, &(HttpRequest){0}, 0, count_abandoned, &abandoned);
    }
    http_client_set_deadline(client, g_get_monotonic_time() + 200 * G_TIME_SPAN_MILLISECOND);
    http_client_run(client);
    assert_int_equal(abandoned, 10);
    assert_in_range(g_atomic_int_get(&script.requests), 0, 2);
}

TEST(credentials_are_sent_and_masked_when_echoed) {
    g_autoptr(Scratch) scratch = scratch_new();
    Endpoint endpoint = {.token_file = (char *)scratch_write(scratch, "token", "s3cret\r\n"),
                         .tenant = "shop"};
    g_auto(HttpResponse) sent = ask_mock(&(Script){0}, endpoint, (HttpOptions){0});
    assert_string_equal(sent.body->str, "GET /x |Bearer s3cret|shop");
    g_auto(HttpResponse) echoed = ask_mock(&(Script){1, .status = 401}, endpoint, (HttpOptions){0});
    assert_contains(echoed.problem, "Bearer <secret>|shop");
}

TEST(a_redirect_is_not_followed) {
    Script elsewhere = {0};
    g_autoptr(Mock) other = mock_start(follow_script, &elsewhere);
    g_autofree char *location = g_strconcat("Location: ", mock_url(other), "/login?key=1", NULL);
    g_auto(HttpResponse) response = ask_mock(&(Script){1, 307, .header = location},
                                             (Endpoint){.tenant = "shop"}, (HttpOptions){0});
    assert_contains(response.problem, "/login, and redirects are not followed");
    assert_int_equal(elsewhere.requests, 0);
}

TEST(loopback_passes_no_proxy_and_a_urls_own_query_stays) {
    Script proxied = {0};
    g_autoptr(Mock) proxy = mock_start(follow_script, &proxied);
    g_autoptr(Mock) mock = mock_start(follow_script, &(Script){0});
    g_setenv("http_proxy", mock_url(proxy), true);
    g_unsetenv("no_proxy");
    g_unsetenv("NO_PROXY");
    g_autofree char *url = g_strconcat(mock_url(mock), "/base/?q=1", NULL);
    g_auto(HttpResponse) response = ask((Endpoint){.url = url}, (HttpOptions){0}, "/x");
    assert_string_equal(response.body->str, "GET /base/x 1||");
    assert_int_equal(proxied.requests, 0);
}

TEST(prometheus_admits_a_certificate_and_a_password) {
    g_autoptr(Scratch) scratch = scratch_new();
    g_auto(Run) run = run_shell(scratch_folder(scratch), 0,
                                "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 "
                                "-nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1 "
                                "-keyout key.pem -out cert.pem");
    char *cert = (char *)scratch_path(scratch, "cert.pem");
    char *key = (char *)scratch_path(scratch, "key.pem");
    g_autofree char *web = g_strdup_printf(
        "tls_server_config: {cert_file: %s, key_file: %s, client_ca_file: %s,\n"
        "  client_auth_type: RequireAndVerifyClientCert}\n"
        "basic_auth_users: {ann: '$2b$04$abcdefghijklmnopqrstuu/LVz6MZlItEy42I2juLihZ66HnQx/cy'}\n",
        cert, key, cert);
    g_autoptr(Server) server = server_start_prometheus(&(ServerSetup){.web = web});
    Endpoint endpoint = {.url = (char *)server_url(server)};
    g_auto(HttpResponse) unknown = ask(endpoint, (HttpOptions){0}, "/-/ready");
    assert_contains(unknown.problem, "ca_file");
    endpoint.ca_file = cert;
    g_auto(HttpResponse) anonymous = ask(endpoint, (HttpOptions){0}, "/-/ready");
    assert_int_equal(anonymous.outcome, HTTP_UNREACHED);
    endpoint.cert_file = cert;
    endpoint.key_file = key;
    g_auto(HttpResponse) nameless = ask(endpoint, (HttpOptions){0}, "/-/ready");
    assert_int_equal(nameless.status, 401);
    endpoint.user = "ann";
    endpoint.password_file = (char *)scratch_write(scratch, "password", "open sesame\n");
    g_auto(HttpResponse) admitted = ask(endpoint, (HttpOptions){0}, "/-/ready");
    assert_int_equal(admitted.status, 200);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_busy_server_is_asked_again_but_not_for_ever),
        cmocka_unit_test(retry_after_is_passed_on),
        cmocka_unit_test(a_proxys_page_is_quoted_by_its_title),
        cmocka_unit_test(silence_and_size_have_their_limits),
        cmocka_unit_test(only_a_few_requests_are_open_at_once),
        cmocka_unit_test(credentials_are_sent_and_masked_when_echoed),
        cmocka_unit_test(a_redirect_is_not_followed),
        cmocka_unit_test(loopback_passes_no_proxy_and_a_urls_own_query_stays),
        cmocka_unit_test(prometheus_admits_a_certificate_and_a_password),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
