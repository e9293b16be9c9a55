/* serve/watch/intake.h: a sliding window of observations, from all the sources that a Config names.
 *
 * A server is asked for each epoch once, and a log's line is read once. */
#pragma once

#include "config/config.h"
#include "store/store.h"

/* Whether there is any source. */
bool intake_is_configured(const Config *config);

/* Not thread-safe. */
typedef struct Intake Intake;

/* Reads nothing yet but secrets. It will not be asked for anything before `earliest`. `config` must
 * outlive it, like `stop`, which is as in HttpOptions. */
Intake *intake_new(const Config *config, TimeMs earliest, const int *stop, GError **error);
void intake_free(Intake *intake);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Intake, intake_free)

/* Reads what is new in the files, and at first asks what series Prometheus has. After a
 * failure, the other sources can still be observed. */
bool intake_survey(Intake *intake, TimeMs now, Notices *notices, GError **error);

/* What the last survey found. A plain value. */
typedef struct {
    TimeMs step_ms;   /* 0 while a server has yet to say */
    TimeMs window_ms; /* these two are the config's, or suit the step */
    TimeMs delay_ms;
    bool has_server;
    TimeRange files; /* the epochs that they hold */
} Supply;

Supply intake_supply(const Intake *intake);

/* The end of the last epoch that is complete at `now`; 0 if there is none. */
TimeMs supply_horizon(const Supply *supply, TimeMs now);

/* The SLOs as DiagnoseOptions takes them for these observations. */
const char *const *intake_objectives(const Intake *intake);

/* For a baseline that follows the daily cycle: from now on, observations also hold what Prometheus
 * has of the hours around `onset` on earlier days; or, for 0, no longer do. Returns whether that
 * adds anything. */
bool intake_look_back(Intake *intake, TimeMs onset, Notices *notices);

/* Fetches what it lacks of `window`, and adds what `store` knows. The observations are of its
 * epochs from `from` on; if that is all of them, it forgets what lies before. Sets `*observations`
 * to NULL if they are empty, which is no error. */
bool intake_observe(Intake *intake, TimeRange window, TimeMs from, Store *store,
                    Observations **observations, Notices *notices, GError **error);
