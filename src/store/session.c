#include "store/session.h"

#include "engine/ensemble/replay.h"
#include "engine/recall/merges.h"
#include "store/changes.h"
#include "store/incidents.h"
#include "store/labelled_examples.h"
#include "store/models.h"
#include "store/sql.h"
#include "store/templates.h"

struct StoreSession {
    const Config *config;
    Store *store;    /* NULL until there is a file */
    bool borrowed;   /* the store */
    GError *failure; /* once set, the store is left alone */
};

StoreSession *store_session_try(Config *config) {
    StoreSession *session = g_new0(StoreSession, 1);
    session->config = config;
    if (config->store && g_file_test(config->store, G_FILE_TEST_EXISTS)) {
        session->store = store_open(config->store, STORE_EXISTING, &session->failure);
    }
    if (session->store) {
        g_clear_pointer(&config->known_templates, g_array_unref);
        config->known_templates = store_load_templates(session->store, &session->failure);
    }
    return session;
}

StoreSession *store_session_open(Config *config, GError **error) {
    g_autoptr(StoreSession) session = store_session_try(config);
    if (session->failure && session->failure->code != ERROR_SYSTEM) {
        g_propagate_error(error, g_steal_pointer(&session->failure));
        return NULL;
    }
    return g_steal_pointer(&session);
}

StoreSession *store_session_borrow(const Config *config, Store *store) {
    StoreSession *session = g_new(StoreSession, 1);
    *session = (StoreSession){.config = config, .store = store, .borrowed = true};
    return session;
}

void store_session_free(StoreSession *session) {
    if (session) {
        store_free(session->borrowed ? NULL : session->store);
        g_clear_error(&session->failure);
        g_free(session);
    }
}

static bool is_usable(const StoreSession *session) {
    return session->store && !session->failure;
}

/* Never NULL. */
static PastIncidents *past_incidents_load(StoreSession *session, const Observations *observations) {
    PastIncidents *past =
        is_usable(session) ? store_load_past_incidents(session->store, &session->failure) : NULL;
    if (past) {
        past_incidents_follow_merges(past, observations);
    }
    return past ? past : past_incidents_new();
}

const Config *store_session_config(const StoreSession *session) {
    return session->config;
}

GArray *store_session_labelled_examples(StoreSession *session) {
    return is_usable(session) ? store_load_labelled_examples(session->store, &session->failure)
                              : NULL;
}

Store *store_session_store(StoreSession *session, GError **error) {
    if (!session->store && !config_need_store(session->config, error)) {
        return NULL;
    }
    if (!session->store && !session->failure) {
        session->store = store_open(session->config->store, STORE_CREATE, &session->failure);
    }
    return store_session_check(session, error) ? session->store : NULL;
}

/* Creates the store if need be. If it returns true, end with sql_end. */
static bool writing_begin(StoreSession *session) {
    if (store_session_store(session, NULL)) {
        sql_begin(session->store, SQL_WRITE);
    }
    return is_usable(session);
}

static void templates_keep(Store *store, const Observations *observations) {
    if (observations->logs) {
        store_save_templates(store, observations->logs->templates, NULL);
    }
}

/* `past` is from before they were recorded. Those that were found together find each other. */
static void incidents_recall(StoreSession *session, const Observations *observations,
                             const PastIncidents *past, GPtrArray *diagnoses) {
    g_autoptr(PastIncidents) with_these =
        diagnoses->len > 1 ? past_incidents_load(session, observations) : NULL;
    for (size_t i = 0; i < diagnoses->len; i++) {
        Diagnosis *diagnosis = g_ptr_array_index(diagnoses, i);
        diagnosis_recall(diagnosis, with_these && is_usable(session) ? with_these : past);
        if (is_usable(session)) {
            store_name_messages(session->store, &diagnosis->recall_result, &session->failure);
        }
    }
}

GPtrArray *store_session_consult(StoreSession *session, const Observations *observations,
                                 DiagnoseOptions options, Notices *notices, GError **error) {
    const char *instance = config_instance(session->config);
    g_autoptr(Ensemble) models =
        is_usable(session) ? store_load_models(session->store, instance, true, &session->failure)
                           : NULL;
    g_autoptr(PastIncidents) past =
        options.past ? NULL : past_incidents_load(session, observations);
    g_autoptr(GArray) labelled_examples =
        options.labelled_examples ? NULL : store_session_labelled_examples(session);
    options.labelled_examples =
        options.labelled_examples ? options.labelled_examples : labelled_examples;
    options.models = models;
    options.past = options.past ? options.past : past;
    return diagnose(observations, &options, notices, error);
}

GArray *store_session_changes(StoreSession *session, const Observations *observations) {
    GArray *changes = changes_new();
    changes_add_all(changes, observations->changes);
    if (is_usable(session)) {
        store_load_changes(session->store, config_instance(session->config),
                           frame_span(observations->frame), changes, &session->failure);
    }
    return changes;
}

static void watched_files_check(StoreSession *session, Notices *notices) {
    const Config *config = session->config;
    if (config->watched_files->len > 0 && writing_begin(session)) {
        store_check_watched_files(session->store, config, config->time.now, notices, NULL);
        sql_end(session->store, &session->failure);
    }
}

GPtrArray *store_session_diagnose(StoreSession *session, const Observations *observations,
                                  DiagnoseOptions options, Notices *notices, GError **error) {
    if (!session->config->store) {
        if (session->config->watched_files->len > 0) {
            notices_warn(notices, "watched_files needs a store to keep checksums in; add --store");
        }
        return diagnose(observations, &options, notices, error);
    }
    watched_files_check(session, notices);
    g_autoptr(GArray) changes = store_session_changes(session, observations);
    Observations informed = *observations;
    informed.changes = changes;
    g_autoptr(PastIncidents) past = past_incidents_load(session, observations);
    g_autoptr(PastIncidents) nothing = past_incidents_new();
    options.past = nothing; /* they are only signed now, and searched for once they are recorded */
    GPtrArray *diagnoses = store_session_consult(session, &informed, options, notices, error);
    if (diagnoses && writing_begin(session)) {
        RunCoverage coverage = {.data = frame_span(observations->frame),
                                .window_given = !time_range_is_empty(options.incident)};
        templates_keep(session->store, observations);
        store_record(session->store, diagnoses, coverage, notices, NULL);
        sql_end(session->store, &session->failure);
    }
    if (diagnoses) {
        incidents_recall(session, observations, past, diagnoses);
    }
    return diagnoses;
}

void store_session_keep_replay(StoreSession *session, const Replay *replay) {
    if (!writing_begin(session)) {
        return;
    }
    for (size_t i = 0; i < replay->instance_count; i++) {
        const InstanceData *feed = &replay->instances[i].history->feed;
        templates_keep(session->store, feed->observations);
        store_save_models(session->store, feed->instance, replay->instances[i].ensemble, NULL);
    }
    sql_end(session->store, &session->failure);
}

bool store_session_check(const StoreSession *session, GError **error) {
    if (session->failure) {
        g_propagate_prefixed_error(error, g_error_copy(session->failure),
                                   "this result was not stored: ");
    }
    return !session->failure;
}
