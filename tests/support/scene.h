/* support/scene.h: a small service with an incident in it, described by each series' levels. */
#pragma once

#include "engine/diagnosis/diagnose.h"
#include "engine/sensors/sensor.h"

/* Epochs are a minute apart, from time 0. */
enum { SCENE_EPOCHS = 240, SCENE_ONSET = 180, SCENE_RECOVERY = 210 };
#define SCENE_INCIDENT ((TimeRange){SCENE_ONSET * MINUTE_MS, SCENE_RECOVERY * MINUTE_MS})

typedef struct {
    Topology *topology; /* NULL if there are no calls */
    Observations *observations;
    CallGraph *graph;
} Scene;

/* `calls` is like "web>db web>cache". Each of the NULL-terminated `rows` is a series: "db_cpu 20"
 * is steady, and "db_cpu 20 90" has another level in the incident, where "nan" is missing. Values
 * vary by 7%, seeded by the series' name. */
Scene scene_new(const char *calls, const char *const *rows);
#define SCENE(calls, ...) scene_new(calls, (const char *const[]){__VA_ARGS__, NULL})
void scene_clear(Scene *scene);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Scene, scene_clear)

size_t scene_series(const Scene *scene, const char *name);
size_t scene_component(const Scene *scene, const char *name);

/* Gives a series another level from epoch `first` until `end`. */
void scene_set(Scene *scene, const char *name, size_t first, size_t end, double level);

/* Makes every series whose name matches follow one slow wave, from 60% to 140% of its level. */
void scene_swing(Scene *scene, const char *pattern);

/* The one incident: that of `objective` or, if it is NULL, SCENE_INCIDENT. */
Diagnosis *scene_diagnose(const Scene *scene, const char *objective);

/* What the sensors make of SCENE_INCIDENT against all that came before. */
typedef struct {
    Shift *shifts;
    LoadMove load;
    Readings readings;
    SensorInput input; /* which it owns, apart from the scene */
} SceneSensed;

SceneSensed scene_sense(const Scene *scene);

/* The highest surprise of that signal on the component; NaN if it is not measured. */
double scene_surprise(const Scene *scene, const char *component, Signal signal);

void scene_sensed_clear(SceneSensed *sensed);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SceneSensed, scene_sensed_clear)
