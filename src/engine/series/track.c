#include "engine/series/track.h"

#include <float.h>
#include <math.h>

Track *track_new(const char *name, const char *input) {
    Track *track = g_new0(Track, 1);
    track->info = series_info_new(name);
    track->info->input = input;
    return track;
}

void track_free(Track *track) {
    if (track) {
        series_info_free(track->info);
        g_clear_pointer(&track->samples, g_array_unref);
        g_free(track);
    }
}

void track_add(Track *track, TimeMs time, double value) {
    if (fabs(value) <= FLT_MAX) {
        if (!track->samples) {
            track->samples = g_array_new(false, false, sizeof(Sample));
        }
        g_array_append_val(track->samples, ((Sample){time, value}));
    }
}

Samples track_gather(const Track *track, GArray *buffer, Conflicts *conflicts) {
    g_array_set_size(buffer, 0);
    for (; track; track = track->next) {
        guint length = buffer->len;
        if (track->samples) {
            g_array_append_vals(buffer, track->samples->data, track->samples->len);
        } else if (track->sheet && sheet_value_count(track->sheet, track->column) > 0) {
            g_array_set_size(buffer,
                             length + (guint)sheet_value_count(track->sheet, track->column));
            sheet_read_column(track->sheet, track->column, &g_array_index(buffer, Sample, length));
        }
    }
    Samples sampled = {(Sample *)buffer->data, buffer->len};
    Conflicts found = samples_order(&sampled);
    if (conflicts) {
        *conflicts = found;
    }
    return sampled;
}

bool track_make_positive(Track *track) {
    g_autoptr(GArray) samples = g_array_new(false, false, sizeof(Sample));
    Samples sampled = track_gather(track, samples, NULL);
    bool is_below = false;
    for (size_t i = 0; i < sampled.count; i++) {
        if (sampled.samples[i].value > 0) {
            return false;
        }
        is_below |= sampled.samples[i].value < 0;
    }
    if (is_below && track->sheet) {
        sheet_negate_column(track->sheet, track->column);
    }
    for (guint i = 0; is_below && track->samples && i < track->samples->len; i++) {
        Sample *sample = &g_array_index(track->samples, Sample, i);
        sample->value = fabs(sample->value);
    }
    return is_below;
}

void track_release(Track *track) {
    for (; track; track = track->next) {
        g_clear_pointer(&track->samples, g_array_unref);
        if (track->sheet) {
            sheet_release_column(g_steal_pointer(&track->sheet), track->column);
        }
    }
}
