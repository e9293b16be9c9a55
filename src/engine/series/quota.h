/* engine/series/quota.h: which new series there is room for, so that no job crowds out the rest. */
#pragma once

#include <stdbool.h>

#include "engine/series/series_info.h"

/* Not thread-safe. */
typedef struct Quota Quota;

/* It admits all until it is given a limit. */
Quota *quota_new(void);
void quota_free(Quota *quota);

/* A series needs its footprint, and a value in each of `epoch_count` epochs. */
void quota_limit(Quota *quota, size_t bytes, size_t epoch_count);

bool quota_admits(const Quota *quota, const SeriesInfo *info);
void quota_take(Quota *quota, const SeriesInfo *info);
void quota_release(Quota *quota, const SeriesInfo *info);

/* What the series need, with so many epochs. */
size_t quota_bytes(const Quota *quota, size_t epoch_count);
