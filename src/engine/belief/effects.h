/* engine/belief/effects.h: the observed nodes of a generated network: the sensors and the SLO. */
#pragma once

#include "engine/belief/imprints.h"

/* A signal that nothing measures gets no node, so it speaks neither for nor against. */
void effects_draft(Draft *draft, const Situation *situation, const CauseNodes *nodes,
                   Imprints *imprints);

/* Appends the strongest notable signals, as Confidences holds them. */
void signals_note(const Situation *situation, GArray *signals);
