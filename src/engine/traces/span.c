#include "engine/traces/span.h"

#include <glib.h>
#include <inttypes.h>

G_STATIC_ASSERT(sizeof(Span) == 64);

char *trace_id_format(TraceId id) {
    return id.high ? g_strdup_printf("%016" PRIx64 "%016" PRIx64, id.high, id.low)
                   : g_strdup_printf("%016" PRIx64, id.low);
}
