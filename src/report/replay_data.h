/* report/replay_data.h: a replay for other programs to read. The caller frees the text. */
#pragma once

#include "engine/ensemble/replay.h"

char *replay_json(const Replay *replay, const Notices *notices);

#define PREDICTIONS_HEADER "instance,time,predicted\n"

/* That header, and a row for every epoch: Unix seconds, and 0 or 1. */
char *replay_predictions_csv(const Replay *replay);
