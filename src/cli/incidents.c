#include "store/incidents.h"

#include "base/error.h"
#include "cli/commands.h"
#include "cli/report_files.h"
#include "cli/store_access.h"
#include "report/diagnosis_json.h"
#include "report/diagnosis_text.h"
#include "report/problem_list_report.h"

static bool show(Invocation *invocation, Store *store, const PastIncidents *past, GError **error) {
    uint64_t id = 0;
    g_autoptr(Diagnosis) diagnosis = store_resolve(store, invocation->arguments[0], &id, error)
                                         ? store_recall_incident(store, id, past, error)
                                         : NULL;
    if (!diagnosis) {
        return false;
    }
    g_autoptr(GPtrArray) diagnoses = g_ptr_array_new();
    g_ptr_array_add(diagnoses, diagnosis);
    if (invocation->json) {
        g_autofree char *json = diagnoses_json_in_full(diagnoses, invocation->notices);
        invocation_print(invocation, json);
    } else if (!sharing_takes_output(invocation)) {
        g_auto(Page) page = invocation_page(invocation);
        diagnosis_write_text(&page, diagnosis);
        invocation_print(invocation, page.text->str);
    }
    return sharing_write(invocation, diagnoses, error);
}

static void list(Invocation *invocation, const PastIncidents *past, const IncidentFilter *filter,
                 bool all) {
    g_auto(ProblemList) problem_list = past_incidents_list_problems(past, filter);
    if (invocation->json) {
        g_autofree char *json = problem_list_json(&problem_list, invocation->notices);
        invocation_print(invocation, json);
    } else {
        g_auto(Page) page = invocation_page(invocation);
        problem_list_write_text(&page, &problem_list, all);
        invocation_print(invocation, page.text->str);
    }
}

bool incidents_command(char **argv, GError **error) {
    g_autofree char *search = NULL;
    g_autofree char *instance = NULL;
    g_autofree char *since = NULL;
    gboolean all = false;
    const GOptionEntry own[] = {
        {"search", 0, 0, G_OPTION_ARG_FILENAME, &search,
         "Only those with these words in a cause, annotation, SLO, id or date", "TEXT"},
        {"instance", 0, 0, G_OPTION_ARG_FILENAME, &instance, "Only this instance's", "NAME"},
        {"since", 0, 0, G_OPTION_ARG_FILENAME, &since, "Leave out older ones: 30d, or a time",
         "TIME"},
        {"all", 0, 0, G_OPTION_ARG_NONE, &all, "List all, not just a screenful", NULL},
        {0}};
    const Usage usage = {
        .arguments = "[ID]",
        .summary =
            "Lists the problems that recur, with how often each struck and how much time it cost,\n"
            "and then the stored incidents. With an ID, or the start of one, shows that incident\n"
            "in full, and those like it.",
        .examples = "  culprit incidents --store culprit.db --since 30d\n"
                    "  culprit incidents --store culprit.db --search backup --json\n"
                    "  culprit incidents --store culprit.db 7f3a --html report.html",
        .shared = FLAGS_STORE | FLAGS_TIMEZONE | FLAGS_JSON | FLAGS_SHARING,
        .own = own};
    g_autoptr(Invocation) invocation = invocation_new(&usage, argv, error);
    if (!invocation || !sharing_check(invocation, error)) {
        return false;
    }
    if (!invocation->arguments[0] && (invocation->html || invocation->markdown)) {
        return error_set(error, ERROR_INPUT, "a report is of one incident: give its ID");
    }
    if (invocation->arguments[0] && (invocation->arguments[1] || search || instance || since)) {
        return error_set(error, ERROR_INPUT,
                         "give one ID, or what to list; see `culprit incidents --help`");
    }
    if (since && !config_set(invocation->config, "since", since, error)) {
        g_prefix_error(error, "--since: ");
        return false;
    }
    g_autoptr(Store) store = invocation_store(invocation, STORE_EXISTING, error);
    g_autoptr(PastIncidents) past = store ? store_load_past_incidents(store, error) : NULL;
    if (!past) {
        return false;
    }
    if (invocation->arguments[0]) {
        return show(invocation, store, past, error);
    }
    IncidentFilter filter = {instance, since ? invocation->config->keep : (TimeRange){0}, search,
                             invocation->config->time.zone};
    list(invocation, past, &filter, all);
    return true;
}
