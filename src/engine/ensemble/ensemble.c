#include "engine/ensemble/ensemble.h"

#include "base/names.h"

/* The most that a model with a balanced accuracy of 0.85 can have. */
static const double MAX_FALSE_ALARM_RATE = 0.3;

struct Ensemble {
    GPtrArray *members; /* EnsembleMember */
    GHashTable *by_id;  /* a set of the same, each of which starts with its id */
};

TrackRecord trust_earned(const Confusion *confusion, TimeMs last_useful) {
    TrackRecord trust = {.last_useful = last_useful};
    for (int state = 0; state < CLASS_COUNT; state++) {
        trust.epochs[state] = (uint32_t)confusion->epochs[state];
        trust.alarms[state] = (uint32_t)confusion->alarms[state];
    }
    return trust;
}

/* Adds the counts, and keeps the later use and the first induction. */
static void trust_add(TrackRecord *trust, const TrackRecord *more) {
    for (int state = 0; state < CLASS_COUNT; state++) {
        uint64_t epochs = (uint64_t)trust->epochs[state] + more->epochs[state];
        uint64_t alarms = (uint64_t)trust->alarms[state] + more->alarms[state];
        uint64_t divisor = epochs > UINT32_MAX ? 2 : 1; /* keeps the rate */
        trust->epochs[state] = (uint32_t)(epochs / divisor);
        trust->alarms[state] = (uint32_t)(alarms / divisor);
    }
    trust->last_useful = MAX(trust->last_useful, more->last_useful);
    trust->induced = trust->induced ? trust->induced : more->induced;
}

bool trust_is_lost(const TrackRecord *trust) {
    return trust->alarms[HEALTHY] > MAX_FALSE_ALARM_RATE * trust->epochs[HEALTHY];
}

bool trust_is_weaker(const TrackRecord *trust, const TrackRecord *other) {
    if (trust_is_lost(trust) != trust_is_lost(other)) {
        return trust_is_lost(trust);
    }
    return trust->last_useful < other->last_useful;
}

static void member_free(void *data) {
    g_atomic_rc_box_release((Model *)((EnsembleMember *)data)->model);
    g_free(data);
}

Ensemble *ensemble_new(void) {
    Ensemble *ensemble = g_new(Ensemble, 1);
    ensemble->members = g_ptr_array_new_with_free_func(member_free);
    ensemble->by_id = g_hash_table_new(g_int64_hash, g_int64_equal);
    return ensemble;
}

void ensemble_free(Ensemble *ensemble) {
    if (ensemble) {
        g_hash_table_unref(ensemble->by_id);
        g_ptr_array_unref(ensemble->members);
        g_free(ensemble);
    }
}

void ensemble_add_member(Ensemble *ensemble, const EnsembleMember *member,
                         const TrackRecord *trust) {
    EnsembleMember *own = g_hash_table_lookup(ensemble->by_id, &member->id);
    if (!own) {
        own = g_new(EnsembleMember, 1);
        *own = (EnsembleMember){.id = member->id,
                                .origin = member->origin,
                                .model = g_atomic_rc_box_acquire((Model *)member->model)};
        g_ptr_array_add(ensemble->members, own);
        g_hash_table_add(ensemble->by_id, own);
    }
    if (trust) {
        trust_add(&own->trust, trust);
    }
}

void ensemble_add(Ensemble *ensemble, const Model *model, const char *origin,
                  const TrackRecord *trust) {
    Model *shared = g_atomic_rc_box_new(Model);
    *shared = *model;
    EnsembleMember member = {.id = model_id(model), .origin = name_intern(origin), .model = shared};
    ensemble_add_member(ensemble, &member, trust);
    g_atomic_rc_box_release(shared);
}

void ensemble_prune(Ensemble *ensemble) {
    while (ensemble_size(ensemble) > ENSEMBLE_MAX_MODELS) {
        size_t weakest = 0;
        for (size_t i = 1; i < ensemble_size(ensemble); i++) {
            if (trust_is_weaker(&ensemble_member(ensemble, i)->trust,
                                &ensemble_member(ensemble, weakest)->trust)) {
                weakest = i;
            }
        }
        g_hash_table_remove(ensemble->by_id, &ensemble_member(ensemble, weakest)->id);
        g_ptr_array_remove_index(ensemble->members, (guint)weakest);
    }
}

size_t ensemble_size(const Ensemble *ensemble) {
    return ensemble ? ensemble->members->len : 0;
}

const EnsembleMember *ensemble_member(const Ensemble *ensemble, size_t index) {
    return g_ptr_array_index(ensemble->members, index);
}
