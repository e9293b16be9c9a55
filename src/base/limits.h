/* base/limits.h: the stated limits on input. Past one, a reader stops with ERROR_LIMIT.
 * Each is set well above what users bring. */
#pragma once

#include <stddef.h>

#define MEBIBYTE ((size_t)1 << 20)

/* Compressed input may grow this many times over; metrics and logs grow 5 to 100 times. The first
 * LIMIT_EXPANSION_FREE_BYTES are exempt, since a small file can be all one repeated line. */
#define LIMIT_EXPANSION 1000
#define LIMIT_EXPANSION_FREE_BYTES (256 * MEBIBYTE)

/* A line of a metrics file: room for a header that names a million series. */
#define LIMIT_LINE_BYTES (256 * MEBIBYTE)

/* A series' name, labels included. */
#define LIMIT_NAME_BYTES ((size_t)16 * 1024)

/* Series and epochs in one frame, and their product in one that the library's caller fills. */
#define LIMIT_SERIES ((size_t)4000000)
#define LIMIT_EPOCHS ((size_t)10000000)
#define LIMIT_CELLS ((size_t)4000000000)

/* What the series of one diagnosis may take, unless --memory-limit says otherwise. */
#define LIMIT_MEMORY_BYTES (8192 * MEBIBYTE)

/* Arrays and objects inside one another, in JSON and YAML; parentheses in an SLO. */
#define LIMIT_NESTING 64

/* culprit.yaml or a topology; an SLO's text. */
#define LIMIT_CONFIG_BYTES (16 * MEBIBYTE)
#define LIMIT_OBJECTIVE_BYTES ((size_t)32 * 1024)

/* One incident, model or template of a store's export, once read. */
#define LIMIT_EXPORTED_BYTES (64 * MEBIBYTE)

/* One answer of a server, once decompressed; a file that holds a token or a password. */
#define LIMIT_ANSWER_BYTES (256 * MEBIBYTE)
#define LIMIT_SECRET_BYTES ((size_t)64 * 1024)

/* One request that is pushed to the service: its bytes, also once decompressed, and its samples,
 * spans or log records. */
#define LIMIT_PUSHED_BYTES (64 * MEBIBYTE)
#define LIMIT_PUSHED_POINTS ((size_t)2000000)

/* What one request or line of OTLP is decoded to. */
#define LIMIT_DECODED_BYTES (256 * MEBIBYTE)

/* One message between the workers of a fleet, once decompressed. */
#define LIMIT_MESSAGE_BYTES (32 * MEBIBYTE)

/* Change events in one file, and components that have an access trace. */
#define LIMIT_CHANGES ((size_t)100000)
#define LIMIT_ACCESS_TRACES ((size_t)64)

/* A component's accesses, at 16 bytes each. Past this, its keys are sampled. */
#define LIMIT_ACCESSES_KEPT ((size_t)4000000)

/* One trace. What is past either is cut, with a warning. */
#define LIMIT_TRACE_SPANS ((size_t)20000)
#define LIMIT_TRACE_DEPTH ((size_t)1000)

/* One span in a document of many; spans in one line, or before their service's name. */
#define LIMIT_SPAN_BYTES (4 * MEBIBYTE)
#define LIMIT_BATCH_SPANS ((size_t)1 << 20)

/* Names in spans. The rest count as one: past the last limit, the rarest do. */
#define LIMIT_TRACED_SERVICES ((size_t)5000)
#define LIMIT_OPERATIONS_PER_SERVICE ((size_t)5000)
#define LIMIT_OPERATION_SERIES ((size_t)50)

/* Of one histogram in OTLP. One with more gives only its count and its sum. */
#define LIMIT_BUCKETS ((size_t)256)

/* In which spans start: two years. */
#define LIMIT_TRACED_MINUTES ((size_t)1 << 20)

/* Series of which every pair is fitted: half a million mixtures. */
#define LIMIT_SERIES_PAIRED ((size_t)1000)

/* Rows of a file of labelled windows. Each is diagnosed twice. */
#define LIMIT_LABELLED_WINDOWS ((size_t)10000)

/* That one diagnosis plans to fetch from a Prometheus; each takes 16 bytes. */
#define LIMIT_FETCHED_SAMPLES ((size_t)200000000)

/* What --save writes, before it is compressed. */
#define LIMIT_BUNDLE_BYTES (2048 * MEBIBYTE)
