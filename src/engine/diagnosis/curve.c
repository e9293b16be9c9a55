#include "engine/diagnosis/curve.h"

#include <math.h>

static TimeMs divide_up(TimeMs length, TimeMs step) {
    return (length + step - 1) / step;
}

static float mean_between(const Frame *frame, const Term *term, TimeMs start, TimeMs end) {
    double sum = 0;
    size_t count = 0;
    for (size_t epoch = frame_epoch_from(frame, start), last = frame_epoch_from(frame, end);
         epoch < last; epoch++) {
        double value = term_value(term, frame, epoch);
        if (isfinite((float)value)) {
            sum += value;
            count++;
        }
    }
    return count ? (float)(sum / (double)count) : NAN;
}

Curve curve_sample(const Frame *frame, const Term *term, TimeRange range, TimeMs anchor) {
    Curve curve = {
        .unit = term->rescaled ? UNIT_NONE : term->unit, .normal_low = NAN, .normal_high = NAN};
    if (time_range_is_empty(range)) {
        return curve;
    }
    /* Meeting the anchor may take one more point. */
    TimeMs epochs = divide_up(range.end - range.start, frame_step(frame));
    curve.step_ms = frame_step(frame) * divide_up(epochs, CURVE_MOST_POINTS - 1);
    anchor = CLAMP(anchor, range.start, range.end);
    curve.start = anchor - curve.step_ms * divide_up(anchor - range.start, curve.step_ms);
    curve.count = (size_t)divide_up(range.end - curve.start, curve.step_ms);
    curve.values = g_new(float, curve.count);
    for (size_t i = 0; i < curve.count; i++) {
        TimeMs start = curve.start + (TimeMs)i * curve.step_ms;
        curve.values[i] = mean_between(frame, term, start, start + curve.step_ms);
    }
    return curve;
}

void curve_clear(void *curve) {
    g_clear_pointer(&((Curve *)curve)->values, g_free);
}
