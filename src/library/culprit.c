#include "culprit.h"

#include <math.h>

#include "base/error.h"
#include "base/limits.h"
#include "base/quantity.h"
#include "base/text.h"
#include "config/config_file.h"
#include "engine/series/label_secrets.h"
#include "engine/series/slo_mention.h"
#include "ingest/files/configured_files.h"
#include "report/diagnosis_json.h"
#include "store/session.h"

/* 10000-01-01, past which RFC 3339 cannot write a time. */
#define END_OF_TIME_MS INT64_C(253402300800000)

struct CulpritError {
    GError *cause;
};

struct CulpritOptions {
    Config *config;
};

struct CulpritObservations {
    Observations *observations;
    Notices *notices; /* from reading them */
};

struct CulpritReport {
    GPtrArray *diagnoses;
    char *json;
};

/* Takes `cause`. Always NULL. */
static void *fail(GError *cause, CulpritError **error) {
    if (error) {
        *error = g_memdup2(&(CulpritError){cause}, sizeof **error);
    } else {
        g_error_free(cause);
    }
    return NULL;
}

const char *culprit_version(void) {
    return CULPRIT_VERSION;
}

const char *culprit_error_message(const CulpritError *error) {
    return error->cause->message;
}

bool culprit_error_is_input(const CulpritError *error) {
    return error_is_input(error->cause);
}

void culprit_error_free(CulpritError *error) {
    if (error) {
        g_error_free(error->cause);
        g_free(error);
    }
}

CulpritOptions *culprit_options_new(void) {
    CulpritOptions options = {config_new(g_get_real_time() / G_TIME_SPAN_MILLISECOND)};
    return g_memdup2(&options, sizeof options);
}

void culprit_options_free(CulpritOptions *options) {
    if (options) {
        config_free(options->config);
        g_free(options);
    }
}

bool culprit_options_set(CulpritOptions *options, const char *name, const char *value,
                         CulpritError **error) {
    Config *config = options->config;
    if (g_str_equal(name, "input")) {
        g_ptr_array_add(config->inputs, g_strdup(value));
        return true;
    }
    GError *cause = NULL;
    bool ok = g_str_equal(name, "config") ? config_read_file(config, value, &cause)
                                          : config_set(config, name, value, &cause);
    return (ok && configured_read_topology(config, &cause)) || fail(cause, error);
}

CulpritObservations *culprit_observations_load(CulpritOptions *options, CulpritError **error) {
    GError *cause = NULL;
    g_autoptr(Notices) notices = notices_new(NULL, NULL);
    if (remote_config_is_set(&options->config->remote)) {
        notices_warn(notices, "the library reads only files, and fetched nothing from a server");
    }
    /* Opening a store gives the config the log templates that it knows. */
    store_session_free(store_session_try(options->config));
    Observations *loaded = configured_observations(options->config, notices, &cause);
    if (!loaded) {
        return fail(cause, error);
    }
    CulpritObservations observations = {loaded, g_steal_pointer(&notices)};
    return g_memdup2(&observations, sizeof observations);
}

static bool check_shape(size_t series_count, TimeMs start, TimeMs step, size_t epoch_count,
                        GError **error) {
    if (series_count == 0 || series_count > LIMIT_SERIES || epoch_count == 0 ||
        epoch_count > LIMIT_EPOCHS || series_count * epoch_count > LIMIT_CELLS) {
        return error_set(error, ERROR_LIMIT,
                         "give 1 to %zu series, 1 to %zu epochs and at most %zu values",
                         LIMIT_SERIES, LIMIT_EPOCHS, LIMIT_CELLS);
    }
    return (start >= 0 && step > 0 && step <= (END_OF_TIME_MS - start) / (TimeMs)epoch_count) ||
           error_set(error, ERROR_INPUT,
                     "give a step above zero, and times in milliseconds from 1970 to 9999");
}

static bool add_series(Frame *frame, const char *const *names, size_t count,
                       const LoadOptions *load, GError **error) {
    g_autoptr(LabelSecrets) secrets = label_secrets_new(
        &(ReadOptions){.objectives = load->objectives, .slo_secrets = load->read.slo_secrets});
    for (size_t i = 0; i < count; i++) {
        SeriesInfo *plain = series_info_new(names[i]);
        g_autoptr(SeriesInfo) info =
            load->logs.keeps_secrets ? plain : label_secrets_mask(secrets, plain);
        size_t earlier;
        if (!*names[i] || frame_find_series(frame, info->name, &earlier)) {
            g_autofree char *shown = text_excerpt(info->name, -1);
            return error_set(error, ERROR_INPUT, "series %zu, \"%s\", needs a name of its own", i,
                             shown);
        }
        frame_add_series(frame, g_steal_pointer(&info));
    }
    return true;
}

/* As in a file, infinity is missing unless an SLO reads it. */
static float value_for(const Frame *frame, size_t series, double value, const LoadOptions *load) {
    if (isinf(value) && slo_mention_find(load->objectives, frame_series(frame, series)).is_named) {
        return (float)copysign(VALUE_INFINITE, value);
    }
    return fabs(value) <= G_MAXFLOAT ? (float)value : NAN;
}

CulpritObservations *culprit_observations_build(const CulpritOptions *options,
                                                const char *const *names, size_t series_count,
                                                int64_t start_ms, int64_t step_ms,
                                                const double *values, size_t epoch_count,
                                                CulpritError **error) {
    GError *cause = NULL;
    g_autoptr(Frame) frame = frame_new(step_ms);
    LoadOptions load = configured_load_options(options->config);
    if (!check_shape(series_count, start_ms, step_ms, epoch_count, &cause) ||
        !add_series(frame, names, series_count, &load, &cause)) {
        return fail(cause, error);
    }
    g_autofree float *row = g_new(float, series_count);
    for (size_t epoch = 0; epoch < epoch_count; epoch++) {
        for (size_t series = 0; series < series_count; series++) {
            row[series] = value_for(frame, series, values[epoch * series_count + series], &load);
        }
        frame_append(frame, start_ms + (TimeMs)epoch * step_ms, row);
    }
    CulpritObservations observations = {observations_of_frame(g_steal_pointer(&frame), &load),
                                        NULL};
    return g_memdup2(&observations, sizeof observations);
}

void culprit_observations_free(CulpritObservations *observations) {
    if (observations) {
        observations_free(observations->observations);
        notices_free(observations->notices);
        g_free(observations);
    }
}

CulpritReport *culprit_diagnose(const CulpritObservations *observations, CulpritOptions *options,
                                CulpritError **error) {
    g_autoptr(Notices) notices = notices_new(NULL, NULL);
    for (size_t i = 0; i < notices_warning_count(observations->notices); i++) {
        notices_warn(notices, "%s", notices_warning(observations->notices, i));
    }
    GError *cause = NULL;
    g_autoptr(StoreSession) session = store_session_try(options->config);
    GPtrArray *diagnoses =
        store_session_diagnose(session, observations->observations,
                               config_diagnose_options(options->config), notices, &cause);
    if (!diagnoses) {
        return fail(cause, error);
    }
    g_autoptr(GError) unsaved = NULL;
    if (!store_session_check(session, &unsaved)) {
        notices_warn(notices, "%s", unsaved->message);
    }
    CulpritReport report = {diagnoses, diagnoses_json(diagnoses, notices)};
    return g_memdup2(&report, sizeof report);
}

void culprit_report_free(CulpritReport *report) {
    if (report) {
        g_ptr_array_unref(report->diagnoses);
        g_free(report->json);
        g_free(report);
    }
}

const char *culprit_report_json(const CulpritReport *report) {
    return report->json;
}

size_t culprit_report_incident_count(const CulpritReport *report) {
    return report->diagnoses->len;
}

static const Diagnosis *diagnosis_at(const CulpritReport *report, size_t incident) {
    return incident < report->diagnoses->len ? report->diagnoses->pdata[incident] : NULL;
}

const char *culprit_report_verdict(const CulpritReport *report, size_t incident) {
    const Diagnosis *diagnosis = diagnosis_at(report, incident);
    return diagnosis ? verdict_name(diagnosis->verdict) : NULL;
}

const char *culprit_report_cause(const CulpritReport *report, size_t incident, size_t rank,
                                 double *probability) {
    const Diagnosis *diagnosis = diagnosis_at(report, incident);
    if (!diagnosis || rank >= diagnosis->suspects->len) {
        return NULL;
    }
    const Suspect *suspect = &g_array_index(diagnosis->suspects, Suspect, rank);
    if (probability) {
        *probability = suspect->probability;
    }
    return suspect->component;
}
