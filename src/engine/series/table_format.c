#include "engine/series/table_format.h"

void table_format_free(TableFormat *format) {
    g_free(format->name);
    g_free(format);
}
