/* serve/watch/intake.h: a sliding window of observations, from all the sources that a Config names.
 *
 * Files, polls and pushes append to a registry. Observations share its tiles. */
#pragma once

#include "config/config.h"
#include "serve/receive/pushes.h"
#include "store/store.h"

/* Whether there is any source. */
bool intake_is_configured(const Config *config);

/* For one thread; but any may hold a reference, and call intake_observe. */
typedef struct Intake Intake;

/* Zero is the default for every field. */
typedef struct {
    Pushes *pushes;  /* borrowed */
    bool is_history; /* it reads only what those have on disk, and leaves their window alone */
    TimeMs earliest; /* it will not be asked for anything before */
    const int *stop; /* as in HttpOptions */
} IntakeOptions;

/* Reads nothing yet but secrets. */
Intake *intake_new(const Config *config, IntakeOptions options, GError **error);
Intake *intake_ref(Intake *intake);
void intake_free(Intake *intake);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Intake, intake_free)

/* Reads what is new in the files, and at first asks what series Prometheus has. After a
 * failure, the other sources can still be observed. */
bool intake_survey(Intake *intake, TimeMs now, Notices *notices, GError **error);

/* What the last survey found. A plain value. */
typedef struct {
    TimeMs step_ms;   /* 0 while a server has yet to say, or nothing has been pushed */
    TimeMs window_ms; /* these two are the config's, or suit the step */
    TimeMs delay_ms;
    bool has_server;
    bool is_flowing; /* samples are being pushed this moment */
    TimeRange held;  /* the epochs that files and pushes have brought */
    size_t series_count;
} Supply;

Supply intake_supply(const Intake *intake);

/* The end of the last epoch that is complete at `now`; 0 if there is none. */
TimeMs supply_horizon(const Supply *supply, TimeMs now);

/* The SLOs as DiagnoseOptions takes them for these observations. */
const char *const *intake_objectives(const Intake *intake);

/* Whether the memory limit allows a window so long, beside the earlier days that it holds. */
bool intake_fits(const Intake *intake, TimeMs length);

/* Forgets what lies before `window`, and asks the servers for what it lacks of it. */
bool intake_move(Intake *intake, TimeRange window, bool is_troubled, Notices *notices,
                 GError **error);

/* For a baseline that follows the daily cycle: from now on, observations also hold what there is of
 * the hours around `onset` on earlier days, as far as they fit beside `window`; or, for 0, no
 * longer do. Returns whether that adds anything. */
bool intake_look_back(Intake *intake, TimeMs onset, TimeRange window, Notices *notices);

#define INTAKE_BASELINE_CUT                                                                        \
    "an incident's baseline is cut to the window, since no more fits; see memory_limit in the "    \
    "config"

/* The time of the earliest sample or change event that has come since the last call; or INT64_MAX.
 */
TimeMs intake_take_news(Intake *intake, Store *store);

typedef enum {
    SCOPE_ALL,
    SCOPE_OBJECTIVES, /* of the metrics, only those that the SLOs may read */
} Scope;

/* With what `store` knows. Sets `*observations` to NULL if they are empty, which is no error. */
bool intake_observe(Intake *intake, TimeRange window, Scope scope, Store *store,
                    Observations **observations, Notices *notices, GError **error);
