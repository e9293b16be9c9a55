#include "engine/logs/cosine_merge.h"

#include "support/logs.h"

#define FIRST "java.net.connectexception: db server connection refused; error host001"
#define SECOND "java.net.connectexception: db server connection refused; error code"

static const LogOptions COSINE = {.miner = MINER_COSINE};

/* Six words of seven: 0.857. */
TEST(the_papers_example) {
    assert_grouping(&COSINE, FIRST "\n" SECOND "\n", "aa");
}

TEST(five_words_of_six_are_too_few) {
    assert_grouping(&COSINE, "a b c d e f\na b c d e g\n", "ab");
}

TEST(timestamps_and_numbers_are_stripped_first) {
    assert_grouping(&COSINE, "2026-03-02 09:00:00 took 12 ms\n2026-03-02 09:10:01 took 3.5 7 ms\n",
                    "aa");
}

TEST(messages_are_compared_with_the_first_of_a_cluster) {
    assert_grouping(&COSINE, "a b c d e f g\na b c d e f x\na b c d e y x\n", "aab");
}

TEST(keywords_keep_similar_messages_apart) {
    const char *log = "the database system is down since last night\n"
                      "the webserver system is down since last night\n";
    assert_grouping(&COSINE, log, "aa");
    LogOptions options = {MINER_COSINE, .keywords = (const char *const[]){"Database", NULL}};
    assert_grouping(&options, log, "ab");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_papers_example),
        cmocka_unit_test(five_words_of_six_are_too_few),
        cmocka_unit_test(timestamps_and_numbers_are_stripped_first),
        cmocka_unit_test(messages_are_compared_with_the_first_of_a_cluster),
        cmocka_unit_test(keywords_keep_similar_messages_apart),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
