#include "support/endings.h"

#include "support/check.h"
#include "support/program.h"

#define CHANGE(component, kind) "'component':'" component "','kind':'" kind "'"
#define CALM "'symptoms':[]"

typedef struct {
    const char *verdict;
    const char *cause;   /* the only likely one; or NULL for none */
    const char *detail;  /* how the cause's part and replica begin */
    const char *says[3]; /* with ' for " */
} Ending;

static const Ending endings[STORY_COUNT] = {
    [STORY_ROLLOUT] = {"environment",
                       "catalog",
                       "",
                       {CHANGE("catalog", "deploy") ",'text':'catalog-5c8b7f9d4'",
                        "'blamed':true"}},
    [STORY_DAILY_PEAK] = {"none",
                          .says = {CALM, "'change':'normal'", "'earlier_days':2,'weekly':false"}},
    [STORY_LEAK] = {"fault",
                    "cart",
                    "'memory','replica':null",
                    {"'series':'container_memory_working_set_bytes_of_limit{",
                     "'series':'handler_duration_seconds_mean", "'not_seen':[]"}},
    [STORY_DEAD_TARGET] = {"fault",
                           "catalog",
                           "",
                           {"'kind':'dead_target','component':'node-3'", "'component':'mailer'"}},
    [STORY_RECORD_PEAK] = {"workload", .says = {"'symptoms':[{'series':'istio_requests_total{"}},
    [STORY_WEEKLY_PEAK] = {"none",
                           .says = {CALM, "'change':'normal'", "'earlier_days':2,'weekly':true"}},
    [STORY_RELAPSE] = {"fault", "stock", "'cpu','replica':null", {"'earlier_days':1,"}},
    [STORY_OOM_KILL] = {"fault",
                        "search",
                        "'memory','replica':'search-7d9f8c6b5-x0z0q'",
                        {CHANGE("search", "oom_kill"), CHANGE("search", "restart")}},
    [STORY_FULL_DISK] = {"fault",
                         "orders-db",
                         "'disk'",
                         {"'series':'kubelet_volume_available_ratio{"}},
    [STORY_FULL_POOL] = {"fault",
                         "orders-db",
                         "",
                         {"'series':'pg_stat_database_numbackends_of_limit{"}},
    [STORY_SICK_HOST] = {"fault", "node-2", "'cpu'", {"mode=\\'steal\\'"}},
    [STORY_NOISY_NEIGHBOUR] = {"fault", "reindex", "'cpu'", {"'changes':[]"}},
    [STORY_BAD_REPLICA] = {"fault", "orders", "null,'replica':'orders-1'", {"'changes':[]"}},
    [STORY_AUTOSCALING] = {"none", .says = {"'changes':[]", "'change':'normal'", "'not_seen':[]"}},
    [STORY_STAGING_ROLLOUT] = {"fault",
                               "stock",
                               "",
                               {CHANGE("staging/cart", "deploy"), "'blamed':false"}},
};

static void causes_check(const char *json, const Ending *ending) {
    g_autofree char *pattern =
        ending->cause
            ? g_strdup_printf(
                  "'causes':\\[{'component':'%s','probability':(1|0\\.[7-9][0-9]*),"
                  "'part':%s[^}]*},{'component':'[^']*','probability':(0,|0\\.[0-2]|[0-9.]+e-)",
                  ending->cause, ending->detail)
            : g_strdup("'causes':\\[{'component':'[^']*','probability':(0\\.[0-2]|[0-9.]+e-)");
    if (!g_regex_match_simple(pattern, json, 0, 0)) {
        fail_msg("no %s in %s", pattern, json);
    }
}

void ending_check(const char *folder, const char *source, Story story) {
    TimeRange incident = history_incident(story);
    g_auto(Run) run = run_shell(
        folder, 0,
        "culprit diagnose %s --slo '" HISTORY_SLO "' --incident %" G_GINT64_FORMAT
        "..+15min --json >answer.json && sed '/\"reasons\": \\[$/,/^ *\\]/d' answer.json | "
        "tr -d ' \\n' | tr '\"' \"'\"",
        source, incident.start / SECOND_MS);
    const Ending *ending = &endings[story];
    g_autofree char *verdict = g_strdup_printf("'verdict':'%s'", ending->verdict);
    assert_contains(run.out, verdict);
    causes_check(run.out, ending);
    for (size_t i = 0; i < G_N_ELEMENTS(ending->says) && ending->says[i]; i++) {
        assert_contains(run.out, ending->says[i]);
    }
    /* Churn is no change, and what has nothing to do with the SLO does not lead the evidence. */
    assert_null(strstr(run.out, CHANGE("ads", "deploy")));
    assert_null(strstr(run.out, CHANGE("report", "deploy")));
    assert_null(strstr(run.out, "'symptoms':[{'series':'widgets"));
    assert_null(strstr(run.out, "'series':'handler_duration_seconds_sum"));
    assert_false(g_regex_match_simple("'component':'(ledger|billing)','replica'", run.out, 0, 0));
}
