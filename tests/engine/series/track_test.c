#include "engine/series/track.h"

#include <math.h>

#include "support/check.h"

TEST(linked_tracks_gather_into_one_series) {
    g_autoptr(Sheet) sheet = sheet_new(1);
    sheet_append(sheet, 20, &(double){2});
    sheet_append(sheet, 30, &(double){3});
    sheet_finish(sheet);
    Track *track = track_new("a", "long.csv");
    track->next = &(Track){.sheet = sheet};
    track_add(track, 30, 5);
    track_add(track, 10, 1);
    track_add(track, 40, NAN);
    track_add(track, 50, 1e300);

    g_autoptr(GArray) buffer = g_array_new(false, false, sizeof(Sample));
    Conflicts conflicts;
    Samples sampled = track_gather(track, buffer, &conflicts);
    assert_int_equal(sampled.count, 3);
    assert_near(sampled.samples[0].value, 1, 0);
    assert_near(sampled.samples[1].value, 2, 0);
    assert_near(sampled.samples[2].value, 4, 0);
    assert_int_equal(conflicts.first, 30);

    track_release(track);
    assert_null(track->samples);
    assert_null(track->next->sheet);
    track_free(track);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(linked_tracks_gather_into_one_series),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
