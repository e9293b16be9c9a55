/* report/added_time_report.h: where the added time went, and two traces side by side. */
#pragma once

#include "base/json_writer.h"
#include "engine/diagnosis/added_time.h"
#include "report/page.h"

/* For NULL, these write nothing, and a member that is null. */
void added_time_write_text(Page *page, const AddedTime *added);
void added_time_write_json(JsonWriter *writer, const AddedTime *added);
