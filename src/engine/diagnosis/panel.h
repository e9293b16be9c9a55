/* engine/diagnosis/panel.h: every shard's findings on an incident, as one situation for the
 * network. */
#pragma once

#include "engine/diagnosis/cycle.h"
#include "engine/diagnosis/findings.h"

typedef struct Panel Panel;

/* Asks the options' peers about the lead's `situation`, which has its readings, and makes that the
 * situation of the whole instance. What it pointed to must outlive the panel. `objective` is the
 * SLO's text, or NULL. */
Panel *panel_convene(const DiagnoseOptions *options, const char *objective, const EpochSet *recent,
                     const Cycle *cycle, Situation *situation, GError **error);
void panel_free(Panel *panel);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Panel, panel_free)

/* Once the symptoms are chosen: gives them what only their shards knew, and gives the situation
 * the lead's series back, to draw. Returns what the window taught all shards; the caller frees it.
 */
Ensemble *panel_adjourn(Panel *panel, Diagnosis *diagnosis);
