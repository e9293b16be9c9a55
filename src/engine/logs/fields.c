/* The names are those of slog, zap, logrus, bunyan, pino, Logstash, ECS, OpenTelemetry, Serilog,
 * Log4j, Rust's tracing, Docker, Fluent Bit, journald, nginx and Caddy. */
#include "engine/logs/fields.h"

#include <math.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "engine/logs/access_line.h"

enum { MEMO_SLOTS = 256 };

struct FieldName {
    Field field;
    const char *names;   /* parted by spaces; an earlier row is better than a later one */
    double seconds_each; /* of a duration without a unit; NaN if the name does not tell */
};

static const FieldName NAMES[] = {
    {FIELD_TIME, "time timestamp @timestamp ts @t __realtime_timestamp time_iso8601 time_local", 0},
    {FIELD_TIME, "t t.$date datetime date asctime start_time timemillis timeunixnano", 0},
    {FIELD_TIME, "instant.epochsecond", 0},
    {FIELD_MESSAGE, "message msg @m @mt messagetemplate short_message fields.message", 0},
    {FIELD_MESSAGE, "log body event text content line textpayload jsonpayload.message", 0},
    {FIELD_LEVEL, "level severity lvl levelname log.level loglevel log_level @l severitytext", 0},
    {FIELD_LEVEL, "severity_text level_name priority", 0},
    {FIELD_COMPONENT, "service service.name service_name servicename app application app_name", 0},
    {FIELD_COMPONENT, "kubernetes.labels.app kubernetes.container_name container_name container",
     0},
    {FIELD_COMPONENT, "component syslog_identifier program", 0},
    {FIELD_COMPONENT, "_systemd_unit _comm", 0},
    {FIELD_STATUS, "status status_code statuscode response_code res.statuscode http.status_code",
     0},
    {FIELD_STATUS, "http.response.status_code httprequest.status", 0},
    {FIELD_METHOD, "method request_method req.method request.method http.method", 0},
    {FIELD_METHOD, "http.request.method httprequest.requestmethod", 0},
    {FIELD_PATH, "path uri request_uri url req.url request.uri url.path httprequest.requesturl", 0},
    {FIELD_REQUEST, "request", 0},
    {FIELD_DURATION, "request_time duration_seconds duration_s latency_seconds", 1},
    {FIELD_DURATION, "duration_ms latency_ms elapsed_ms response_time_ms responsetime", 1e-3},
    {FIELD_DURATION, "duration_us latency_us", 1e-6},
    {FIELD_DURATION, "duration_ns event.duration", 1e-9},
    {FIELD_DURATION, "duration latency elapsed took httprequest.latency", NAN},
};

typedef struct {
    uint64_t hash;
    const FieldName *name;
} Memo;

struct Fields {
    const FieldName *names[FIELD_COUNT]; /* under which each was set, or NULL */
    size_t lengths[FIELD_COUNT];
    char values[FIELD_COUNT][FIELD_BYTES];
    Memo memos[MEMO_SLOTS]; /* a log uses the same few names on every line */
};

Fields *fields_new(void) {
    return g_new0(Fields, 1);
}

void fields_free(Fields *fields) {
    g_free(fields);
}

void fields_reset(Fields *fields) {
    memset(fields->names, 0, sizeof fields->names);
}

static const FieldName *search(Slice name) {
    for (size_t i = 0; i < G_N_ELEMENTS(NAMES); i++) {
        for (Slice rest = slice_of(NAMES[i].names); !slice_is_empty(rest);) {
            Slice known = slice_take_until(&rest, ' ');
            if (slice_length(known) == slice_length(name) &&
                g_ascii_strncasecmp(known.at, name.at, slice_length(name)) == 0) {
                return &NAMES[i];
            }
        }
    }
    return NULL;
}

/* Two slots per name, or two names that share one would each be searched for on every line. */
const FieldName *fields_look_up(Fields *fields, Slice name) {
    uint64_t hash = XXH3_64bits(name.at, slice_length(name));
    Memo *pair = &fields->memos[hash % (MEMO_SLOTS / 2) * 2];
    if (pair[0].hash != hash && pair[1].hash != hash) {
        pair[1] = pair[0];
        pair[0] = (Memo){hash, search(name)};
    }
    return pair[pair[0].hash != hash].name;
}

void fields_set(Fields *fields, const FieldName *name, Slice value) {
    if (!name || (fields->names[name->field] && fields->names[name->field] <= name)) {
        return;
    }
    if (!slice_is_empty(value) || name->field == FIELD_MESSAGE) {
        fields->names[name->field] = name;
        fields->lengths[name->field] = slice_copy(value, fields->values[name->field], FIELD_BYTES);
        /* The last byte is kept, since it tells whether a container's line is whole. */
        fields->values[name->field][FIELD_BYTES - 1] = slice_last(value);
    }
}

bool fields_has(const Fields *fields, Field field) {
    return fields->names[field] != NULL;
}

static Slice value_of(const Fields *fields, Field field) {
    const char *text = fields->values[field];
    return (Slice){text, text + (fields_has(fields, field) ? fields->lengths[field] : 0)};
}

/* Layouts pad it with spaces. */
static LogLevel read_level(Slice padded) {
    slice_take_all(&padded, G_ASCII_SPACE);
    Slice value = slice_take_all(&padded, G_ASCII_ALNUM);
    if (slice_length(value) <= 2 && slice_is_all(value, G_ASCII_DIGIT)) {
        return level_from_number(slice_number(value));
    }
    return slice_length(value) == 1 ? level_from_letter(*value.at) : level_from_word(value);
}

Request fields_request(const Fields *fields) {
    Request request = {.method = value_of(fields, FIELD_METHOD),
                       .path = value_of(fields, FIELD_PATH),
                       .seconds = NAN};
    if (slice_is_empty(request.method)) {
        access_split_request(value_of(fields, FIELD_REQUEST), &request);
    }
    if (slice_is_all(request.method, G_ASCII_UPPER)) {
        request.status = access_status(value_of(fields, FIELD_STATUS));
    }
    if (request.status != 0 && fields_has(fields, FIELD_DURATION)) {
        request.seconds = access_duration(value_of(fields, FIELD_DURATION),
                                          fields->names[FIELD_DURATION]->seconds_each);
    }
    return request;
}

void fields_fill(const Fields *fields, LogClock *clock, LogRecord *record) {
    record->time = log_clock_read(clock, value_of(fields, FIELD_TIME));
    record->level = read_level(value_of(fields, FIELD_LEVEL));
    record->component = value_of(fields, FIELD_COMPONENT);
    if (slice_ends_with(record->component, ".service")) {
        record->component.end -= strlen(".service");
    }
    record->message = value_of(fields, FIELD_MESSAGE);
    if (fields_has(fields, FIELD_STATUS)) {
        record->request = fields_request(fields);
    }
}
