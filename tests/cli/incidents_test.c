/* The loop that the store is for: diagnose, annotate, and recognise the problem when it returns. */
#include "support/check.h"
#include "support/program.h"
#include "support/scratch.h"

#define DIAGNOSE "culprit diagnose --config " SHOP "/culprit.yaml "
#define FIRST(member)                                                                              \
    " --json | python3 -c 'import json, sys; print(json.load(sys.stdin)[\"incidents\"][0]" member  \
    ")'"

/* With monday.csv diagnosed into s.db, its id in the file "id", and tuesday.csv still to come. */
static Scratch *monday_stored(void) {
    Scratch *scratch = scratch_new();
    g_auto(Run) run = run_shell(scratch_folder(scratch), 0,
                                "cp " SHOP "/metrics.csv monday.csv && "
                                "sed s/2026-03-02/2026-03-03/ monday.csv >tuesday.csv && " DIAGNOSE
                                "monday.csv --store s.db" FIRST("[\"id\"]") " >id");
    return scratch;
}

static void assert_prints(const Scratch *scratch, const char *command, const char *expected) {
    g_auto(Run) run =
        run_shell(scratch_folder(scratch), 0, "export CULPRIT_STORE=s.db; %s", command);
    assert_contains(run.out, expected);
}

TEST(an_annotated_problem_is_recognised_on_another_instance) {
    g_autoptr(Scratch) scratch = monday_stored();
    assert_prints(scratch,
                  "culprit annotate $(cut -c-4 id) --label ' backup' --component db --note moved",
                  "backup in db: \"moved\"\n");
    assert_prints(scratch, DIAGNOSE "tuesday.csv --instance eu",
                  "Seen before    backup in db, 100% like");
    assert_prints(scratch, DIAGNOSE "tuesday.csv --instance eu" FIRST("[\"known_as\"]"),
                  "backup\n");
    assert_prints(scratch, "culprit incidents", "backup   db         2   1 h  2026-03-03  moved\n");
    assert_prints(scratch, "culprit incidents --instance default", "1 incident\n");
    assert_prints(scratch, "culprit incidents --since 2026-03-03 --search BACK", "1 incident\n");
    assert_prints(scratch, "culprit incidents --json",
                  "\"count\": 2,\n      \"cost_seconds\": 3600,");
    assert_prints(scratch, "culprit annotate $(cat id) --remove",
                  "no annotation\nIt was  backup in db: \"moved\"\n");
    assert_prints(scratch, DIAGNOSE "tuesday.csv --instance eu" FIRST("[\"known_as\"]"), "None\n");
}

TEST(an_incident_is_shown_as_it_was_after_its_input_is_gone) {
    g_autoptr(Scratch) scratch = monday_stored();
    assert_prints(scratch,
                  DIAGNOSE "monday.csv | grep -v 'Once you know' >then.txt && " DIAGNOSE
                           "monday.csv --json >then.json && rm monday.csv && "
                           "culprit incidents $(cat id) | cmp - then.txt && "
                           "culprit incidents $(cat id) --json | python3 -c '"
                           "import json, sys; now = json.load(sys.stdin); "
                           "assert now[\"incidents\"][0].pop(\"exhibits\"); "
                           "assert now == json.load(open(\"then.json\"))' && cat then.txt",
                  "db_disk_busy_percent");
}

TEST(an_slo_that_is_spaced_otherwise_finds_the_same_incident) {
    g_autoptr(Scratch) scratch = monday_stored();
    assert_prints(
        scratch,
        "culprit annotate $(cat id) --label backup && " DIAGNOSE
        "monday.csv --slo 'web_latency_seconds<500ms' --slo 'web_latency_seconds <500ms'" FIRST(
            "[\"similar\"]"),
        "[]\n");
    assert_prints(scratch, "culprit incidents --search 'seconds<500'", "1 incident\n");
    assert_prints(scratch, "culprit incidents", "1 incident\n");
}

TEST(diagnosing_again_gives_the_same_answer_as_without_a_store) {
    g_autoptr(Scratch) scratch = monday_stored();
    assert_prints(scratch,
                  DIAGNOSE "monday.csv --json >again.json && CULPRIT_STORE= " DIAGNOSE
                           "monday.csv --json | cmp - again.json && culprit incidents",
                  "1 incident\n");
}

TEST(a_name_that_is_not_utf8_still_names_one_instance) {
    g_autoptr(Scratch) scratch = monday_stored();
    for (int run = 0; run < 2; run++) {
        assert_prints(scratch, DIAGNOSE "--store new.db --instance K\xf6ln" FIRST("[\"similar\"]"),
                      "[]\n");
    }
}

TEST(incidents_found_together_find_each_other) {
    g_autoptr(Scratch) scratch = monday_stored();
    assert_prints(scratch, DIAGNOSE "monday.csv tuesday.csv --store new.db",
                  "Seen before    100% like");
}

TEST(an_export_imports_to_the_same_store) {
    g_autoptr(Scratch) scratch = monday_stored();
    assert_prints(scratch,
                  "culprit export >a.json && gzip <a.json | culprit import - --store new.db && "
                  "culprit export --store new.db | cmp - a.json",
                  "Read 1 incident (1 new) and ");
}

TEST(nothing_is_written_unless_a_store_is_named_and_there_is_a_diagnosis) {
    g_autoptr(Scratch) scratch = scratch_new();
    g_auto(Run) run =
        run_shell(scratch_folder(scratch), 0,
                  DIAGNOSE ">/dev/null && ! " DIAGNOSE "absent.csv --store s.db && ls -A");
    assert_string_equal(run.out, "");
}

/* The limit is less than a page of the store, and holds the file that clang's OpenMP makes. */
TEST(a_full_disk_does_not_hold_back_the_diagnosis) {
    g_autoptr(Scratch) scratch = monday_stored();
    g_auto(Run) run = run_shell(scratch_folder(scratch), 1,
                                "trap '' XFSZ; ulimit -f 2; " DIAGNOSE "tuesday.csv --store s.db");
    assert_contains(run.out, "Likely cause   db, disk");
    assert_contains(run.err, "this result was not stored");
    assert_prints(scratch, "culprit incidents", "1 incident\n");
}

TEST(mistakes_are_explained) {
    g_autoptr(Scratch) scratch = monday_stored();
    const char *cases[][2] = {
        {"culprit incidents", "no store: name one with --store"},
        {"culprit incidents --store typo.db", "there is no such store"},
        {"culprit incidents --store s.db backup", "not an incident's id"},
        {"culprit incidents --store s.db 7f --search x", "give one ID, or what to list"},
        {"culprit annotate --store s.db $(cat id)", "give --label"},
        {"culprit annotate --store s.db $(cat id) --note moved it", "in quotes"},
        {"culprit export s.db", "takes no argument"},
        {"culprit import monday.csv --store s.db", "monday.csv:1: not valid JSON"},
        {DIAGNOSE "--store monday.csv", "not a culprit store"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(Run) run = run_shell(scratch_folder(scratch), 2, "%s", cases[i][0]);
        assert_contains(run.err, cases[i][1]);
    }
    g_auto(Run) slip = run_shell(scratch_folder(scratch), 0,
                                 "culprit annotate --store s.db $(cat id) --component cahce");
    assert_contains(slip.err, "did you mean the component \"cache\"?");
    g_auto(Run) other = run_shell(scratch_folder(scratch), 0,
                                  "culprit annotate --store s.db $(cat id) --component cache-2");
    assert_contains(other.err, "\"cache-2\" is not among the components of this incident");
}

#define MONDAY DIAGNOSE "monday.csv "
#define QUIETLY " >/dev/null 2>&1 && "

TEST(a_run_that_sees_only_part_of_an_incident_takes_nothing_from_the_store) {
    g_autoptr(Scratch) scratch = monday_stored();
    assert_prints(
        scratch,
        "culprit incidents $(cat id) >then.txt && " MONDAY
        "--since 2026-03-02T12:20:00Z 2>&1 && culprit incidents $(cat id) | cmp - then.txt",
        "these inputs hold only part of it");
}

TEST(an_incident_seen_in_two_overlapping_pieces_keeps_its_whole_length) {
    g_autoptr(Scratch) scratch = monday_stored();
    assert_prints(scratch,
                  "rm s.db; sed '/T12:20/,$d' monday.csv >early.csv && " DIAGNOSE
                  "early.csv" QUIETLY MONDAY "--since 2026-03-02T12:10:00Z" QUIETLY
                  "culprit incidents",
                  "12:00 UTC  30 min");
}

TEST(a_chosen_window_leaves_a_stored_incident_as_it_is) {
    g_autoptr(Scratch) scratch = monday_stored();
    assert_prints(scratch,
                  "culprit incidents $(cat id) --json | grep -A99 '\"causes' | head -20 >then && "
                  "for range in 11:30:00Z..+90m 12:00:00Z..+12m 12:29:59Z..+20m; do " MONDAY
                  "--incident 2026-03-02T$range" QUIETLY "true; done; "
                  "culprit incidents $(cat id) --json | grep -A99 '\"causes' | head -20 | "
                  "cmp - then && culprit incidents",
                  "4 incidents");
    assert_prints(scratch, "culprit incidents $(cat id) --json", "\"end\": \"2026-03-02T12:30:00Z");
}

/* Two hours a day; in the second, the series `first` is high for 20 minutes, then `second`. */
#define DAY_SCRIPT                                                                                 \
    "day() { awk -v day=$1 -v first=$2 -v second=$3 'BEGIN { print "                               \
    "\"time,latency,db_cpu,db_disk\";"                                                             \
    " for (m = 0; m < 120; m++) { ill = m >= 60 && m < 80 ? first : m >= 80 && m < 100 ? second "  \
    ": 0;"                                                                                         \
    " print 1772409600 + day * 86400 + m * 60 \",\" (ill ? 9 : 1) \",\" (ill == 1 ? 90 : 20 + m "  \
    "% 3)"                                                                                         \
    " \",\" (ill == 2 ? 90 : 20 + m % 4) } }' | culprit diagnose - --slo 'latency < 5'; }; "       \
    "latest() { culprit incidents | awk '/UTC/ { print $1; exit }'; }; "

TEST(the_epochs_of_an_incident_show_one_known_problem_giving_way_to_another) {
    g_autoptr(Scratch) scratch = scratch_new();
    const char *expected =
        "Over time      from 01:00 like backup\n                 from 01:20 like spin\n";
    assert_prints(scratch,
                  DAY_SCRIPT "day 0 1 1 && culprit annotate $(latest) --label spin && "
                             "day 1 2 2 && culprit annotate $(latest) --label backup && day 2 2 1",
                  expected);
    assert_prints(scratch,
                  DAY_SCRIPT "culprit export | culprit import - --store new.db && "
                             "culprit incidents $(latest) --store new.db",
                  expected);
}

TEST(a_part_may_be_written_with_its_component) {
    g_autoptr(Scratch) scratch = monday_stored();
    assert_prints(scratch,
                  "culprit annotate $(cat id) --component db --part disk" QUIETLY
                  "culprit export >apart && "
                  "culprit annotate $(cat id) --remove --component db/disk" QUIETLY
                  "culprit export | cmp - apart && echo same",
                  "same");
    assert_prints(scratch, "culprit annotate $(cat id) --part dsik 2>&1", "a part is cpu, memory");
}

TEST(a_damaged_store_does_not_keep_diagnose_from_answering) {
    const char *damages[] = {"truncate -s 5000 s.db",
                             "dd if=/dev/zero of=s.db count=1 conv=notrunc",
                             "dd if=/dev/zero of=s.db bs=4096 seek=1 count=60 conv=notrunc"};
    for (size_t i = 0; i < G_N_ELEMENTS(damages); i++) {
        g_autoptr(Scratch) scratch = monday_stored();
        g_auto(Run) run = run_shell(scratch_folder(scratch), 2,
                                    "%s && " DIAGNOSE "tuesday.csv --store s.db", damages[i]);
        assert_contains(run.out, "db_disk_busy_percent");
        assert_contains(run.err, "this result was not stored");
    }
}

TEST(a_correction_leads_the_report_and_the_list) {
    g_autoptr(Scratch) scratch = monday_stored();
    assert_prints(scratch, "culprit annotate $(cat id) --component cache/memory --component web",
                  "in cache, memory and web\n");
    assert_prints(scratch, "culprit incidents $(cat id) | sed -n 3p",
                  "Corrected to   cache, memory and web");
    assert_prints(scratch, "culprit incidents --search 'web cache'", "cache, memory and web");
    assert_prints(scratch, "culprit annotate $(cat id) --component cache", "in cache, memory\n");
}

TEST(a_problem_is_renamed_with_all_its_incidents_and_seen_only_before) {
    g_autoptr(Scratch) scratch = monday_stored();
    assert_prints(scratch,
                  "culprit annotate $(" DIAGNOSE "tuesday.csv" FIRST(
                      "[\"id\"]") ") --label bakup && "
                                  "culprit annotate $(cat id) --label bakup && "
                                  "culprit problem bakup --rename backup --note moved",
                  "backup has 2 incidents of bakup: \"moved\"");
    assert_prints(scratch, "culprit incidents --search 'db, disk'", "backup   db         2");
    assert_prints(scratch, "culprit incidents $(cat id) | grep -c 'Seen before' || true", "0\n");
    assert_prints(scratch, "culprit incidents $(cat id)", "Its fix        \"moved\"");
    assert_prints(scratch, "sed s/2026-03-02/2026-03-01/ monday.csv | " DIAGNOSE "-", "Seen since");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_annotated_problem_is_recognised_on_another_instance),
        cmocka_unit_test(an_incident_is_shown_as_it_was_after_its_input_is_gone),
        cmocka_unit_test(an_slo_that_is_spaced_otherwise_finds_the_same_incident),
        cmocka_unit_test(diagnosing_again_gives_the_same_answer_as_without_a_store),
        cmocka_unit_test(a_name_that_is_not_utf8_still_names_one_instance),
        cmocka_unit_test(incidents_found_together_find_each_other),
        cmocka_unit_test(an_export_imports_to_the_same_store),
        cmocka_unit_test(nothing_is_written_unless_a_store_is_named_and_there_is_a_diagnosis),
        cmocka_unit_test(a_full_disk_does_not_hold_back_the_diagnosis),
        cmocka_unit_test(mistakes_are_explained),
        cmocka_unit_test(a_run_that_sees_only_part_of_an_incident_takes_nothing_from_the_store),
        cmocka_unit_test(an_incident_seen_in_two_overlapping_pieces_keeps_its_whole_length),
        cmocka_unit_test(a_chosen_window_leaves_a_stored_incident_as_it_is),
        cmocka_unit_test(the_epochs_of_an_incident_show_one_known_problem_giving_way_to_another),
        cmocka_unit_test(a_part_may_be_written_with_its_component),
        cmocka_unit_test(a_damaged_store_does_not_keep_diagnose_from_answering),
        cmocka_unit_test(a_correction_leads_the_report_and_the_list),
        cmocka_unit_test(a_problem_is_renamed_with_all_its_incidents_and_seen_only_before),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
