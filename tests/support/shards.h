/* support/shards.h: one set of observations, diagnosed as the shards of a fleet would. */
#pragma once

#include "engine/diagnosis/diagnose.h"

/* In bytes, as they would be sent. */
typedef struct {
    size_t question;
    size_t findings; /* the largest */
} Traffic;

/* Deals the components out to `count` shards. The lead gets that of the series `watched`, and every
 * shard gets that series. The question and the answers pass through their messages. There must be
 * one incident. `traffic` may be NULL. */
Diagnosis *shards_diagnose(const Observations *whole, DiagnoseOptions options, size_t watched,
                           size_t count, Traffic *traffic);
