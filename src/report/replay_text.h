/* report/replay_text.h: a replay for a terminal. */
#pragma once

#include "engine/ensemble/replay.h"
#include "report/page.h"

void replay_write_text(Page *page, const Replay *replay);
