#include "engine/sensors/move.h"

#include <math.h>

/* Resources grow a little faster than the load that drives them: 10 times the load may take 20. */
static const double LOAD_EXPONENT = 1.4;

Move move_of(const Meaning *meaning, double score) {
    double harm = meaning->worse == WORSE_EITHER  ? fabs(score)
                  : meaning->worse == WORSE_LOWER ? MAX(-score, 0)
                                                  : MAX(score, 0);
    switch (meaning->role) {
    case ROLE_RESOURCE:
        return (Move){(Signal)meaning->part, harm};
    case ROLE_HOST:
        return (Move){SIGNAL_HOST, harm};
    case ROLE_SYMPTOM:
        return (Move){meaning->symptom == SYMPTOM_LATENCY ? SIGNAL_LATENCY : SIGNAL_ERRORS, harm};
    case ROLE_OUTBOUND:
        return (Move){SIGNAL_OUTBOUND, harm};
    case ROLE_LOAD:
        return (Move){score > 0 ? SIGNAL_SURGE : SIGNAL_LULL, harm};
    default:
        /* Most things that fall do so because less is being asked. */
        return (Move){score < 0 && meaning->worse == WORSE_EITHER ? SIGNAL_LULL : SIGNAL_OTHER,
                      harm};
    }
}

/* The score against a baseline that has changed with the load. Latency and errors can grow without
 * bound once a queue forms, so the network, not this, allows for the load there. */
double move_beyond_load(const SensorInput *input, size_t series, Move move) {
    const Shift *shift = &input->shifts[series];
    double growth = pow(input->load.ratio, LOAD_EXPONENT);
    bool follows_rise = move.signal <= SIGNAL_HOST || move.signal == SIGNAL_SURGE;
    if (move.score == 0 || !(growth > 1 ? follows_rise : move.signal == SIGNAL_LULL)) {
        return move.score;
    }
    if (growth > 1 && shift->score < 0) { /* what is spare shrinks as its use grows */
        return move.score / (growth * growth);
    }
    double expected = shift->baseline + (growth - 1) * fabsf(shift->baseline);
    double share = (shift->incident - expected) / ((double)shift->incident - shift->baseline);
    return share > 0 ? move.score * share / MAX(growth, 1) : 0;
}
