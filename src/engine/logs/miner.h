/* engine/logs/miner.h: sorts messages into templates, in one pass and in bounded memory.
 *
 * A new shape of message is a template at once. Templates are merged whenever the miner is full,
 * and at the end. If it is still crowded then, the rarest give way to an overflow template. */
#pragma once

#include "engine/logs/log_options.h"
#include "engine/logs/record.h"
#include "engine/logs/template.h"

/* Pairs of a template and a component. Large services have a few thousand. */
enum { MINER_CAPACITY = 20000 };

/* Not thread-safe. */
typedef struct Miner Miner;

/* Borrows `options`. A template lives until it is merged into another; with
 * `keeps_merged`, as long as the miner, for the sake of template_final. */
Miner *miner_new(const LogOptions *options, size_t capacity, bool keeps_merged);
void miner_free(Miner *miner);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Miner, miner_free)

/* Where to count the record; valid until the next call. `component` is interned. */
Occurrences *miner_place(Miner *miner, const LogRecord *record, const char *component);

/* Takes over all that `other` has, and leaves it empty. */
void miner_absorb(Miner *miner, Miner *other);

/* A new miner, with what this one counted within `keep`. */
Miner *miner_excerpt(const Miner *miner, TimeRange keep);

/* Merges all that can be, also into the options' known templates. Those that match nothing are
 * left without occurrences. */
void miner_finish(Miner *miner);

/* LogTemplate, in the order of their appearance. */
const GPtrArray *miner_templates(const Miner *miner);
