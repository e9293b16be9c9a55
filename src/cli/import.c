#include "base/error.h"
#include "cli/commands.h"
#include "cli/store_access.h"
#include "report/figures.h"
#include "store/export_import.h"

static const Usage USAGE = {
    .arguments = "FILE",
    .summary =
        "Adds what `culprit export` wrote to a store, which is created if need be. Nothing that\n"
        "the store has is overwritten. FILE may be compressed, or - for standard input.",
    .examples = "  culprit import backup.json.gz --store culprit.db\n"
                "  culprit export --store eu.db | culprit import - --store us.db",
    .shared = FLAGS_STORE,
};

bool import_command(char **argv, GError **error) {
    g_autoptr(Invocation) invocation = invocation_new(&USAGE, argv, error);
    if (!invocation) {
        return false;
    }
    if (g_strv_length(invocation->arguments) != 1) {
        return error_set(error, ERROR_INPUT, "import takes one file, or - for standard input");
    }
    g_autoptr(InputStream) input = input_stream_open(invocation->arguments[0], error);
    g_autoptr(Store) store = input ? invocation_store(invocation, STORE_CREATE, error) : NULL;
    if (!store) {
        return false;
    }
    input_stream_report_to(input, invocation->notices);
    ImportSummary summary;
    if (!store_import(store, input, &summary, invocation->notices, error)) {
        return false;
    }
    g_autofree char *incidents = count_format(summary.added + summary.present, "incident");
    g_autofree char *models = count_format(summary.models, "model");
    g_autofree char *examples = count_format(summary.examples, "labelled window");
    g_autofree char *report =
        g_strdup_printf("Read %s (%zu new) and %s%s%s.\n", incidents, summary.added, models,
                        summary.examples > 0 ? ", and " : "", summary.examples > 0 ? examples : "");
    invocation_print(invocation, report);
    return true;
}
