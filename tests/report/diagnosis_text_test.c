#include "report/diagnosis_text.h"

#include "base/text.h"
#include "support/check.h"

enum { SCREEN_COLUMNS = 80, SCREEN_LINES = 24 };

static Diagnosis *diagnosis_with(Verdict verdict, double first, double second) {
    Diagnosis *diagnosis = diagnosis_new();
    diagnosis->instance = g_strdup("default");
    diagnosis->time = (TimeRange){HOUR_MS, 2 * HOUR_MS};
    diagnosis->baseline =
        (BaselineSummary){.span = {0, HOUR_MS}, .epoch_count = 60, .chosen = true};
    diagnosis->verdict = verdict;
    Suspect suspects[] = {{.component = g_strdup("db"), .probability = first, .part = "disk"},
                          {.component = g_strdup("cache"), .probability = second}};
    g_array_append_vals(diagnosis->suspects, suspects, G_N_ELEMENTS(suspects));
    return diagnosis;
}

static char *text_of(const Diagnosis *diagnosis) {
    g_auto(Page) page = page_make((PageStyle){.width = SCREEN_COLUMNS});
    diagnosis_write_text(&page, diagnosis);
    return g_strdup(page.text->str);
}

TEST(every_verdict_leads_with_its_answer) {
    static const struct {
        Verdict verdict;
        double first;
        double second;
        const char *answer;
    } cases[] = {
        {VERDICT_FAULT, 0.94, 0.03,
         "Likely cause   db, disk  94%\n                 next: cache 3%\n"},
        {VERDICT_FAULT, 0.99, 0.9, "Likely cause   db, disk  99%\n  And also       cache  90%\n"},
        {VERDICT_FAULT, 0.4, 0, "Best guess     db, disk  40%\n  Load"},
        {VERDICT_WORKLOAD, 0, 0, "Likely cause   the load rose  97%\n  Load           3.2 times"},
        {VERDICT_UNEXPLAINED, 0.1, 0, "Unexplained    Something plainly moved"},
        {VERDICT_NONE, 0.1, 0, "All clear      Nothing stands out"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Diagnosis) diagnosis =
            diagnosis_with(cases[i].verdict, cases[i].first, cases[i].second);
        diagnosis->load = LOAD_HIGHER;
        diagnosis->load_ratio = 3.21;
        diagnosis->workload_probability = 0.97;
        g_autofree char *text = text_of(diagnosis);
        g_autofree char *start = g_strconcat("UTC (1 h)\n\n  ", cases[i].answer, NULL);
        assert_contains(text, start);
        assert_contains(text, "as shipped");
    }
}

TEST(a_window_in_which_series_moved_is_not_called_clear) {
    g_autoptr(Diagnosis) diagnosis = diagnosis_with(VERDICT_NONE, 0.1, 0);
    Symptom symptom = {.series = g_strdup("queue"), .component = g_strdup("db"), .unit = UNIT_NONE};
    g_array_append_val(diagnosis->symptoms, symptom);
    g_autofree char *text = text_of(diagnosis);
    assert_contains(text, "No cause found Some series moved");
    assert_contains(text, "Moved most     queue");
}

TEST(the_lack_of_a_baseline_is_given_as_the_reason) {
    g_autoptr(Diagnosis) diagnosis = diagnosis_with(VERDICT_UNEXPLAINED, 0.1, 0);
    diagnosis->baseline = (BaselineSummary){0};
    g_autofree char *text = text_of(diagnosis);
    assert_contains(text, "Unexplained    There is no healthy data to compare with.\n  Load");
    assert_contains(text, "Baseline       none\n");
}

TEST(much_evidence_still_fits_a_screen) {
    g_autoptr(Diagnosis) diagnosis = diagnosis_with(VERDICT_FAULT, 0.9, 0.1);
    for (int i = 0; i < 30; i++) {
        Symptom symptom = {
            .series = i == 0 ? g_strdup("cpu{service=\"db\",mode=\"user\"}") : g_strnfill(300, 's'),
            .component = g_strdup("db"),
            .unit = UNIT_NONE,
            .message = i == 1 ? g_strdup("flush\a <*>") : NULL,
            .example = i == 1 ? g_strnfill(5000, 'x') : NULL,
        };
        g_array_append_val(diagnosis->symptoms, symptom);
    }
    g_autofree char *text = text_of(diagnosis);
    assert_contains(text, "db cpu mode=user");
    assert_contains(text, "db log \"flush\\x07 <*>\"");
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    assert_in_range(g_strv_length(lines), 1, SCREEN_LINES);
    for (char **line = lines; *line; line++) {
        assert_in_range(text_width(*line), 0, SCREEN_COLUMNS);
    }
}

TEST(many_incidents_get_a_line_each_and_one_its_details) {
    g_autoptr(GPtrArray) diagnoses = g_ptr_array_new_with_free_func((GDestroyNotify)diagnosis_free);
    for (int i = 0; i < 50; i++) {
        g_ptr_array_add(diagnoses,
                        diagnosis_with(i < 49 ? VERDICT_UNEXPLAINED : VERDICT_FAULT, 0.9, 0));
    }
    g_auto(Page) page = page_make((PageStyle){.width = SCREEN_COLUMNS});
    diagnoses_write_text(&page, diagnoses);
    assert_contains(page.text->str, "50 incidents, of which these are the last");
    assert_contains(page.text->str, "1 h  unexplained\n");
    assert_contains(page.text->str, "Likely cause   db, disk");
    assert_null(strstr(page.text->str, "Unexplained"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_verdict_leads_with_its_answer),
        cmocka_unit_test(a_window_in_which_series_moved_is_not_called_clear),
        cmocka_unit_test(the_lack_of_a_baseline_is_given_as_the_reason),
        cmocka_unit_test(much_evidence_still_fits_a_screen),
        cmocka_unit_test(many_incidents_get_a_line_each_and_one_its_details),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
