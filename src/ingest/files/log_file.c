#include "ingest/files/log_file.h"

#include <sys/stat.h>

#include "base/error.h"
#include "base/time_text.h"
#include "engine/logs/line_parser.h"
#include "engine/system/identity.h"
#include "ingest/files/log_table.h"

/* That may stand above the header of a table. */
enum { TITLE_LINES = 10 };

struct LogReader {
    LineParser *parser;
    LogDigest *digest;
    LogTable *table; /* NULL unless one of the first lines is the header of one */
    TimeRange keep;
    TimeRange span; /* of the records that were taken */
    size_t lines;
    bool is_named; /* the user has said whose log it is, whatever its lines say */
    bool has_times;
    bool skipping; /* the current record lies outside `keep` */
};

/* What came of one file. */
typedef struct {
    const char *name;
    LogDigest *digest;
    bool has_times;
    ParserDoubts doubts;
    GError *error;
} LogFile;

/* Without its extensions, its date, or the stream that it holds. */
static Slice name_stem(Slice name) {
    static const char *const streams[] = {"access", "error",  "errors", "err",  "out", "stdout",
                                          "stderr", "output", "log",    "logs", NULL};
    name.end = slice_find(name, '.');
    for (;;) {
        Slice last = {name.end, name.end};
        while (last.at > name.at && last.at[-1] != '-' && last.at[-1] != '_') {
            last.at--;
        }
        if (!slice_is_among(last, streams) && !slice_is_all(last, G_ASCII_DIGIT)) {
            return name;
        }
        name.end = last.at - (last.at > name.at);
    }
}

char *log_file_component(const char *path) {
    enum { CONTAINER_ID_DIGITS = 64 };
    g_autofree char *file = g_path_get_basename(path);
    g_autofree char *folders = g_path_get_dirname(path);
    g_autofree char *folder = g_path_get_basename(folders);
    Slice stem = name_stem(slice_of(file));
    /* Kubernetes: pod_namespace_container-id.log. */
    const char *container = strrchr(file, '_');
    if (container && stem.end - container > CONTAINER_ID_DIGITS + 2 &&
        slice_is_all((Slice){stem.end - CONTAINER_ID_DIGITS, stem.end}, G_ASCII_XDIGIT)) {
        stem = (Slice){container + 1, stem.end - CONTAINER_ID_DIGITS - 1};
    }
    stem = slice_is_empty(stem) ? name_stem(slice_of(folder)) : stem;
    stem = slice_is_empty(stem) ? (Slice){file, file + 1 + strcspn(file + 1, ".")} : stem;
    g_autofree char *name = g_strndup(stem.at, slice_length(stem));
    return g_strndup(name, pod_workload_length(name));
}

/* Of the instance eu: "db" for eu.db.log, and for eu.log what us.log.gz has in the instance us. */
static char *component_in_instance(const char *path, const char *instance) {
    g_autofree char *file = g_path_get_basename(path);
    Slice rest = slice_of(file);
    if (!instance || !slice_take(&rest, instance) ||
        !(slice_take(&rest, ".") || slice_is_empty(rest))) {
        return log_file_component(path);
    }
    Slice stem = slice_has(rest, '.') ? name_stem(rest) : (Slice){0};
    return slice_is_empty(stem) ? g_strdup("log") : g_strndup(stem.at, slice_length(stem));
}

/* What holds for db.log holds for db.log.1 and db.log-20260302.gz. */
static bool rule_matches(const LogRule *rule, const char *path) {
    static const char *const rotations[] = {"", ".*", "-*"};
    g_autofree char *file = g_path_get_basename(path);
    for (size_t i = 0; i < G_N_ELEMENTS(rotations); i++) {
        g_autofree char *pattern = g_strconcat(rule->files, rotations[i], NULL);
        if (g_pattern_match_simple(pattern, path) || g_pattern_match_simple(pattern, file)) {
            return true;
        }
    }
    return false;
}

static LogRule rule_for(const LogOptions *options, const char *path) {
    LogRule found = {0};
    for (size_t i = 0; i < options->rule_count; i++) {
        const LogRule *rule = &options->rules[i];
        if (rule_matches(rule, path)) {
            found.component = found.component ? found.component : rule->component;
            found.pattern = found.pattern ? found.pattern : rule->pattern;
            found.zone = found.zone ? found.zone : rule->zone;
        }
    }
    return found;
}

static TimeMs last_written(const char *path) {
    struct stat status;
    bool known = stat(path, &status) == 0 && S_ISREG(status.st_mode);
    return (known ? status.st_mtime : g_get_real_time() / G_USEC_PER_SEC) * SECOND_MS;
}

static void take_record(LogReader *reader, LogRecord *record) {
    if (!record->continues) {
        reader->has_times |= record->time != NO_TIME;
        reader->skipping = record->time != NO_TIME && !time_range_is_empty(reader->keep) &&
                           !time_range_contains(reader->keep, record->time);
    }
    if (reader->is_named) {
        record->component = (Slice){0};
    }
    if (!reader->skipping) {
        log_digest_add(reader->digest, record);
    }
    if (!reader->skipping && !record->continues && record->time != NO_TIME) {
        reader->span = time_range_hull(reader->span, (TimeRange){record->time, record->time + 1});
    }
}

static void take_line(LogReader *reader, Slice line) {
    LogRecord record;
    if (reader->table) {
        const Fields *fields = log_table_take(reader->table, line);
        if (fields) {
            line_parser_read_fields(reader->parser, log_table_row_start(reader->table), fields,
                                    &record);
            take_record(reader, &record);
        }
    } else if (reader->has_times || reader->lines > TITLE_LINES ||
               !(reader->table = log_table_new(line))) {
        line_parser_read(reader->parser, line, &record);
        take_record(reader, &record);
    }
    reader->lines++;
}

void log_reader_take_lines(LogReader *reader, Slice lines) {
    while (!slice_is_empty(lines)) {
        take_line(reader, slice_take_until(&lines, '\n'));
    }
}

bool log_reader_take_stream(LogReader *reader, InputStream *stream, GError **error) {
    InputBlock block;
    while (input_stream_next_lines(stream, &block, error)) {
        if (block.size == 0) {
            return true;
        }
        log_reader_take_lines(reader, (Slice){block.text, block.text + block.size});
    }
    return false;
}

LogReader *log_reader_new(const char *path, const LogFileOptions *options, GError **error) {
    const LogOptions *logs = options->digest.options;
    LogRule rule = rule_for(logs, path);
    LinePattern *pattern = rule.pattern ? line_pattern_new(rule.pattern, error) : NULL;
    if (rule.pattern && !pattern) {
        return NULL;
    }
    LogClock clock = {.zone = rule.zone ? rule.zone : options->read->zone,
                      .order = options->read->date_order,
                      .reference =
                          options->reference != NO_TIME ? options->reference : last_written(path)};
    g_autofree char *component = component_in_instance(path, logs->instance);
    LogReader *reader = g_new(LogReader, 1);
    *reader =
        (LogReader){line_parser_new(&clock, pattern, logs->single_lines),
                    log_digest_new(&options->digest, rule.component ? rule.component : component),
                    .keep = options->read->keep, .is_named = rule.component != NULL};
    return reader;
}

void log_reader_free(LogReader *reader) {
    if (reader) {
        line_parser_free(reader->parser);
        log_digest_free(reader->digest);
        g_clear_pointer(&reader->table, log_table_free);
        g_free(reader);
    }
}

const LogDigest *log_reader_digest(const LogReader *reader) {
    return reader->digest;
}

TimeRange log_reader_span(const LogReader *reader) {
    return reader->span;
}

bool log_reader_lacks_times(const LogReader *reader) {
    return !reader->has_times && reader->lines > TITLE_LINES;
}

void log_reader_move_on(LogReader *reader, TimeRange keep, TimeMs reference) {
    g_autoptr(LogDigest) former = reader->digest;
    reader->digest = log_digest_excerpt(former, keep);
    reader->keep = keep;
    line_parser_set_reference(reader->parser, reference);
}

static LogFile read_file(InputStream *stream, const LogFileOptions *options) {
    LogFile file = {.name = input_stream_name(stream)};
    g_autoptr(LogReader) reader = log_reader_new(file.name, options, &file.error);
    if (reader && log_reader_take_stream(reader, stream, &file.error)) {
        file.digest = g_steal_pointer(&reader->digest);
        log_digest_close(file.digest);
        file.has_times = reader->has_times;
        file.doubts = line_parser_doubts(reader->parser);
    }
    return file;
}

static bool check_file(const LogFile *file, bool needs_times, Notices *notices, GError **error) {
    uint64_t untimed = file->digest->untimed;
    if (needs_times && !file->has_times) {
        return error_set(error, ERROR_INPUT,
                         "%s is neither metrics nor a log: no line has a date and a time. If it is "
                         "a log, give a pattern for it under logs in the config",
                         file->name);
    }
    if (untimed > 0) {
        notices_warn(notices,
                     "%s: %" G_GUINT64_FORMAT " of %" G_GUINT64_FORMAT
                     " records have no usable time",
                     file->name, untimed, file->digest->records);
    }
    if (file->doubts.guessed_date != NO_TIME) {
        g_autofree char *date = instant_format_in(file->doubts.guessed_date, NULL, "%-d %B %Y");
        notices_warn(notices,
                     "%s: its dates can be read in several orders; the first was taken for %s. "
                     "If that is wrong, pass --date-order",
                     file->name, date);
    }
    if (file->doubts.assumed_microseconds) {
        notices_warn(notices,
                     "%s: the number that ends each request was taken for its duration in "
                     "microseconds (Apache's %%D); if it is not, give a pattern in the config",
                     file->name);
    }
    if (file->doubts.pattern_unused) {
        notices_warn(notices, "%s: the pattern in the config matches none of its lines",
                     file->name);
    }
    return true;
}

/* Takes `file`. After the first failure, the rest are dropped. */
static void gather(LogFile file, bool needs_times, LogDigest **all, Notices *notices,
                   GError **failure) {
    g_autoptr(LogDigest) digest = file.digest;
    g_autoptr(GError) error = file.error;
    if (*failure || error) {
        *failure = *failure ? *failure : g_steal_pointer(&error);
    } else if (!check_file(&file, needs_times, notices, failure)) {
        return;
    } else if (*all) {
        log_digest_absorb(*all, g_steal_pointer(&digest));
    } else {
        *all = g_steal_pointer(&digest);
    }
}

LogDigest *log_files_read(GPtrArray *streams, const LogFileOptions *options, Notices *notices,
                          GError **error) {
    LogDigest *all = NULL;
    GError *failure = NULL;
#pragma omp parallel for ordered schedule(dynamic) if (streams->len > 1)
    for (guint i = 0; i < streams->len; i++) {
        LogFile file = read_file(streams->pdata[i], options);
        g_clear_pointer(&streams->pdata[i], input_stream_free);
#pragma omp ordered
        gather(file, options->needs_times, &all, notices, &failure);
    }
    if (failure) {
        g_propagate_error(error, failure);
        log_digest_free(all);
        return NULL;
    }
    log_digest_finish(all);
    return all;
}
