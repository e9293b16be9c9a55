#include "base/error.h"
#include "base/id.h"
#include "cli/commands.h"
#include "cli/invocation.h"
#include "ingest/files/log_file.h"
#include "ingest/files/span_file.h"
#include "report/template_report.h"

/* A trend needs few. */
enum { TREND_CELLS = 1 << 17 };

/* Takes the stream. Of a collector's file, only the log records count. */
static bool add_log(GPtrArray *streams, InputStream *taken, Notices *notices, GError **error) {
    enum { HEAD_BYTES = 64 * 1024 };
    g_autoptr(InputStream) stream = taken;
    InputBlock head;
    if (!input_stream_peek(stream, HEAD_BYTES, &head, error)) {
        return false;
    }
    if (span_file_recognise(head) != SPANS_OTLP) {
        g_ptr_array_add(streams, g_steal_pointer(&stream));
        return true;
    }
    g_autoptr(SpanSpool) spans = NULL;
    g_autoptr(Collection) metrics = collection_new();
    guint before = streams->len;
    SpanFileTargets targets = {.spans = &spans, .collection = metrics, .logs = streams};
    return span_file_read(stream, SPANS_OTLP, targets, notices, error) &&
           (streams->len > before ||
            error_set(error, ERROR_INPUT, "%s has no log records; give it to diagnose or inspect",
                      input_stream_name(stream)));
}

static GPtrArray *open_inputs(const Invocation *invocation, GError **error) {
    g_autoptr(GPtrArray) streams =
        g_ptr_array_new_with_free_func((GDestroyNotify)input_stream_free);
    for (const char *const *path = config_list(invocation->config->inputs); path && *path; path++) {
        InputStream *stream = input_stream_open(*path, error);
        if (!stream) {
            return NULL;
        }
        input_stream_report_to(stream, invocation->notices);
        if (!add_log(streams, stream, invocation->notices, error)) {
            return NULL;
        }
    }
    if (streams->len == 0) {
        error_set(error, ERROR_INPUT, "no input: name a log file, or - for standard input");
        return NULL;
    }
    return g_steal_pointer(&streams);
}

static void print_report(Invocation *invocation, const LogDigest *digest) {
    if (digest->assignments) {
        for (guint i = 0; i < digest->assignments->len; i++) {
            invocation_print(invocation,
                             id_text(template_final(digest->assignments->pdata[i])->id).digits);
            invocation_print(invocation, "\n");
        }
    } else if (invocation->json) {
        g_autofree char *json = templates_json(digest, invocation->notices);
        invocation_print(invocation, json);
    } else {
        g_auto(Page) page = invocation_page(invocation);
        templates_write_text(&page, digest);
        invocation_print(invocation, page.text->str);
    }
}

bool logs_command(char **argv, GError **error) {
    gboolean assign = false;
    gboolean single_lines = false;
    const GOptionEntry flags[] = {
        {"assign", 0, 0, G_OPTION_ARG_NONE, &assign,
         "Print only each record's template id, in the order of the input", NULL},
        {"no-multiline", 0, 0, G_OPTION_ARG_NONE, &single_lines, "Take every line for a record",
         NULL},
        {0}};
    const Usage usage = {
        .arguments = "FILE...",
        .summary = "Lists the kinds of message in some logs, the commonest first: each one's\n"
                   "template, count, trend, first and last time, and a real line.",
        .examples = "  culprit logs /var/log/syslog*\n"
                    "  kubectl logs deploy/web --timestamps | culprit logs - --json",
        .shared = FLAGS_INPUTS | FLAGS_TIMEZONE | FLAGS_JSON,
        .own = flags,
    };
    g_autoptr(Invocation) invocation = invocation_new(&usage, argv, error);
    if (invocation && assign && invocation->json) {
        return error_set(error, ERROR_INPUT, "--assign prints one id a line; leave out --json");
    }
    g_autoptr(GPtrArray) streams = invocation ? open_inputs(invocation, error) : NULL;
    if (!streams) {
        return false;
    }
    LogOptions logs = config_log_options(invocation->config);
    logs.single_lines = single_lines;
    ReadOptions read = config_read_options(invocation->config);
    LogFileOptions options = {.digest = {&logs, TREND_CELLS, assign}, .read = &read};
    g_autoptr(LogDigest) digest = log_files_read(streams, &options, invocation->notices, error);
    if (digest) {
        print_report(invocation, digest);
    }
    return digest != NULL;
}
