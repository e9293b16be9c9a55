#include "engine/logs/exception.h"

enum { TYPE_BYTES = 80 };

struct ExceptionReader {
    GPtrArray *patterns; /* LinePattern, borrowed */
    Matcher *matcher;
};

ExceptionReader *exception_reader_new(const GPtrArray *formats) {
    ExceptionReader *reader = g_new(ExceptionReader, 1);
    *reader = (ExceptionReader){g_ptr_array_new(), matcher_new()};
    for (guint i = 0; i < formats->len; i++) {
        g_ptr_array_extend(reader->patterns, ((LogFormat *)formats->pdata[i])->exceptions, NULL,
                           NULL);
    }
    return reader;
}

void exception_reader_free(ExceptionReader *reader) {
    g_ptr_array_unref(reader->patterns);
    matcher_free(reader->matcher);
    g_free(reader);
}

bool exception_read(ExceptionReader *reader, Slice line, Exception *exception) {
    Fields fields;
    line = slice_trim_end(line);
    for (guint i = 0; i < reader->patterns->len; i++) {
        if (line_pattern_take(reader->patterns->pdata[i], reader->matcher, &line, &fields)) {
            *exception = (Exception){fields_get(&fields, FIELD_EXCEPTION_TYPE),
                                     fields_get(&fields, FIELD_EXCEPTION_MESSAGE)};
            return true;
        }
    }
    return false;
}

Slice exception_short_type(Slice type) {
    Slice name = {type.end, type.end};
    while (name.at > type.at && (g_ascii_isalnum(name.at[-1]) || name.at[-1] == '_')) {
        name.at--;
    }
    bool is_name = g_ascii_isalpha(slice_peek(name, 0)) && slice_length(name) <= TYPE_BYTES &&
                   !slice_has(type, ' ');
    return is_name ? name : (Slice){0};
}
