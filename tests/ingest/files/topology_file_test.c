#include "ingest/files/topology_file.h"

#include "support/check.h"
#include "support/scratch.h"

/* The calls as "a>b c>d ", or the error. */
static char *calls_of(const char *text) {
    g_autoptr(Scratch) scratch = scratch_new();
    g_autoptr(Topology) topology = topology_new();
    g_autoptr(GError) error = NULL;
    if (!topology_file_read(scratch_write(scratch, "calls.csv", text), topology, &error)) {
        return g_strdup(error->message);
    }
    GString *calls = g_string_new(NULL);
    for (size_t i = 0; i < topology_call_count(topology); i++) {
        Call call = topology_call(topology, i);
        g_string_append_printf(calls, "%s>%s ", call.caller, call.callee);
    }
    return g_string_free(calls, false);
}

TEST(every_way_of_saving_it_reads_the_same) {
    static const char *const files[] = {
        "caller,callee\nweb,api\napi,db\n",
        "\xef\xbb\xbf\"Caller\";\"Callee\"\r\n\"web\";\"api\"\r\n;\r\napi;db",
        "caller\tcallee\rweb\tapi\rapi\tdb\r",
        "Our services\n\ncallee, rate, CALLER\n api , 3, web\n# soon to go\ndb,4,api\n",
        "| caller | callee |\n|---|---|\n| web | api |\n| api | db |\n",
        "caller  callee\nweb     api\napi     db\n",
        "caller,callee\nweb,api,\ncaller,callee\nweb,api\napi,db\ndb,\n",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        g_autofree char *calls = calls_of(files[i]);
        assert_string_equal(calls, "web>api api>db ");
    }
}

TEST(what_could_be_misread_is_refused) {
    static const char *const cases[][2] = {
        {"", "needs the header"},
        {"caller,callee\nweb,\n", "no row has both"},
        {"web,api\napi,db\n", "calls.csv:1: a topology needs the header"},
        {"caller,callee\nweb,api,db\n", "calls.csv:2: \"db\" does not fit"},
        {"caller,callee\n\nweb;api\n", "calls.csv:3: \"web;api\" does not fit"},
        {"caller,callee\n\"web,api\napi,db\n", "calls.csv:2: a quote is never closed"},
        {"caller,callee\ncaf\xe9,db\n", "calls.csv:2: this is not UTF-8"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *message = calls_of(cases[i][0]);
        assert_contains(message, cases[i][1]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_way_of_saving_it_reads_the_same),
        cmocka_unit_test(what_could_be_misread_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
