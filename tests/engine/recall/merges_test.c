#include "engine/recall/merges.h"

#include "engine/recall/signature_builder.h"
#include "ingest/files/loader.h"
#include "support/check.h"
#include "support/past.h"
#include "support/scratch.h"

static Observations *queues_full(const char *const *queues) {
    g_autoptr(Scratch) scratch = scratch_new();
    g_autoptr(GString) log = g_string_new(NULL);
    for (int minute = 0; queues[minute]; minute++) {
        g_string_append_printf(log, "2026-03-02T12:%02d:00Z INFO the queue called %s is now full\n",
                               minute, queues[minute]);
    }
    const char *paths[] = {scratch_write(scratch, "db.log", log->str), NULL};
    g_autoptr(GError) error = NULL;
    Observations *observations = observations_load(paths, &(LoadOptions){0}, NULL, &error);
    assert_no_error(error);
    return observations;
}

TEST(a_signature_follows_its_templates_into_a_broader_one) {
    g_autoptr(Observations) monday = queues_full((const char *[]){"mail", "order", "mail", NULL});
    g_autoptr(Observations) friday =
        queues_full((const char *[]){"mail", "order", "search", "export", "audit", NULL});
    assert_int_equal(frame_series_count(monday->frame), 2);
    assert_int_equal(frame_series_count(friday->frame), 1);
    g_autoptr(PastIncidents) past = past_incidents_new();
    Signature *signature = past_add(past, 0, "first=40 cpu=9 second=5", NULL)->signature;
    g_array_index(signature, SignatureEntry, 0).series = signature_name_of(monday, 0, NULL);
    g_array_index(signature, SignatureEntry, 2).series = signature_name_of(monday, 1, NULL);
    past_incidents_follow_merges(past, friday);
    assert_int_equal(signature->len, 2);
    assert_int_equal(signature_entry(signature, 0)->series, signature_name_of(friday, 0, NULL));
    assert_int_equal(signature_entry(signature, 0)->deviation, deviation_of_score(40));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_signature_follows_its_templates_into_a_broader_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
