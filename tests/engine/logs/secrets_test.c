#include "engine/logs/secrets.h"
#include "support/check.h"
#include "support/logs.h"

static void assert_hidden(const char *text, const char *expected) {
    g_autoptr(GString) hidden = g_string_new(text);
    secrets_hide(hidden);
    assert_string_equal(hidden->str, expected);
}

TEST(a_value_is_known_by_its_key) {
    static const char *const cases[][2] = {
        {"login password=hunter user=bob", "login password=*** user=bob"},
        {"DB_PASSWORD: a,b;c&d next", "DB_PASSWORD: *** next"},
        {"Server=db;Pwd=tiger;Port=1", "Server=db;Pwd=***;Port=1"},
        {"GET /a?api_key=abc&page=2 200", "GET /a?api_key=***&page=2 200"},
        {"{\"accessToken\": \"a \\\" b\", \"n\": 1}", "{\"accessToken\": \"***\", \"n\": 1}"},
        {"\"{\\\"secret\\\":\\\"a b\\\"}\"", "\"{\\\"secret\\\":\\\"***\\\"}\""},
        {"['passwd' => 'a b']", "['passwd' => '***']"},
        {"password=\"cut sho", "password=\"***"},
        {"mysql --password tiger --host db", "mysql --password *** --host db"},
        {"mysqldump -u root -ptiger shop", "mysqldump -u root -p*** shop"},
        {"redis-cli -h cache -a 'a b' ping", "redis-cli -h cache -a '***' ping"},
        {"sshpass -p tiger ssh db", "sshpass -p *** ssh db"},
        {"curl -u bob:tiger http://db", "curl -u bob:*** http://db"},
        {"CREATE USER u IDENTIFIED BY 'a b'", "CREATE USER u IDENTIFIED BY '***'"},
        {"<Password>a b</Password>", "<Password>***</Password>"},
        {"login with password tiger failed", "login with password *** failed"},
        {"invalid token a81fk29x for bob", "invalid token *** for bob"},
        {"Authorization: Basic dTpw\nHost: a", "Authorization: Basic ***\nHost: a"},
        {"\"Set-Cookie\": \"a=b; c=d\", x", "\"Set-Cookie\": \"***\", x"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        assert_hidden(cases[i][0], cases[i][1]);
    }
}

TEST(some_secrets_are_known_by_their_shape) {
    assert_hidden("to Ann.Lee+x@mail.example.org.", "to ***.");
    assert_hidden("/u?to=j\xfcrgen%40example.com \xff", "/u?to=*** \xff");
    assert_hidden("dial postgres://app:p@ss@db:5432/x", "dial postgres://app:***@db:5432/x");
    assert_hidden("amqp://app:a/b@c/d@mq/x", "amqp://app:***@mq/x");
    assert_hidden("12:00 dsn=app:t:g/r@tcp(db:3306)/x", "12:00 dsn=app:***@tcp(db:3306)/x");
    assert_hidden("got eyJhbGciOiJub25lIn0.e30.abc, expired", "got ***, expired");
    assert_hidden("as ghp"
                  "_aaaaaaaaaaaaaaaaaaaa and AKIA"
                  "AAAAAAAAAAAAAAAA",
                  "as *** and ***");
    assert_hidden("-----BEGIN PRIVATE"
                  " KEY-----\nabc\ndef",
                  "-----BEGIN PRIVATE"
                  " KEY-----***");
}

TEST(what_an_engineer_needs_stays) {
    static const char *const lines[] = {
        "Failed password for root from 10.0.0.1 port 22",
        "Access denied for user 'app'@'localhost' (using password: YES)",
        "token expired; bypass=true tokens=12 key=orders password=\"\"",
        "request 4bf92f3577b34da6a3ce929d0e0e4736 at https://db:8443/a@b",
        "mysql -u root -p shop; docker run -u 1000:1000 -p 80:80; http://[::1]:80/a@b",
        "token_count=12 secret_name=tls TOKEN_URL=/a PARTITION_KEY=eu /a?code=500&b=1 spin=3",
        "{\"fields\":[\"password\",\"name\"]} login failed on -port 3",
        "Started getty@tty1.service, java.lang.Object@1b6d3586, lodash@4.17.21",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(lines); i++) {
        assert_hidden(lines[i], lines[i]);
    }
}

TEST(the_longest_secret_is_hidden_whole) {
    static const char *const openings[] = {"token=", "token=\"", "token=\\\"", "a://b:"};
    for (size_t i = 0; i < G_N_ELEMENTS(openings); i++) {
        g_autofree char *secret = g_strnfill(SECRETS_MOST_BYTES - 10, 'x');
        g_autoptr(GString) text = g_string_new(openings[i]);
        secrets_hide(g_string_append(g_string_append(text, secret), "@"));
        assert_null(strchr(text->str, 'x'));
    }
}

TEST(neither_templates_nor_examples_keep_them) {
    const char *log = "ERROR no account ann@example.com, password: tiger\n  token=lion\n";
    for (MinerMethod miner = MINER_WORDS; miner <= MINER_COSINE; miner++) {
        g_autoptr(LogDigest) digest = digest_of(&(LogOptions){.miner = miner}, log);
        const LogTemplate *template = digest->templates->pdata[0];
        const Occurrences *occurrences = template->occurrences->pdata[0];
        assert_contains(template->text, "no account");
        assert_false(g_regex_match_simple("ann|tiger", template->text, 0, 0));
        assert_string_equal(occurrences->examples[0].text->str,
                            "ERROR no account ***, password: ***\n  token=***");
    }
}

TEST(no_usual_form_gets_through) {
    static const char *const forms[][2] = {
        {"password:\u00a0", ""},
        {"password   =   ", ""},
        {"密码：", ""},
        {"SECRET_KEY_BASE=", ""},
        {"STRIPE_KEY=", ""},
        {"DB_PASSWORD_PROD=", ""},
        {"password_confirmation=", "&a=1"},
        {"password2: ", ""},
        {"[password] => ", ""},
        {"[\"password\"]=> string(5) \"a ", "\""},
        {"Map(password -> ", ")"},
        {"{'password': u'a ", "'}"},
        {"\"password\":[\"", "\"]"},
        {"[('password', '", "')]"},
        {"{\"name\":\"DB_PASSWORD\",\"value\":\"", "\"}"},
        {"<input name=\"password\" value=\"", "\">"},
        {"<wsse:Password Type=\"a\">", "</wsse:Password>"},
        {"{\\x22password\\x22:\\x22", "\\x22}"},
        {"{\\\\\\\"password\\\\\\\":\\\\\\\"", "\\\\\\\"}"},
        {"%7B%22password%22%3A%22", "%22%7D"},
        {"[\"psql\",\"--password\",\"", "\"]"},
        {"jdbc:oracle:thin:scott/", "@db:1521/x"},
        {"sqlplus -S scott/", "@db"},
        {"?to=postgres%3A%2F%2Fapp%3A", "%40db"},
        {"https://aaaaaaaaaaaaaaaa", "@git/x"},
        {"docker login -u a -p ", " registry"},
        {"mongosh --host db -u a -p ", ""},
        {"sqlcmd -S db -U sa -P ", ""},
        {"ldapsearch -D cn=a,dc=b -w ", ""},
        {"smbclient //a/b -U bob%", ""},
        {"\"AUTH\" \"app\" \"", "\""},
        {"IDENTIFIED WITH caching_sha2_password BY '", "'"},
        {"GET /cb?code=aaaa", "&state=1"},
        {"https://discord.com/api/webhooks/1234/", ""},
        {"https://api.telegram.org/bot123456:", "/send"},
        {"https://a.webhook.office.com/webhookb2/a@b/IncomingWebhook/", ""},
        {"hash $2b$12$aaaaaaaaaaaaaaaaaaaa", ""},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++) {
        g_autoptr(GString) text = g_string_new(forms[i][0]);
        secrets_hide(g_string_append(g_string_append(text, "tiger"), forms[i][1]));
        if (strstr(text->str, "tiger")) {
            fail_msg("%s", text->str);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_value_is_known_by_its_key),
        cmocka_unit_test(some_secrets_are_known_by_their_shape),
        cmocka_unit_test(what_an_engineer_needs_stays),
        cmocka_unit_test(the_longest_secret_is_hidden_whole),
        cmocka_unit_test(neither_templates_nor_examples_keep_them),
        cmocka_unit_test(no_usual_form_gets_through),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
