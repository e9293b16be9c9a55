#include "engine/logs/split_lines.h"

#include "base/limits.h"

enum { MOST_SOURCES = 256 };

static const size_t MOST_BYTES = 64 * MEBIBYTE;

typedef struct {
    ParsedLine first; /* its component, text and message are the three that follow */
    char *component;
    char *text;
    GString *pieces;
} SplitLine;

struct SplitLines {
    GPtrArray *waiting; /* SplitLine */
    size_t bytes;       /* of their pieces */
    SplitLine *joined;  /* the last that was given out, or NULL */
};

static void split_line_free(void *data) {
    SplitLine *split = data;
    g_free(split->component);
    g_free(split->text);
    g_string_free(split->pieces, true);
    g_free(split);
}

SplitLines *split_lines_new(void) {
    SplitLines *lines = g_new0(SplitLines, 1);
    lines->waiting = g_ptr_array_new_with_free_func(split_line_free);
    return lines;
}

void split_lines_free(SplitLines *lines) {
    g_ptr_array_unref(lines->waiting);
    g_clear_pointer(&lines->joined, split_line_free);
    g_free(lines);
}

/* Its place among those that wait, or their number. */
static guint find(const SplitLines *lines, const ParsedLine *line) {
    guint place = 0;
    for (; place < lines->waiting->len; place++) {
        const ParsedLine *first = &((const SplitLine *)lines->waiting->pdata[place])->first;
        if (first->source == line->source && first->depth == line->depth) {
            break;
        }
    }
    return place;
}

static void append(SplitLines *lines, guint place, Slice piece) {
    piece = slice_head(piece, MOST_BYTES - lines->bytes);
    g_string_append_len(((SplitLine *)lines->waiting->pdata[place])->pieces, piece.at,
                        (gssize)slice_length(piece));
    lines->bytes += slice_length(piece);
}

static char *copy_start(Slice text) {
    return g_strndup(text.at ? text.at : "", MIN(slice_length(text), RECORD_TEXT_BYTES));
}

bool split_lines_add(SplitLines *lines, const ParsedLine *line) {
    guint place = find(lines, line);
    if (place == MOST_SOURCES) {
        return false;
    }
    if (place == lines->waiting->len) {
        const LogRecord *record = &line->record;
        SplitLine *split = g_new(SplitLine, 1);
        *split = (SplitLine){{.record = {.time = record->time,
                                         .level = record->level,
                                         .names_pod = record->names_pod},
                              .source = line->source,
                              .depth = line->depth,
                              .is_structured = line->is_structured},
                             copy_start(record->component),
                             copy_start(record->text),
                             g_string_new(NULL)};
        g_ptr_array_add(lines->waiting, split);
    }
    append(lines, place, line->record.message);
    return true;
}

static void give_out(SplitLines *lines, guint place, ParsedLine *line) {
    g_clear_pointer(&lines->joined, split_line_free);
    SplitLine *split = lines->joined = g_ptr_array_steal_index(lines->waiting, place);
    lines->bytes -= split->pieces->len;
    *line = split->first;
    line->record.component = slice_of(split->component);
    line->record.text = slice_of(split->text);
    line->record.message = (Slice){split->pieces->str, split->pieces->str + split->pieces->len};
}

void split_lines_complete(SplitLines *lines, ParsedLine *line) {
    guint place = find(lines, line);
    if (place < lines->waiting->len) {
        append(lines, place, line->record.message);
        give_out(lines, place, line);
    }
}

bool split_lines_take_any(SplitLines *lines, ParsedLine *line) {
    if (lines->waiting->len == 0) {
        return false;
    }
    give_out(lines, 0, line);
    return true;
}

bool split_lines_are_whole(const SplitLines *lines) {
    return lines->waiting->len == 0;
}
