/* engine/diagnosis/unused_inputs.h: inputs that have no say in a diagnosis, as when their zone or
 * their day is wrong. */
#pragma once

#include "base/notices.h"
#include "engine/diagnosis/windows.h"

/* Warns of each input that has no value in any window's incident or baseline. */
void unused_inputs_warn(const Frame *frame, const Windows *windows, Notices *notices);
