#include "engine/logs/template.h"

#include "engine/logs/parsed_line.h"
#include "engine/logs/secrets.h"

enum {
    MOST_ALIASES = 64,
    EXAMPLE_BYTES = 1024, /* a long line, or the top of a stack trace */
};

static void example_clear(LogExample *example) {
    if (example->text) {
        g_string_free(g_steal_pointer(&example->text), true);
    }
}

static void occurrences_free(void *data) {
    Occurrences *occurrences = data;
    g_array_unref(occurrences->tally);
    for (size_t i = 0; i < TEMPLATE_EXAMPLES; i++) {
        example_clear(&occurrences->examples[i]);
    }
    g_free(occurrences);
}

LogTemplate *template_new(uint64_t id, uint64_t family, const char *text, LogLevel level) {
    LogTemplate *template = g_new(LogTemplate, 1);
    *template = (LogTemplate){.id = id,
                              .family = family,
                              .text = g_strdup(text),
                              .level = level,
                              .aliases = g_array_new(false, false, sizeof(uint64_t)),
                              .occurrences = g_ptr_array_new_with_free_func(occurrences_free)};
    return template;
}

void template_free(LogTemplate *template) {
    g_free(template->text);
    g_array_unref(template->aliases);
    g_ptr_array_unref(template->occurrences);
    g_free(template);
}

Occurrences *template_occurrences(LogTemplate *template, const char *component) {
    for (guint i = 0; i < template->occurrences->len; i++) {
        Occurrences *occurrences = template->occurrences->pdata[i];
        if (occurrences->component == component) {
            return occurrences;
        }
    }
    Occurrences *occurrences = g_new(Occurrences, 1);
    *occurrences =
        (Occurrences){.template = template, .component = component, .tally = log_tally_new()};
    g_ptr_array_add(template->occurrences, occurrences);
    return occurrences;
}

/* Free places are filled; then the commoner message's examples push out all but the first. */
static void take_examples(Occurrences *occurrences, Occurrences *other) {
    size_t taken = 0;
    for (size_t i = 0; i < TEMPLATE_EXAMPLES && other->examples[taken].text; i++) {
        LogExample *example = &occurrences->examples[i];
        if (!example->text || (i > 0 && other->count > occurrences->count)) {
            example_clear(example);
            *example = other->examples[taken];
            other->examples[taken++].text = NULL;
        }
    }
}

void template_absorb(LogTemplate *template, LogTemplate *other) {
    for (guint i = 0; i < other->occurrences->len; i++) {
        Occurrences *from = other->occurrences->pdata[i];
        Occurrences *to = template_occurrences(template, from->component);
        take_examples(to, from);
        to->count += from->count;
        to->worst_status = MAX(to->worst_status, from->worst_status);
        to->has_exception |= from->has_exception;
        to->span = time_range_hull(to->span, from->span);
        log_tally_add_all(to->tally, from->tally);
    }
    g_ptr_array_set_size(other->occurrences, 0);
    other->merged_into = template;
}

LogTemplate *template_excerpt(const LogTemplate *template, TimeRange keep) {
    LogTemplate *copy =
        template_new(template->id, template->family, template->text, template->level);
    template_add_aliases(copy, template);
    for (guint i = 0; i < template->occurrences->len; i++) {
        const Occurrences *from = template->occurrences->pdata[i];
        Occurrences *to = template_occurrences(copy, from->component);
        log_tally_add_all(to->tally, from->tally);
        to->count = log_tally_cut(to->tally, keep);
        to->span = time_range_intersection(from->span, keep);
        to->worst_status = from->worst_status;
        to->has_exception = from->has_exception;
        LogExample *next = to->examples;
        for (const LogExample *example = from->examples;
             example < from->examples + TEMPLATE_EXAMPLES; example++) {
            if (example->text) {
                *next = *example;
                next++->text = g_string_new_len(example->text->str, (gssize)example->text->len);
            }
        }
        if (to->count == 0) {
            g_ptr_array_remove_index(copy->occurrences, copy->occurrences->len - 1);
        }
    }
    return copy;
}

static void add_alias(LogTemplate *template, uint64_t id) {
    GArray *aliases = template->aliases;
    guint place = 0;
    while (place < aliases->len && g_array_index(aliases, uint64_t, place) < id) {
        place++;
    }
    bool known = place < aliases->len && g_array_index(aliases, uint64_t, place) == id;
    if (!known && id != template->id && aliases->len < MOST_ALIASES) {
        g_array_insert_val(aliases, place, id);
    }
}

void template_add_aliases(LogTemplate *template, const LogTemplate *other) {
    add_alias(template, other->id);
    for (guint i = 0; i < other->aliases->len; i++) {
        add_alias(template, g_array_index(other->aliases, uint64_t, i));
    }
}

LogTemplate *template_final(LogTemplate *template) {
    while (template->merged_into) {
        template = template->merged_into;
    }
    return template;
}

uint64_t template_count(const LogTemplate *template) {
    uint64_t count = 0;
    for (guint i = 0; i < template->occurrences->len; i++) {
        count += ((const Occurrences *)template->occurrences->pdata[i])->count;
    }
    return count;
}

bool template_is_overflow(const LogTemplate *template) {
    return g_str_equal(template->text, TEMPLATE_OVERFLOW_TEXT);
}

/* The examples are the first record, and the latest two whose number is a power of two: when a
 * message surges, one of those falls in the surge. */
void occurrences_add(Occurrences *occurrences, const LogRecord *record, uint32_t second) {
    uint64_t before = occurrences->count;
    uint64_t number = occurrences->count += record->repeats + 1;
    occurrences->worst_status = MAX(occurrences->worst_status, record->request.status);
    occurrences->has_exception |= !slice_is_empty(record->exception.type);
    if (record->time != NO_TIME) {
        occurrences->span =
            time_range_hull(occurrences->span, (TimeRange){record->time, record->time + 1});
        log_tally_add(occurrences->tally, second, record->repeats + 1);
    }
    bool passed_a_power = (before ^ number) > before;
    if (passed_a_power) {
        LogExample *example =
            &occurrences->examples[before == 0 ? 0 : 1 + g_bit_storage(number) % 2];
        Slice text = slice_head(record->text, RECORD_TEXT_BYTES);
        example_clear(example);
        example->time = record->time;
        example->text = g_string_new_len(text.at, (gssize)slice_length(text));
    }
}

const char *occurrences_example(const Occurrences *occurrences, TimeRange range) {
    const LogExample *nearest = NULL;
    TimeMs least = INT64_MAX;
    for (size_t i = 0; i < TEMPLATE_EXAMPLES; i++) {
        const LogExample *example = &occurrences->examples[i];
        TimeMs distance = MAX(0, MAX(range.start - example->time, example->time - range.end + 1));
        if (example->text && distance < least) {
            nearest = example;
            least = distance;
        }
    }
    return nearest ? nearest->text->str : NULL;
}

/* In that order: a URL's password is known only by the "@" after it. */
void occurrences_finish_examples(Occurrences *occurrences, bool keeps_secrets) {
    for (size_t i = 0; i < TEMPLATE_EXAMPLES; i++) {
        GString *text = occurrences->examples[i].text;
        if (text) {
            size_t spare = text->len > EXAMPLE_BYTES ? text->len - EXAMPLE_BYTES : 0;
            if (!keeps_secrets) {
                secrets_hide(text);
            }
            g_string_truncate(text, MIN(text->len - MIN(spare, text->len), EXAMPLE_BYTES));
        }
    }
}
