#include "cli/invocation.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/error.h"
#include "base/text.h"
#include "config/config_file.h"
#include "ingest/bundle/bundle.h"
#include "ingest/files/configured_files.h"

#define DEFAULT_CONFIG "culprit.yaml"

/* Flags that config_set takes, in the order that help lists them. Times depend on the zone and
 * the date order, so they are set in a second pass. */
static const struct {
    const char *name;
    SharedFlags group;
    bool is_time;
    const char *value;
    const char *help;
} SETTINGS[] = {
    {"slo", FLAGS_SLO, false, "EXPR",
     "What holds when all is well, or a series to watch; may be repeated"},
    {"alert", FLAGS_ALERT, false, "NAME", "Take the SLO and the time from this alerting rule"},
    {"prometheus", FLAGS_SERVERS, false, "URL",
     "Fetch metrics from this server; an SLO is then PromQL"},
    {"match", FLAGS_SERVERS, false, "LABELS", "Only series with these labels: 'cluster=\"eu\"'"},
    {"loki", FLAGS_SERVERS, false, "URL", "Fetch logs from this server"},
    {"streams", FLAGS_SERVERS, false, "LOGQL", "Only these logs: '{namespace=\"shop\"}'"},
    {"jaeger", FLAGS_TRACES, false, "URL", "Fetch traces from this server"},
    {"trace-url", FLAGS_TRACES, false, "URL", "Link traces by this pattern, with {trace_id} in it"},
    {"service", FLAGS_SERVERS, false, "NAME",
     "Only this service, or these labels, and what it depends on"},
    {"deadline", FLAGS_SERVERS, false, "LENGTH",
     "Stop fetching in time to answer by then, such as 20s"},
    {"incident", FLAGS_INCIDENT, true, "A..B",
     "Diagnose this window, whether or not an SLO broke in it"},
    {"baseline", FLAGS_BASELINE, true, "A..B",
     "Compare with this window (default: healthy epochs)"},
    {"topology", FLAGS_METRICS, false, "FILE",
     "Who calls whom: a CSV with the header caller,callee"},
    {"since", FLAGS_INPUTS, true, "TIME", "Leave out older data: 6h, or a time"},
    {"timezone", FLAGS_TIMEZONE, false, "ZONE",
     "For times that name none, and for the report (default: UTC)"},
    {"date-order", FLAGS_INPUTS, false, "dmy|mdy", "How to read a date such as 01/02/2026"},
    {"decimal", FLAGS_METRICS, false, "point|comma", "How to read a number such as 1,234"},
    {"step", FLAGS_METRICS, false, "LENGTH",
     "The length of an epoch, such as 30s (default: the inputs')"},
    {"memory-limit", FLAGS_METRICS, false, "SIZE",
     "Refuse series that need more memory than this (default: 8GiB)"},
    {"store", FLAGS_STORE, false, "FILE", "Where incidents are kept (default: $CULPRIT_STORE)"},
    {"instance", FLAGS_INSTANCE, false, "NAME",
     "Which copy of the service this is, such as a region"},
};

enum { SETTING_COUNT = G_N_ELEMENTS(SETTINGS) };

typedef struct {
    char **settings[SETTING_COUNT]; /* every value given for each, or NULL */
    char *config_file;
    gboolean help;
} Flags;

static void flags_clear(Flags *flags) {
    for (size_t i = 0; i < SETTING_COUNT; i++) {
        g_strfreev(flags->settings[i]);
    }
    g_free(flags->config_file);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Flags, flags_clear)

static void add_entry(GArray *entries, GOptionEntry entry) {
    g_array_append_val(entries, entry);
}

static GArray *entries_new(const Usage *usage, Flags *flags, Invocation *invocation) {
    GArray *entries = g_array_new(true, true, sizeof(GOptionEntry));
    for (const GOptionEntry *own = usage->own; own && own->long_name; own++) {
        add_entry(entries, *own);
    }
    for (size_t i = 0; i < SETTING_COUNT; i++) {
        if (usage->shared & SETTINGS[i].group) {
            add_entry(entries,
                      (GOptionEntry){SETTINGS[i].name, 0, 0, G_OPTION_ARG_FILENAME_ARRAY,
                                     &flags->settings[i], SETTINGS[i].help, SETTINGS[i].value});
        }
    }
    add_entry(entries,
              (GOptionEntry){"config", 0, 0, G_OPTION_ARG_FILENAME, &flags->config_file,
                             "Settings (default: ./" DEFAULT_CONFIG ", if it exists)", "FILE"});
    if (usage->shared & FLAGS_JSON) {
        add_entry(entries, (GOptionEntry){"json", 0, 0, G_OPTION_ARG_NONE, &invocation->json,
                                          "Write JSON in place of text", NULL});
    }
    if (usage->shared & FLAGS_SHARING) {
        add_entry(entries, (GOptionEntry){"html", 0, 0, G_OPTION_ARG_FILENAME, &invocation->html,
                                          "Also write a report as one page with charts", "FILE"});
        add_entry(entries,
                  (GOptionEntry){"markdown", 0, 0, G_OPTION_ARG_FILENAME, &invocation->markdown,
                                 "Also write one for a ticket; - is standard output", "FILE"});
    }
    add_entry(entries, (GOptionEntry){"help", 'h', 0, G_OPTION_ARG_NONE, &flags->help,
                                      "Show this help", NULL});
    add_entry(entries, (GOptionEntry){G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY,
                                      &invocation->arguments, NULL, NULL});
    return entries;
}

G_NORETURN static void exit_with_help(const char *command, const Usage *usage,
                                      const GOptionEntry *entries) {
    printf("Usage: culprit %s [OPTION...] %s\n\n%s\n\nOptions:\n", command, usage->arguments,
           usage->summary);
    for (const GOptionEntry *entry = entries; *entry->long_name; entry++) {
        g_autofree char *flag = g_strjoin(" ", entry->long_name, entry->arg_description, NULL);
        printf("  --%-20s %s\n", flag, entry->description);
    }
    printf("\nExamples:\n%s\n", usage->examples);
    exit(terminal_conclude(NULL));
}

static bool refuse_flags(const char *command, const GError *problem, const GOptionEntry *entries,
                         GError **error) {
    const char *dashes = strstr(problem->message, "--");
    if (problem->code == G_OPTION_ERROR_UNKNOWN_OPTION && dashes) {
        g_autofree char *typed = g_strndup(dashes + 2, strcspn(dashes + 2, "="));
        NearestWord nearest = {.typed = typed};
        for (const GOptionEntry *entry = entries; *entry->long_name; entry++) {
            nearest_word_offer(&nearest, entry->long_name);
        }
        if (nearest_word_is_close(&nearest)) {
            return error_set(error, ERROR_INPUT, "%s; did you mean --%s?", problem->message,
                             nearest.word);
        }
    }
    return error_set(error, ERROR_INPUT, "%s; see `culprit %s --help`", problem->message, command);
}

static bool parse_flags(const Usage *usage, char **argv, Flags *flags, Invocation *invocation,
                        GError **error) {
    g_autoptr(GArray) array = entries_new(usage, flags, invocation);
    const GOptionEntry *entries = &g_array_index(array, GOptionEntry, 0);
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_set_help_enabled(context, false);
    g_option_context_add_main_entries(context, entries, NULL);
    g_auto(GStrv) words = g_strdupv(argv);
    g_autoptr(GError) problem = NULL;
    if (!g_option_context_parse_strv(context, &words, &problem)) {
        return refuse_flags(argv[0], problem, entries, error);
    }
    if (flags->help) {
        exit_with_help(argv[0], usage, entries);
    }
    if (!invocation->arguments) {
        invocation->arguments = g_new0(char *, 1);
    }
    return true;
}

static bool apply_settings(const Flags *flags, bool times, Config *config, GError **error) {
    for (size_t i = 0; i < SETTING_COUNT; i++) {
        char **values = SETTINGS[i].is_time == times ? flags->settings[i] : NULL;
        if (values && SETTINGS[i].group == FLAGS_SLO) {
            g_ptr_array_set_size(config->objectives, 0);
        } else if (values && values[1]) {
            return error_set(error, ERROR_INPUT, "--%s is given twice; keep one", SETTINGS[i].name);
        }
        for (; values && *values; values++) {
            if (!config_set(config, SETTINGS[i].name, *values, error)) {
                g_prefix_error(error, "--%s: ", SETTINGS[i].name);
                return false;
            }
        }
    }
    return true;
}

/* A flag outranks the environment, which outranks the file. */
static bool configure(const Usage *usage, const Flags *flags, Invocation *invocation,
                      GError **error) {
    Config *config = invocation->config;
    const char *file = flags->config_file;
    char **inputs = invocation->arguments;
    if ((usage->shared & FLAGS_BUNDLE) && *inputs && bundle_recognise(*inputs)) {
        if (!(invocation->bundle = bundle_read(*inputs++, config, error))) {
            return false;
        }
    } else if (!file && g_file_test(DEFAULT_CONFIG, G_FILE_TEST_EXISTS)) {
        file = DEFAULT_CONFIG;
    }
    if (file && !config_read_file(config, file, error)) {
        return false;
    }
    const char *store = g_getenv("CULPRIT_STORE");
    if (store && *store && !config_set(config, "store", store, error)) {
        return false;
    }
    if ((usage->shared & FLAGS_INPUTS) && invocation->arguments[0]) {
        g_ptr_array_set_size(config->inputs, 0);
        for (; *inputs; inputs++) {
            g_ptr_array_add(config->inputs, g_strdup(*inputs));
        }
    }
    if (!apply_settings(flags, false, config, error)) {
        return false;
    }
    remote_config_read_environment(&config->remote);
    return apply_settings(flags, true, config, error) &&
           (!(usage->shared & FLAGS_METRICS) || configured_read_topology(config, error));
}

Invocation *invocation_new(const Usage *usage, char **argv, GError **error) {
    g_autoptr(Invocation) invocation = g_new0(Invocation, 1);
    invocation->config = config_new(g_get_real_time() / G_TIME_SPAN_MILLISECOND);
    invocation->notices = notices_new(progress_line_show, &invocation->progress);
    g_auto(Flags) flags = {0};
    return parse_flags(usage, argv, &flags, invocation, error) &&
                   configure(usage, &flags, invocation, error)
               ? g_steal_pointer(&invocation)
               : NULL;
}

void invocation_free(Invocation *invocation) {
    progress_line_erase(&invocation->progress);
    fflush(stdout); /* so that in one file, too, the warnings follow the report */
    for (size_t i = 0; i < notices_warning_count(invocation->notices); i++) {
        terminal_tell("warning", notices_warning(invocation->notices, i));
    }
    notices_free(invocation->notices);
    fetch_result_free(invocation->bundle);
    config_free(invocation->config);
    g_strfreev(invocation->arguments);
    g_free(invocation->html);
    g_free(invocation->markdown);
    g_free(invocation);
}

Page invocation_page(const Invocation *invocation) {
    PageStyle style = terminal_style();
    style.zone = invocation->config->time.zone;
    return page_make(style);
}

void invocation_print(Invocation *invocation, const char *text) {
    progress_line_erase(&invocation->progress);
    fputs(text, stdout);
}
