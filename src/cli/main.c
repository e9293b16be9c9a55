#include <stdio.h>

#include "base/error.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/terminal.h"

static const struct {
    const char *name;
    Command *run;
    const char *summary;
} COMMANDS[] = {
    {"diagnose", diagnose_command, "find incidents, what changed in each, and where it started"},
    {"init", init_command, "look at a Prometheus, and write a commented culprit.yaml"},
    {"inspect", inspect_command, "show how each series was read"},
    {"logs", logs_command, "list the kinds of message in some logs"},
    {"why", why_command, "show what speaks for and against a component as an incident's cause"},
    {"annotate", annotate_command, "record what an incident was, and what fixed it"},
    {"incidents", incidents_command, "list stored incidents and recurring problems, or show one"},
    {"problem", problem_command, "rename, merge or split a recurring problem, or change its fix"},
    {"drill", drill_command, "inject the configured faults, and learn from them"},
    {"beliefs", beliefs_command, "show the belief network, ask it what if, or export it"},
    {"train", train_command, "teach the belief network from windows whose cause is known"},
    {"serve", serve_command, "watch the SLOs, and serve diagnoses to a browser and to programs"},
    {"mcp", mcp_command, "offer diagnoses and their evidence to an AI agent"},
    {"export", export_command, "write a store as JSON"},
    {"import", import_command, "add an export to a store"},
    {"replay", replay_command, "learn from history, and measure how well it predicts the SLO"},
    {"mrc", mrc_command, "give a cache's miss ratio at every size, from a sequence of keys"},
    {"correlations", correlations_command, "rank series by the correlations that broke"},
};

static void print_usage(FILE *stream) {
    fputs("Usage: culprit COMMAND [OPTION...]\n\n"
          "Finds what broke a service's SLO, from the metrics and logs that you already have.\n\n"
          "Commands:\n",
          stream);
    for (size_t i = 0; i < G_N_ELEMENTS(COMMANDS); i++) {
        fprintf(stream, "  %-13s %s\n", COMMANDS[i].name, COMMANDS[i].summary);
    }
    fputs("\nExample:\n  culprit diagnose metrics.csv --slo 'latency < 500ms'\n\n"
          "`culprit COMMAND --help` lists a command's options; `culprit --version` prints the "
          "version.\n",
          stream);
}

static bool run_command(char **argv, GError **error) {
    NearestWord nearest = {.typed = argv[0]};
    for (size_t i = 0; i < G_N_ELEMENTS(COMMANDS); i++) {
        if (g_str_equal(argv[0], COMMANDS[i].name)) {
            return COMMANDS[i].run(argv, error);
        }
        nearest_word_offer(&nearest, COMMANDS[i].name);
    }
    if (nearest_word_is_close(&nearest)) {
        return error_set(error, ERROR_INPUT, "\"%s\" is not a command; did you mean \"%s\"?",
                         argv[0], nearest.word);
    }
    return error_set(error, ERROR_INPUT, "\"%s\" is not a command; `culprit --help` lists them",
                     argv[0]);
}

static bool run(char **argv, GError **error) {
    if (g_str_equal(argv[0], "--version")) {
        puts("culprit " CULPRIT_VERSION);
        return true;
    }
    if (!g_strv_contains((const char *const[]){"help", "--help", "-h", NULL}, argv[0])) {
        return run_command(argv, error);
    }
    if (argv[1]) {
        return run_command((char *[]){argv[1], "--help", NULL}, error);
    }
    print_usage(stdout);
    return true;
}

int main(int argc, char **argv) {
    if (argc < 2) {
        print_usage(stderr);
        return EXIT_USAGE;
    }
    g_autoptr(GError) error = NULL;
    return terminal_conclude(run(argv + 1, &error) ? NULL : error);
}
