/* report/json_fields.h: members that several JSON reports have. */
#pragma once

#include "base/json_writer.h"
#include "base/notices.h"
#include "base/time.h"
#include "base/unit.h"
#include "engine/system/change.h"

/* "start" and "end", in RFC 3339; both null if the range is empty. */
void json_write_range(JsonWriter *writer, TimeRange range);

/* "unit": its symbol, or null. */
void json_write_unit(JsonWriter *writer, Unit unit);

/* "warnings": an array of strings. */
void json_write_warnings(JsonWriter *writer, const Notices *notices);

/* The members "start", "end", "component", "kind" and "text". */
void json_write_change(JsonWriter *writer, const Change *change);
