#include "engine/ensemble/confusion.h"

static const double Z_95_ONE_SIDED = 1.645;
static const double Z_95_TWO_SIDED = 1.959964;

static double alarm_rate(const Confusion *confusion, int state) {
    return (double)confusion->alarms[state] / (double)confusion->epochs[state];
}

double confusion_balanced_accuracy(const Confusion *confusion) {
    return (1 + alarm_rate(confusion, VIOLATING) - alarm_rate(confusion, HEALTHY)) / 2;
}

static double accuracy_variance(const Confusion *confusion) {
    double variance = 0;
    for (int state = 0; state < CLASS_COUNT; state++) {
        double epochs = (double)confusion->epochs[state];
        double rate = ((double)confusion->alarms[state] + 0.5) / (epochs + 1);
        variance += rate * (1 - rate) / epochs / 4;
    }
    return variance;
}

bool confusion_beats(const Confusion *better, const Confusion *other) {
    return confusion_balanced_accuracy(better) - confusion_balanced_accuracy(other) >
           Z_95_ONE_SIDED * sqrt(accuracy_variance(better) + accuracy_variance(other));
}

static double log_likelihood(size_t hits, size_t tries) {
    double share = (double)hits / (double)tries;
    return hits == 0 || hits == tries
               ? 0
               : (double)tries * (share * log(share) + (1 - share) * log1p(-share));
}

double confusion_g_statistic(const Confusion *confusion) {
    const size_t *alarms = confusion->alarms;
    const size_t *epochs = confusion->epochs;
    return 2 * (log_likelihood(alarms[HEALTHY], epochs[HEALTHY]) +
                log_likelihood(alarms[VIOLATING], epochs[VIOLATING]) -
                log_likelihood(alarms[HEALTHY] + alarms[VIOLATING],
                               epochs[HEALTHY] + epochs[VIOLATING]));
}

Rate rate_estimate(size_t hits, size_t tries) {
    if (tries == 0) {
        return (Rate){NAN, NAN, NAN};
    }
    double rate = (double)hits / (double)tries;
    double pull = Z_95_TWO_SIDED * Z_95_TWO_SIDED / (double)tries;
    double middle = (rate + pull / 2) / (1 + pull);
    double reach = sqrt(pull * rate * (1 - rate) + pull * pull / 4) / (1 + pull);
    return (Rate){rate, hits == 0 ? 0 : middle - reach, hits == tries ? 1 : middle + reach};
}

double brier_error(double log_odds, int state) {
    double error = 1 / (1 + exp(-log_odds)) - (state == VIOLATING);
    return error * error;
}
