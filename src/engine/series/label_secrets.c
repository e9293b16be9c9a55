/* A label is searched as `key=value`, as a log would have it, and only when it is first met. So a
 * series costs one look-up per label. */
#include "engine/series/label_secrets.h"

#include "base/names.h"
#include "base/text.h"
#include "engine/logs/redactor.h"
#include "engine/logs/secrets.h"
#include "engine/series/slo_mention.h"

struct LabelSecrets {
    const char *const *objectives;
    const GPtrArray *slo_secrets;
    GStringChunk *texts;
    GHashTable *shown;    /* "key=value" -> the value as it is shown, or NULL if that is itself */
    GHashTable *counts;   /* "key=masked value" -> how many values have been masked so */
    GHashTable *restored; /* "key=value" of an earlier run -> whether no secret has taken it yet */
    GString *pair;
    Redactor *redactor; /* that knows `slo_secrets`; made when first needed */
};

LabelSecrets *label_secrets_new(const ReadOptions *options) {
    LabelSecrets *secrets = g_new(LabelSecrets, 1);
    *secrets = (LabelSecrets){options->objectives,
                              options->slo_secrets,
                              g_string_chunk_new(4096),
                              g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                              g_hash_table_new(g_str_hash, g_str_equal),
                              g_hash_table_new(g_str_hash, g_str_equal),
                              g_string_new(NULL),
                              NULL};
    return secrets;
}

void label_secrets_free(LabelSecrets *secrets) {
    g_hash_table_unref(secrets->shown);
    g_hash_table_unref(secrets->counts);
    g_hash_table_unref(secrets->restored);
    g_string_chunk_free(secrets->texts);
    g_string_free(secrets->pair, true);
    redactor_free(secrets->redactor);
    g_free(secrets);
}

static gboolean is_plain(void *pair G_GNUC_UNUSED, void *shown, void *data G_GNUC_UNUSED) {
    return !shown;
}

void label_secrets_trim(LabelSecrets *secrets, const ReadOptions *options) {
    secrets->objectives = options->objectives;
    secrets->slo_secrets = options->slo_secrets;
    g_clear_pointer(&secrets->redactor, redactor_free);
    g_hash_table_foreach_remove(secrets->shown, is_plain, NULL);
}

/* NULL if there is nothing to hide. What is too long to search is hidden too. */
static char *pair_mask(const GString *pair, size_t key_length) {
    size_t length = MIN(pair->len, SECRETS_MOST_BYTES);
    g_autofree char *masked = secrets_mask((Slice){pair->str, pair->str + length}, SECRET_MASK);
    if (!masked && length == pair->len) {
        return NULL;
    }
    masked = masked ? masked : g_strndup(pair->str, length);
    if (strncmp(masked, pair->str, key_length) != 0 ||
        (key_length > 0 && secrets_is_key((Slice){pair->str, pair->str + key_length - 1}))) {
        return g_strdup_printf("%.*s" SECRET_MASK, (int)key_length, pair->str);
    }
    return g_strconcat(masked, length < pair->len ? SECRET_MASK : "", NULL);
}

/* NULL if no SLO spells a secret. */
static Redactor *slo_redactor(LabelSecrets *secrets) {
    if (!secrets->redactor && secrets->slo_secrets && secrets->slo_secrets->len > 0) {
        secrets->redactor = redactor_new_knowing(secrets->slo_secrets);
    }
    return secrets->redactor;
}

/* The pair's value as an SLO has it, with stand-ins; NULL if none has. A metric may be PromQL. */
static const char *value_as_in_slo(LabelSecrets *secrets, size_t key_length) {
    Redactor *redactor = slo_redactor(secrets);
    if (!redactor) {
        return NULL;
    }
    const char *pair = secrets->pair->str;
    g_autofree char *value = key_length > 0
                                 ? redact_value(redactor, (Slice){pair, pair + key_length - 1},
                                                slice_of(pair + key_length))
                                 : redact_matchers(redactor, pair);
    return value && strstr(value, SECRET_STAND_IN_START) &&
                   slo_mention_spells(secrets->objectives, value)
               ? g_string_chunk_insert_const(secrets->texts, value)
               : NULL;
}

static const char *value_first_shown(LabelSecrets *secrets, size_t key_length) {
    g_autofree char *masked = pair_mask(secrets->pair, key_length);
    if (!masked || g_hash_table_contains(secrets->restored, secrets->pair->str) ||
        slo_mention_spells(secrets->objectives, secrets->pair->str + key_length)) {
        return NULL;
    }
    const char *spelled = value_as_in_slo(secrets, key_length);
    if (spelled) {
        return spelled;
    }
    char *pair = g_string_chunk_insert_const(secrets->texts, masked);
    unsigned count = GPOINTER_TO_UINT(g_hash_table_lookup(secrets->counts, pair)) + 1;
    if (count == 2 && g_hash_table_lookup(secrets->restored, pair)) {
        g_hash_table_insert(secrets->restored, pair, GINT_TO_POINTER(false));
        count = 1;
    }
    g_hash_table_insert(secrets->counts, pair, GUINT_TO_POINTER(count));
    const char *value = pair + key_length;
    const char *mask = strstr(value, SECRET_MASK);
    const char *rest = mask ? mask + strlen(SECRET_MASK) : "";
    g_autofree char *numbered =
        g_strdup_printf("%.*s%u%s", (int)(strlen(value) - strlen(rest)), value, count, rest);
    return count == 1 ? value : g_string_chunk_insert(secrets->texts, numbered);
}

/* `key` is empty for a metric. */
static const char *value_shown(LabelSecrets *secrets, const char *key, const char *value) {
    GString *pair = g_string_append(g_string_assign(secrets->pair, key), *key ? "=" : "");
    size_t key_length = pair->len;
    g_string_append(pair, value);
    void *shown = NULL;
    if (!g_hash_table_lookup_extended(secrets->shown, pair->str, NULL, &shown)) {
        shown = (char *)value_first_shown(secrets, key_length);
        g_hash_table_insert(secrets->shown, g_strdup(pair->str), shown);
    }
    return shown ? shown : value;
}

static void value_restore(LabelSecrets *secrets, const char *key, const char *value) {
    const char *mask = strstr(value, SECRET_MASK);
    g_autofree char *pair = mask ? g_strconcat(key, *key ? "=" : "", value, NULL) : NULL;
    if (!pair || g_hash_table_contains(secrets->restored, pair)) {
        return;
    }
    const char *digits = mask + strlen(SECRET_MASK);
    const char *rest = digits + strspn(digits, G_CSET_DIGITS);
    guint64 number = rest > digits ? MIN(g_ascii_strtoull(digits, NULL, 10), G_MAXINT) : 1;
    g_autofree char *unnumbered =
        g_strdup_printf("%.*s%s", (int)(strlen(pair) - strlen(digits)), pair, rest);
    char *form = g_string_chunk_insert_const(secrets->texts, unnumbered);
    unsigned count = GPOINTER_TO_UINT(g_hash_table_lookup(secrets->counts, form));
    g_hash_table_insert(secrets->counts, form, GUINT_TO_POINTER(MAX(count, (unsigned)number)));
    g_hash_table_insert(secrets->restored, g_string_chunk_insert_const(secrets->texts, pair),
                        GINT_TO_POINTER(count == 0));
}

void label_secrets_restore(LabelSecrets *secrets, const SeriesInfo *info) {
    value_restore(secrets, "", info->metric);
    for (size_t i = 0; i < info->label_count; i++) {
        value_restore(secrets, info->labels[i].key, info->labels[i].value);
    }
}

bool metric_may_hold_secret(const char *metric) {
    const char *colon = strchr(metric, ':');
    bool is_rule = colon && colon != strrchr(metric, ':') &&
                   !metric[strspn(metric, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_:")];
    return (strpbrk(metric, "=@:/") && !is_rule) || strstr(metric, SECRET_STAND_IN_START);
}

SeriesInfo *label_secrets_mask(LabelSecrets *secrets, SeriesInfo *info) {
    const char *metric = metric_may_hold_secret(info->metric)
                             ? value_shown(secrets, "", info->metric)
                             : info->metric;
    g_autofree Label *labels = NULL;
    for (size_t i = 0; i < info->label_count; i++) {
        const char *value = value_shown(secrets, info->labels[i].key, info->labels[i].value);
        if (value != info->labels[i].value) {
            labels = labels ? labels : g_memdup2(info->labels, info->label_count * sizeof *labels);
            labels[i].value = value;
        }
    }
    if (!labels && metric == info->metric) {
        return info;
    }
    g_autoptr(SeriesInfo) plain = info;
    g_autofree char *name =
        series_name_format(metric, labels ? labels : plain->labels, plain->label_count);
    SeriesInfo *masked = series_info_renamed(plain, name);
    if (masked->query && slo_redactor(secrets)) {
        g_autofree char *query = redact_matchers(secrets->redactor, masked->query);
        masked->query = name_intern(query);
    }
    return masked;
}

char *series_name_excerpt(const char *name) {
    g_autoptr(GString) text = g_string_new(name);
    secrets_hide(text);
    return text_excerpt(text->str, -1);
}
