#include "base/error.h"
#include "cli/commands.h"
#include "cli/store_access.h"
#include "store/export_import.h"

static const Usage USAGE = {
    .arguments = "",
    .summary =
        "Writes all that a store holds to standard output, as JSON that `culprit import` reads.",
    .examples = "  culprit export --store culprit.db | gzip > backup.json.gz",
    .shared = FLAGS_STORE,
};

static void print(const char *text, void *invocation) {
    invocation_print(invocation, text);
}

bool export_command(char **argv, GError **error) {
    g_autoptr(Invocation) invocation = invocation_new(&USAGE, argv, error);
    if (!invocation) {
        return false;
    }
    if (invocation->arguments[0]) {
        return error_set(error, ERROR_INPUT,
                         "export takes no argument: culprit export --store FILE > backup.json");
    }
    g_autoptr(Store) store = invocation_store(invocation, STORE_EXISTING, error);
    return store && store_export(store, print, invocation, error);
}
