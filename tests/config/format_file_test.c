#include "config/format_file.h"

#include "engine/series/table_format.h"
#include "support/check.h"

TEST(a_format_is_called_after_its_file) {
    g_autoptr(Formats) formats = formats_new();
    const char *text = "kind: table\n";
    assert_true(formats_parse(formats, "a/my.tool.yaml", text, strlen(text), NULL));
    assert_string_equal(((TableFormat *)formats->tables->pdata[0])->name, "my.tool");
}

TEST(mistakes_are_named) {
    static const char *const cases[][2] = {
        {"", "add \"kind: "},
        {"kind: tabel\n", "a.yaml:1: kind: "},
        {"kind: table\nsampel: x\n", "a.yaml:2: unknown key \"sampel\""},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Formats) formats = formats_new();
        g_autoptr(GError) error = NULL;
        assert_false(formats_parse(formats, "a.yaml", cases[i][0], strlen(cases[i][0]), &error));
        assert_error_says(error, cases[i][1]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_format_is_called_after_its_file),
        cmocka_unit_test(mistakes_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
