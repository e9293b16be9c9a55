#include "engine/ensemble/roster.h"

#include "base/names.h"

/* Of each class, to judge a newcomer by: two weeks of five-minute epochs. */
enum { JUDGED_EPOCHS = 4096 };
static const double TREND_WEIGHT = 0.25;

#define NO_EPOCH SIZE_MAX

struct Roster {
    const Columns *columns;
    const Frame *frame;
    size_t epoch;                 /* the last that was read */
    GArray *voters;               /* Voter */
    GArray *history[CLASS_COUNT]; /* size_t: epochs */
    struct {
        size_t epoch;
        int state;
    } recent[BRIER_EPOCHS]; /* a ring, in step with the voters' errors */
};

double trend_follow(double trend, double value) {
    return trend + TREND_WEIGHT * (value - trend);
}

double voter_brier(const Voter *voter) {
    double sum = 0;
    for (size_t i = 0; i < BRIER_EPOCHS; i++) {
        sum += voter->errors[i];
    }
    return sum / BRIER_EPOCHS;
}

Roster *roster_new(const Columns *columns, const Frame *frame) {
    Roster *roster = g_new(Roster, 1);
    *roster = (Roster){.columns = columns,
                       .frame = frame,
                       .epoch = NO_EPOCH,
                       .voters = g_array_new(false, false, sizeof(Voter))};
    for (int state = 0; state < CLASS_COUNT; state++) {
        roster->history[state] = g_array_new(false, false, sizeof(size_t));
    }
    return roster;
}

void roster_free(Roster *roster) {
    if (roster) {
        g_array_unref(roster->voters);
        g_array_unref(roster->history[HEALTHY]);
        g_array_unref(roster->history[VIOLATING]);
        g_free(roster);
    }
}

static size_t judged_count(const Roster *roster) {
    return roster->history[HEALTHY]->len + roster->history[VIOLATING]->len;
}

static void make_room(Roster *roster) {
    size_t weakest = 0;
    for (size_t i = 1; i < roster_size(roster); i++) {
        if (trust_is_weaker(&roster_voter(roster, i)->trust,
                            &roster_voter(roster, weakest)->trust)) {
            weakest = i;
        }
    }
    g_array_remove_index(roster->voters, (guint)weakest);
}

bool roster_add(Roster *roster, const Binding *binding, const char *origin, TimeMs now,
                TimeMs induced) {
    Voter voter = {.binding = *binding,
                   .id = model_id(&binding->model),
                   .origin = name_intern(origin),
                   .source = columns_source(roster->columns, binding->lead)};
    for (size_t i = 0; i < roster_size(roster); i++) {
        if (roster_voter(roster, i)->id == voter.id) {
            return false;
        }
    }
    EpochSet past[CLASS_COUNT] = {roster_history(roster, HEALTHY, 0, JUDGED_EPOCHS),
                                  roster_history(roster, VIOLATING, 0, JUDGED_EPOCHS)};
    Record record = binding_judge(binding, roster->columns, past);
    voter.trust = trust_earned(&record.confusion, now);
    voter.trust.induced = induced;
    for (size_t i = 0; i < MIN(BRIER_EPOCHS, judged_count(roster)); i++) {
        float odds = binding_log_odds(binding, roster->columns, roster->recent[i].epoch);
        voter.errors[i] = (float)brier_error(odds, roster->recent[i].state);
    }
    if (roster->epoch != NO_EPOCH) {
        voter.trend = voter.log_odds = binding_log_odds(binding, roster->columns, roster->epoch);
    }
    if (roster_size(roster) == ENSEMBLE_MAX_MODELS) {
        make_room(roster);
    }
    g_array_append_val(roster->voters, voter);
    return true;
}

void roster_read(Roster *roster, size_t epoch) {
    roster->epoch = epoch;
    for (size_t i = 0; i < roster_size(roster); i++) {
        Voter *voter = &g_array_index(roster->voters, Voter, i);
        memmove(voter->earlier_log_odds + 1, voter->earlier_log_odds,
                (ONSET_EPOCHS - 1) * sizeof *voter->earlier_log_odds);
        voter->earlier_log_odds[0] = voter->log_odds;
        voter->log_odds = binding_log_odds(&voter->binding, roster->columns, epoch);
        voter->trend = (float)trend_follow(voter->trend, voter->log_odds);
    }
}

void roster_judge(Roster *roster, int state) {
    size_t epoch = roster->epoch;
    size_t slot = judged_count(roster) % BRIER_EPOCHS;
    roster->recent[slot].epoch = epoch;
    roster->recent[slot].state = state;
    g_array_append_val(roster->history[state], epoch);
    for (size_t i = 0; i < roster_size(roster); i++) {
        Voter *voter = &g_array_index(roster->voters, Voter, i);
        voter->errors[slot] = (float)brier_error(voter->log_odds, state);
        voter->trust.epochs[state]++;
        voter->trust.alarms[state] += voter->log_odds > 0;
        if (state == VIOLATING && voter->log_odds > 0) {
            voter->trust.last_useful = frame_epoch_start(roster->frame, epoch);
        }
    }
}

EpochSet roster_history(const Roster *roster, int state, size_t first, size_t limit) {
    const GArray *history = roster->history[state];
    size_t count = MIN(history->len - first, limit);
    return (EpochSet){count ? &g_array_index(history, size_t, history->len - count) : NULL, count};
}

size_t roster_size(const Roster *roster) {
    return roster->voters->len;
}

const Voter *roster_voter(const Roster *roster, size_t index) {
    return &g_array_index(roster->voters, Voter, index);
}
