#include "report/seen_before.h"

#include "base/names.h"
#include "support/check.h"
#include "support/past.h"

/* Of an incident with these scores, a day after the memory began. */
static char *section_of(const PastIncidents *past, const char *scores) {
    g_autoptr(Diagnosis) diagnosis = past_diagnosis(99, 1440, 1470);
    g_array_unref(diagnosis->signature);
    diagnosis->signature = past_signature(scores);
    diagnosis_recall(diagnosis, past);
    g_auto(Page) page = page_make((PageStyle){.width = 100});
    seen_before_write_text(&page, diagnosis);
    return g_strdup(page.text->str);
}

static PastIncidents *two_backups(void) {
    PastIncidents *past = past_incidents_new();
    PastIncident *first = past_add(past, 0, "disk=999 latency=99 dump=9", "backup");
    first->id = 0x19c2d07b44aa3f10;
    first->instance = name_intern("eu");
    first->annotation.component = g_strdup("db");
    first->annotation.note = g_strdup("moved to\n\033[31m04:00");
    past_add(past, 60, "disk=9", "backup");
    return past;
}

TEST(a_known_problem_comes_with_its_fix_and_what_differs) {
    g_autoptr(PastIncidents) past = two_backups();
    g_autofree char *text = section_of(past, "disk=999 latency=99 free=-6");
    assert_contains(text,
                    "  Seen before    backup in db, 94% like incident 19c2d07b on eu (2 times, "
                    "last 2026-03-02)\n"
                    "                 \"moved to\\n\\x1b[31m04:00\"\n"
                    "  But this time  dump was not seen to rise\n"
                    "                 free fell\n");
}

TEST(a_weak_match_is_not_called_seen_before_and_a_faint_one_is_left_out) {
    g_autoptr(PastIncidents) past = two_backups();
    g_autofree char *weak = section_of(past, "latency=99 dump=9 locks=9");
    assert_contains(weak, "  Resembles      backup in db, 5");
    g_autofree char *faint = section_of(past, "latency=9 locks=999");
    assert_string_equal(faint, "");
}

TEST(a_repeat_that_nobody_annotated_is_still_seen_before) {
    g_autoptr(PastIncidents) past = two_backups();
    past_add(past, 120, "locks=99", NULL);
    g_autofree char *text = section_of(past, "locks=99");
    assert_string_equal(text, "  Seen before    100% like incident 00000000 (2026-03-02)\n\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_known_problem_comes_with_its_fix_and_what_differs),
        cmocka_unit_test(a_weak_match_is_not_called_seen_before_and_a_faint_one_is_left_out),
        cmocka_unit_test(a_repeat_that_nobody_annotated_is_still_seen_before),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
