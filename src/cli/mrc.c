#include "base/error.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/invocation.h"
#include "ingest/files/key_list_file.h"
#include "report/miss_ratios.h"

/* The curve is exact up to this many distinct keys. */
enum { MOST_KEYS = 4000000 };

static bool sizes_parse(const char *text, GArray *sizes, GError **error) {
    g_auto(GStrv) words = g_strsplit(text, ",", -1);
    for (char **word = words; *word; word++) {
        guint64 size = 0;
        if (!g_ascii_string_to_unsigned(g_strstrip(*word), 10, 1, G_MAXSSIZE, &size, NULL)) {
            g_autofree char *shown = text_excerpt(*word, -1);
            return error_set(error, ERROR_INPUT,
                             "--sizes: \"%s\" is not a number of entries; write 100,1000,10000",
                             shown);
        }
        g_array_append_vals(sizes, &(size_t){size}, 1);
    }
    return true;
}

/* Doubling, up to a cache that holds every key. */
static void sizes_choose(uint64_t keys, GArray *sizes) {
    for (size_t size = 1; size < keys; size *= 2) {
        g_array_append_val(sizes, size);
    }
    g_array_append_vals(sizes, &(size_t){keys}, 1);
}

static bool curve_read(const Invocation *invocation, MissRatioCurve *curve, GError **error) {
    if (g_strv_length(invocation->arguments) != 1) {
        return error_set(error, ERROR_INPUT, "name one file of keys, or - for standard input");
    }
    g_autoptr(InputStream) stream = input_stream_open(invocation->arguments[0], error);
    if (!stream) {
        return false;
    }
    input_stream_report_to(stream, invocation->notices);
    return key_list_file_read(stream, curve, error);
}

bool mrc_command(char **argv, GError **error) {
    g_autofree char *sizes_text = NULL;
    const GOptionEntry flags[] = {{"sizes", 0, 0, G_OPTION_ARG_FILENAME, &sizes_text,
                                   "Cache sizes, in entries; the default is powers of two",
                                   "N,N..."},
                                  {0}};
    const Usage usage = {
        .arguments = "FILE",
        .summary =
            "Gives the share of accesses that an LRU cache of each size would miss. FILE has\n"
            "one key per line, hits included.",
        .examples = "  culprit mrc pages.txt.gz --sizes 1000,10000,100000\n"
                    "  cut -d' ' -f7 access.log | culprit mrc - --json",
        .shared = FLAGS_JSON,
        .own = flags};
    g_autoptr(Invocation) invocation = invocation_new(&usage, argv, error);
    g_autoptr(GArray) sizes = g_array_new(false, false, sizeof(size_t));
    g_autoptr(MissRatioCurve) curve = miss_ratio_curve_new(MOST_KEYS);
    if (!invocation || (sizes_text && !sizes_parse(sizes_text, sizes, error)) ||
        !curve_read(invocation, curve, error)) {
        return false;
    }
    if (sizes->len == 0) {
        sizes_choose(miss_ratio_curve_trace(curve).keys, sizes);
    }
    if (invocation->json) {
        g_autofree char *json = miss_ratios_json(curve, sizes);
        invocation_print(invocation, json);
    } else {
        g_auto(Page) page = invocation_page(invocation);
        miss_ratios_write_text(&page, curve, sizes);
        invocation_print(invocation, page.text->str);
    }
    return true;
}
