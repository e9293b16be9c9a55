#include "ingest/files/key_list_file.h"

#include <xxhash.h>

#include "base/error.h"

static void line_access(InputBlock line, MissRatioCurve *curve) {
    const char *start = line.text;
    const char *end = line.text + line.size;
    while (start < end && g_ascii_isspace(end[-1])) {
        end--;
    }
    while (start < end && g_ascii_isspace(*start)) {
        start++;
    }
    if (start < end) {
        miss_ratio_curve_access(curve, XXH3_64bits(start, (size_t)(end - start)));
    }
}

bool key_list_file_read(InputStream *stream, MissRatioCurve *curve, GError **error) {
    for (InputBlock lines; input_stream_next_lines(stream, &lines, error);) {
        if (lines.size == 0) {
            return miss_ratio_curve_trace(curve).accesses > 0 ||
                   error_set(error, ERROR_INPUT,
                             "%s: there are no accesses; write one key per line",
                             input_stream_name(stream));
        }
        while (lines.size > 0) {
            line_access(input_block_take_line(&lines), curve);
        }
    }
    return false;
}
