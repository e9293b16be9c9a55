/* store/exhibit_records.h: exhibits as the store, the HTML report and the API all hold them. */
#pragma once

#include "engine/diagnosis/exhibits.h"
#include "store/codec.h"

Description curve_describe;
Description exhibits_describe;
