#include "engine/logs/template_text.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "engine/logs/exception.h"
#include "engine/logs/mask.h"
#include "engine/logs/request.h"
#include "engine/logs/secrets.h"
#include "engine/logs/skeleton.h"

static void skeleton_make(const LogOptions *options, Slice message, Skeleton *skeleton) {
    if (options->miner == MINER_COSINE) {
        skeleton_drop_numbers(message, skeleton);
    } else {
        skeleton_mask_digits(message, skeleton);
    }
}

static bool is_bare_request(const LogRecord *record) {
    return slice_is_empty(record->message) && record->request.status != 0;
}

uint64_t template_text_key(const LogRecord *record, const LogOptions *options) {
    Skeleton skeleton;
    uint64_t key = options->miner == MINER_WORDS ? record->skeleton : 0;
    if (is_bare_request(record)) {
        skeleton.length = request_describe(&record->request, true, skeleton.text);
        key = XXH3_64bits(skeleton.text, skeleton.length) + 1;
    } else if (key == 0) {
        skeleton_make(options, record->message, &skeleton);
        key = XXH3_64bits(skeleton.text, skeleton.length);
    }
    Exception exception = record->exception;
    if (!slice_is_empty(exception.type)) {
        key = XXH3_64bits_withSeed(exception.type.at, slice_length(exception.type), key);
    }
    if (!slice_is_empty(exception.message)) {
        skeleton_make(options, exception.message, &skeleton);
        key = XXH3_64bits_withSeed(skeleton.text, skeleton.length, key);
    }
    return key;
}

/* A secret made of letters would pass for a word, so it is first made a number. */
static char *mask_message(Slice message, const LogOptions *options, bool has_header) {
    message = slice_is_empty(message) ? slice_of("") : slice_head(message, SECRETS_MOST_BYTES);
    g_autofree char *masked = options->keeps_secrets ? NULL : secrets_mask(message, "0");
    Skeleton skeleton;
    skeleton_make(options, masked ? slice_of(masked) : message, &skeleton);
    return options->miner == MINER_COSINE
               ? g_strndup(skeleton.text, skeleton.length)
               : mask_variables((Slice){skeleton.text, skeleton.text + skeleton.length},
                                has_header);
}

static void append_part(GString *text, Slice part) {
    if (text->len > 0) {
        g_string_append(text, strchr(":.", text->str[text->len - 1]) ? " " : ": ");
    }
    g_string_append_len(text, part.at, (gssize)slice_length(part));
}

char *template_text_new(const LogRecord *record, const LogOptions *options) {
    char request[REQUEST_DESCRIPTION_BYTES];
    g_autofree char *message =
        is_bare_request(record)
            ? g_strndup(request, request_describe(&record->request, true, request))
            : mask_message(record->message, options, true);
    Slice type = exception_short_type(record->exception.type);
    if (slice_is_empty(type) && slice_is_empty(record->exception.message)) {
        return g_steal_pointer(&message);
    }
    g_autofree char *reason = mask_message(record->exception.message, options, false);
    bool has_reason = strstr(message, reason) != NULL;
    bool has_type = slice_is_empty(type) || slice_contains(slice_of(message), type);
    /* Some loggers make the exception's message their own. */
    bool is_reason = !has_type && g_str_equal(message, reason);
    GString *text = g_string_new(is_reason ? "" : message);
    if (!has_type || (!has_reason && !slice_is_empty(type))) {
        append_part(text, type);
    }
    if (*reason && (!has_reason || is_reason)) {
        append_part(text, slice_of(reason));
    }
    return g_string_free(text, false);
}
