#include "support/pushing.h"

#include "support/check.h"
#include "support/write_builder.h"

const char *const WRITE_HEADERS[] = {"Content-Type: application/x-protobuf",
                                     "Content-Encoding: snappy",
                                     "X-Prometheus-Remote-Write-Version: 0.1.0", NULL};

void story_push(const Daemon *daemon, const char *path, char plot, int first, int end) {
    g_autoptr(GRegex) name = g_regex_new("^([a-z]+)\\w+", G_REGEX_MULTILINE, 0, NULL);
    for (int epoch = first; epoch < end; epoch++) {
        g_autoptr(GString) text = g_string_new(NULL);
        g_autoptr(GString) request = g_string_new(NULL);
        story_expose(text, plot, epoch);
        g_autofree char *labelled =
            g_regex_replace(name, text->str, -1, 0, "\\0{part=\"\\1\"}", 0, NULL);
        write_exposition(request, labelled, "", STORY_TIME(epoch));
        write_compress(request, text);
        g_auto(Answer) answer = daemon_push(daemon, path, text, WRITE_HEADERS);
        assert_string_equal(answer.text, "");
        assert_int_equal(answer.status, 204);
    }
}
