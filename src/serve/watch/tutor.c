/* A learner needs one frame that only grows, with the same series throughout. So the tutor keeps a
 * frame of its own; when that holds two windows, or lacks a series, it starts another learner on
 * the stored models and rehearses the window with it. That bounds memory, and costs O(series) per
 * epoch, amortised, while the series stay the same. A rehearsal adds nothing to a model's record.
 */
#include "serve/watch/tutor.h"

#include "engine/diagnosis/findings.h"
#include "engine/ensemble/learner.h"
#include "serve/watch/glance.h"
#include "store/accuracy.h"
#include "store/models.h"

enum { PERIOD_EPOCHS = 60 };

struct Tutor {
    Config *config;
    Observations seen; /* only a frame, and its meanings */
    GArray *excluded;  /* size_t: the SLOs' series */
    Learner *learner;  /* NULL before the first lesson */
    Ensemble *saved;   /* the learner's models, with the trust that the store has counted */
    GArray *periods;   /* Period: not yet saved */
};

Tutor *tutor_new(void) {
    Tutor *tutor = g_new(Tutor, 1);
    *tutor = (Tutor){.excluded = g_array_new(false, false, sizeof(size_t)),
                     .periods = g_array_new(false, true, sizeof(Period))};
    return tutor;
}

static void learner_dismiss(Tutor *tutor) {
    g_clear_pointer(&tutor->learner, learner_free);
    g_clear_pointer(&tutor->saved, ensemble_free);
    g_clear_pointer(&tutor->seen.frame, frame_free);
    g_clear_pointer(&tutor->seen.meanings, g_free);
    g_clear_pointer(&tutor->config, config_free);
    g_array_set_size(tutor->excluded, 0);
}

void tutor_free(Tutor *tutor) {
    learner_dismiss(tutor);
    g_array_unref(tutor->excluded);
    g_array_unref(tutor->periods);
    g_free(tutor);
}

static void learner_engage(Tutor *tutor, const Outlook *outlook, const Ensemble *models) {
    const Frame *frame = outlook->observations->frame;
    learner_dismiss(tutor);
    tutor->config = config_ref(outlook->config);
    tutor->seen.frame = frame_new(frame_step(frame));
    tutor->seen.meanings =
        g_memdup2(outlook->observations->meanings, frame_series_count(frame) * sizeof(Meaning));
    for (size_t series = 0; series < frame_series_count(frame); series++) {
        frame_add_series(tutor->seen.frame, series_info_copy(frame_series(frame, series)));
    }
    for (guint i = 0; i < outlook->slos->len; i++) {
        const Objective *objective = g_array_index(outlook->slos, LiveSlo, i).objective;
        size_t count = 0;
        const size_t *series = objective ? objective_series(objective, &count) : NULL;
        g_array_append_vals(tutor->excluded, series, (guint)count);
    }
    Feed feed = {config_instance(tutor->config), &tutor->seen,
                 (const size_t *)tutor->excluded->data, tutor->excluded->len,
                 tutor->config->aliases};
    tutor->learner = learner_new(&feed, 1, (LearnerOptions){0});
    for (size_t i = 0; i < ensemble_size(models); i++) {
        const Member *member = ensemble_member(models, i);
        learner_adopt(tutor->learner, &member->model, member->origin, member->trust.last_useful);
    }
}

/* Each of the tutor's series in `frame`, or NO_SERIES. Sets how many are there. The caller frees
 * them. */
static size_t *sources_find(const Tutor *tutor, const Frame *frame, size_t *count) {
    const Frame *own = tutor->seen.frame;
    size_t *sources = g_new0(size_t, frame_series_count(own));
    *count = 0;
    for (size_t series = 0; series < frame_series_count(own); series++) {
        const SeriesInfo *info = frame_series(own, series);
        bool found = frame_find_series(frame, info->name, &sources[series]) &&
                     glance_reads_alike(frame_series(frame, sources[series]), info);
        sources[series] = found ? sources[series] : NO_SERIES;
        *count += found;
    }
    return sources;
}

/* NULL if the learner cannot go on. It passes over the new series of a glance. */
static size_t *sources_match(const Tutor *tutor, const Outlook *outlook) {
    const Frame *own = tutor->seen.frame;
    const Frame *frame = outlook->observations->frame;
    size_t count = 0;
    if (outlook->recent) {
        return sources_find(tutor, outlook->recent->frame, &count);
    }
    if (!own || frame_step(own) != frame_step(frame) ||
        frame_epoch_count(own) >= 2 * frame_epoch_count(frame)) {
        return NULL;
    }
    g_autofree size_t *sources = sources_find(tutor, frame, &count);
    return count == frame_series_count(frame) ? g_steal_pointer(&sources) : NULL;
}

static EpochState state_at(const Outlook *outlook, size_t epoch) {
    EpochState worst = EPOCH_UNKNOWN;
    for (guint i = 0; i < outlook->slos->len; i++) {
        const EpochState *states = g_array_index(outlook->slos, LiveSlo, i).states;
        worst = states ? MAX(worst, states[epoch]) : worst;
    }
    return worst;
}

/* Once it has learned from the epoch at `time`, so that every shard tries before any is told to
 * stop. `before` is where its segment ended until then. */
static void segments_exchange(const Tutor *tutor, TimeMs before, TimeMs time) {
    Peers *peers = tutor->config->fleet.peers;
    if (peers && learner_segment_end(tutor->learner) > before) {
        peers->tell_segment(peers, learner_segment_end(tutor->learner));
    }
    if (peers) {
        learner_segment(tutor->learner, peers->segment_by(peers, time));
    }
}

/* Returns whether the series alone foretold a violation. */
static bool epoch_teach(Tutor *tutor, const Outlook *outlook, const size_t *sources, size_t epoch) {
    TimeMs time = frame_epoch_start(outlook->observations->frame, epoch);
    const Frame *frame = (outlook->recent ? outlook->recent : outlook->observations)->frame;
    size_t at = frame_epoch_from(frame, time);
    size_t count = frame_series_count(tutor->seen.frame);
    size_t own = frame_add_epoch(tutor->seen.frame, time);
    for (size_t series = 0; series < count; series++) {
        if (sources[series] != NO_SERIES) {
            frame_set(tutor->seen.frame, series, own, frame_get(frame, sources[series], at));
        }
    }
    TimeMs segment_end = learner_segment_end(tutor->learner);
    Step step = learner_step(tutor->learner, own, state_at(outlook, epoch));
    segments_exchange(tutor, segment_end, time);
    return step.prediction.alarms[PREDICTOR_SERIES];
}

static void prediction_count(Tutor *tutor, TimeMs time, EpochState state, bool alarm) {
    TimeMs length = PERIOD_EPOCHS * frame_step(tutor->seen.frame);
    GArray *periods = tutor->periods;
    if (periods->len == 0 ||
        g_array_index(periods, Period, periods->len - 1).start != time / length * length) {
        g_array_append_vals(periods, &(Period){.start = time / length * length}, 1);
    }
    Period *period = &g_array_index(periods, Period, periods->len - 1);
    confusion_count(&period->confusion, state == EPOCH_VIOLATING ? VIOLATING : HEALTHY, alarm);
    period->model_count = learner_model_count(tutor->learner);
}

bool tutor_teach(Tutor *tutor, const Outlook *outlook, TimeMs from, Store *store, GError **error) {
    if (!outlook->windows) {
        return true;
    }
    const Frame *frame = outlook->observations->frame;
    size_t first = frame_epoch_from(frame, from);
    g_autofree size_t *sources = sources_match(tutor, outlook);
    if (!sources) {
        g_autoptr(Ensemble) models =
            store_load_models(store, config_instance(outlook->config), true, error);
        if (!models) {
            return false;
        }
        learner_engage(tutor, outlook, models);
        sources = sources_find(tutor, frame, &(size_t){0});
        for (size_t epoch = 0; epoch < first; epoch++) {
            epoch_teach(tutor, outlook, sources, epoch);
        }
        tutor->saved = learner_ensemble(tutor->learner);
    }
    for (size_t epoch = first; epoch < frame_epoch_count(frame); epoch++) {
        bool alarm = epoch_teach(tutor, outlook, sources, epoch);
        if (state_at(outlook, epoch) != EPOCH_UNKNOWN) {
            prediction_count(tutor, frame_epoch_start(frame, epoch), state_at(outlook, epoch),
                             alarm);
        }
    }
    return true;
}

bool tutor_has_begun(const Tutor *tutor) {
    return tutor->learner != NULL;
}

size_t tutor_backlog(const Tutor *tutor) {
    return tutor->learner ? learner_backlog(tutor->learner) : 0;
}

static Trust trust_since(const Member *member, const Ensemble *saved) {
    Trust trust = member->trust;
    for (size_t i = 0; i < ensemble_size(saved); i++) {
        const Member *before = ensemble_member(saved, i);
        for (int state = 0; before->id == member->id && state < CLASS_COUNT; state++) {
            trust.epochs[state] -= MIN(trust.epochs[state], before->trust.epochs[state]);
            trust.alarms[state] -= MIN(trust.alarms[state], before->trust.alarms[state]);
        }
    }
    return trust;
}

void tutor_save(Tutor *tutor, const char *instance, Store *store) {
    if (tutor->periods->len == 0) {
        return;
    }
    Ensemble *now = learner_ensemble(tutor->learner);
    g_autoptr(Ensemble) gained = ensemble_new();
    for (size_t i = 0; i < ensemble_size(now); i++) {
        const Member *member = ensemble_member(now, i);
        Trust trust = trust_since(member, tutor->saved);
        ensemble_add(gained, &member->model, member->origin, &trust);
    }
    ensemble_free(tutor->saved);
    tutor->saved = now;
    store_teach_models(store, instance, gained, NULL);
    for (guint i = 0; tutor->config->fleet.shard == 0 && i < tutor->periods->len; i++) {
        accuracy_add(store, instance, &g_array_index(tutor->periods, Period, i));
    }
    g_array_set_size(tutor->periods, 0);
}
