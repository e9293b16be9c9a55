#include "support/interpreting.h"

#include "config/profile_file.h"
#include "support/loading.h"
#include "support/scratch.h"

Observations *observe(Scraper *scrape, const char *profile, const char *objective) {
    g_autoptr(Scrapes) scrapes = scrapes_new(MINUTE_MS);
    for (int minute = 0; minute < MINUTES; minute++) {
        scrapes_begin(scrapes, MORNING_MS + minute * MINUTE_MS);
        scrape(scrapes, minute);
    }
    g_autoptr(Scratch) scratch = scratch_new();
    g_autofree char *json = scrapes_json(scrapes);
    g_autoptr(Profiles) profiles = profiles_built_in();
    g_autoptr(GError) error = NULL;
    assert_true(!profile || profiles_parse(profiles, "own.yaml", profile, strlen(profile), &error));
    g_autoptr(Notices) notices = notices_new(NULL, NULL);
    LoadOptions options = {.profiles = profiles, .objectives = (const char *[]){objective, NULL}};
    Observations *observations =
        observations_load((const char *[]){scratch_write(scratch, "export.json", json), NULL},
                          &options, notices, &error);
    assert_no_error(error);
    return observations;
}

char *listing(Scraper *scrape, const char *profile, const char *objective) {
    g_autoptr(Observations) seen = observe(scrape, profile, objective);
    GString *text = g_string_new("\n");
    for (size_t i = 0; i < frame_series_count(seen->frame); i++) {
        const Meaning *meaning = &seen->meanings[i];
        g_string_append_printf(
            text, "%s of %s: %s %.3g\n", frame_series(seen->frame, i)->metric, meaning->component,
            meaning->role == ROLE_RESOURCE ? part_name(meaning->part) : role_name(meaning->role),
            frame_get(seen->frame, i, MIDWAY));
    }
    for (size_t i = 0; i < topology_call_count(seen->calls); i++) {
        Call call = topology_call(seen->calls, i);
        g_string_append_printf(text, "%s calls %s\n", call.caller, call.callee);
    }
    for (guint i = 0; i < seen->placements->len; i++) {
        const Placement *placement = &g_array_index(seen->placements, Placement, i);
        g_string_append_printf(text, "%s runs on %s\n", placement->component, placement->host);
    }
    for (guint i = 0; i < seen->changes->len; i++) {
        const Change *change = &g_array_index(seen->changes, Change, i);
        g_string_append_printf(text, "%s of %s at %d\n", change_kind_name(change->kind),
                               change->component,
                               (int)((change->time.start - MORNING_MS) / MINUTE_MS));
    }
    for (guint i = 0; i < seen->blind_spots->len; i++) {
        g_string_append_printf(text, "%s\n", g_array_index(seen->blind_spots, BlindSpot, i).text);
    }
    return g_string_free(text, false);
}
