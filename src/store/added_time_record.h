/* store/added_time_record.h: what traces say of an incident, as the store and the JSON report hold
 * it. */
#pragma once

#include "engine/diagnosis/added_time.h"
#include "store/codec.h"

/* Of an AddedTime. */
Description added_time_describe;

/* The member "added_time", which is absent for NULL. Decoding makes it. */
void added_time_describe_if_any(Codec *codec, AddedTime **added);
