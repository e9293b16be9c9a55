/* serve/watch/outlook.h: one window of observations, judged by the SLOs. */
#pragma once

#include "engine/slo/objective.h"
#include "serve/watch/intake.h"

typedef struct {
    const char *text; /* interned */
    char *problem;    /* why it cannot be judged; then the rest is NULL */
    const Objective *objective;
    const EpochState *states; /* per epoch */
} LiveSlo;

/* Read-only once made, and then shared between threads. */
typedef struct Outlook {
    Config *config;
    TimeRange window;
    Observations *observations; /* NULL if the window has no data */
    GArray *slos;               /* LiveSlo, one per SLO of the config */
    GPtrArray *judged;          /* the texts of those without a problem */
    DiagnoseOptions options;    /* for these observations */
    GArray *held_bounds;        /* those of the options */
    struct Windows *windows;    /* NULL if no SLO can be judged */
    Intake *intake;
    Scope scope; /* only one of SCOPE_ALL can be diagnosed */
    /* These two are of all the series, as the last such outlook had them. */
    size_t series_count;
    GArray *changes;
} Outlook;

/* `troubled` is as in DiagnoseOptions. After a `former` one, it has only the series that
 * the SLOs may read. */
Outlook *outlook_new(const Config *config, Intake *intake, TimeRange window, TimeRange troubled,
                     const Outlook *former, Store *store, Notices *notices, GError **error);
Outlook *outlook_ref(const Outlook *outlook);
void outlook_free(Outlook *outlook);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Outlook, outlook_free)

/* Reads the sources afresh, for `range` and a baseline around it. `pushes` may be NULL. */
Outlook *outlook_around(const Config *config, Pushes *pushes, TimeRange range, TimeMs now,
                        const int *stop, Store *store, Notices *notices, GError **error);

/* The same window with every series: another reference, if it has them. */
Outlook *outlook_widen(const Outlook *outlook, Store *store, GError **error);

/* Of its epochs within the window, since there may be some of earlier days. It may be empty. */
TimeRange outlook_span(const Outlook *outlook);

/* Whether its window holds `range`, and a fair baseline before it. */
bool outlook_covers(const Outlook *outlook, TimeRange range);

/* The end of the data of the SLO that has least, or of all data if there is no SLO; 0 for none. */
TimeMs outlook_fresh_until(const Outlook *outlook);

/* Whether any SLO is, in an epoch that starts then or later. */
bool outlook_is_broken_since(const Outlook *outlook, TimeMs since);

/* NULL if the config has no such SLO. */
const LiveSlo *outlook_slo(const Outlook *outlook, const char *text);

/* Of TimeRange: the incidents of every SLO. */
GArray *outlook_incidents(const Outlook *outlook);

/* As diagnose(), with all that `store` has learned. Records nothing. There must be observations. */
GPtrArray *outlook_diagnose(const Outlook *outlook, DiagnoseOptions options, Store *store,
                            Notices *notices, GError **error);

/* Records diagnoses of it, and its log templates. See Vantage. */
bool outlook_record(const Outlook *outlook, GPtrArray *diagnoses, bool window_given, Store *store,
                    Notices *notices, GError **error);
