/* Loki has no cursor, and times can tie. So of a full page, the entries at its last instant are
 * dropped, and the next page starts at that instant. Stretches are paged side by side, the latest
 * first; one that is not finished is left out from where it stopped. */
#include "ingest/loki/loki.h"

#include "base/array.h"
#include "base/error.h"
#include "base/time_text.h"
#include "engine/series/series_query.h"
#include "ingest/loki/loki_page.h"
#include "ingest/prometheus/matchers.h"

enum {
    PAGE_LINES = 5000,
    USUAL_MOST_LINES = 2000000,
    STRETCHES_AT_ONCE = 8,
    NANOSECONDS = 1000000
};

#define STRETCH_MS (15 * MINUTE_MS)

typedef struct {
    Loki *loki;
    Notices *notices;
    size_t page_lines;
    size_t most_lines;
    GArray *stretches; /* LokiRange, the latest first */
} Paging;

typedef struct {
    Paging *paging;
    int rank;
    int64_t next; /* these two in nanoseconds */
    int64_t end;
    size_t asked; /* the limit of the page that is on its way */
    size_t line_count;
    GString *text;
    GError *failure;
} LokiRange;

Loki *loki_open(const ServerConfig *config, const int *stop, GError **error) {
    g_autoptr(Loki) loki = g_new(Loki, 1);
    *loki = (Loki){config, .api.client = server_client_new(config, stop, error)};
    if (!loki->api.client) {
        return NULL;
    }
    loki->api.name = http_client_name(loki->api.client);
    if (config->match && strchr(config->match, '{')) {
        loki->query = g_strdup(config->match);
    } else if (config->match) {
        g_autofree char *matchers = promql_read_matchers(config->match, error);
        if (!matchers) {
            g_prefix_error(error, "--streams: ");
            return NULL;
        }
        loki->query = g_strdup_printf("{%s}", matchers);
    }
    return g_steal_pointer(&loki);
}

void loki_free(Loki *loki) {
    if (loki) {
        http_client_free(loki->api.client);
        g_free(loki->query);
        g_free(loki);
    }
}

static GString *path_new(const char *endpoint, int64_t start, int64_t end) {
    GString *path = g_string_new(NULL);
    g_string_printf(path, "/loki/api/v1/%s?start=%" G_GINT64_FORMAT "&end=%" G_GINT64_FORMAT,
                    endpoint, start, end);
    return path;
}

/* Streams may be named after a namespace too, as in "shop/web", or be a unit, "web.service". */
static char *matcher_for(const GPtrArray *components, const char *key) {
    g_autoptr(GString) pattern = g_string_new(NULL);
    for (guint i = 0; components && i < components->len; i++) {
        g_autofree char *literal = g_regex_escape_string(components->pdata[i], -1);
        g_string_append_printf(pattern,
                               g_str_equal(key, "unit") ? "%s%s|%s\\.service" : "%s%s|.+/%s",
                               i > 0 ? "|" : "", literal, literal);
    }
    GString *matcher = g_string_new(NULL);
    query_append_matcher(matcher, key, "=~", pattern->len > 0 ? pattern->str : ".+");
    return g_string_free(matcher, false);
}

static bool has_key(const JsonNode *labels, const char *key) {
    bool found = false;
    for (size_t i = 0; i < json_child_count(labels) && !found; i++) {
        found = g_str_equal(json_item(labels, i)->text, key);
    }
    return found;
}

/* A selector cannot ask for one label or another, but a filter after it can. */
static char *query_for(const Loki *loki, const char *key, bool has_units) {
    g_autofree char *named = matcher_for(loki->components, key);
    if (!has_units || g_str_equal(key, "unit") || !loki->components || loki->components->len == 0) {
        return g_strdup_printf("{%s}", named);
    }
    g_autofree char *all = matcher_for(NULL, key);
    g_autofree char *units = matcher_for(loki->components, "unit");
    return g_strdup_printf("{%s} | %s or %s", all, named, units);
}

/* Selects all the streams that have the best label to name a component by. */
static bool choose_query(Loki *loki, TimeRange range, GError **error) {
    g_autoptr(GString) path =
        path_new("labels", range.start * NANOSECONDS, range.end * NANOSECONDS);
    g_auto(JsonTree) tree = {0};
    const JsonNode *labels = api_get(&loki->api, path->str, &tree, error);
    for (const char *const *key = LOKI_COMPONENT_KEYS; labels && *key; key++) {
        if (has_key(labels, *key)) {
            loki->query = query_for(loki, *key, has_key(labels, "unit"));
            return true;
        }
    }
    return labels && error_set(error, ERROR_INPUT,
                               "%s has no streams with a label such as service_name, app or job at "
                               "that time; select some with --streams",
                               loki->api.name);
}

static HttpHandler page_answered;

/* Only it and the later ones count, so which lines are kept does not depend on which page came
 * first. */
static bool stretch_fits(LokiRange *stretch) {
    const Paging *paging = stretch->paging;
    size_t lines = 0;
    for (int i = 0; i <= stretch->rank; i++) {
        lines += g_array_index(paging->stretches, LokiRange, i).line_count;
    }
    return lines <= paging->most_lines ||
           error_set(&stretch->failure, ERROR_LIMIT,
                     "there are too many lines; select fewer with --streams, or raise max_lines");
}

static void page_ask(LokiRange *stretch) {
    Loki *loki = stretch->paging->loki;
    g_autoptr(GString) path = path_new("query_range", stretch->next, stretch->end);
    stretch->asked = stretch->paging->page_lines;
    g_string_append_printf(path, "&direction=forward&limit=%zu", stretch->asked);
    http_form_add(path, "query", loki->query);
    if (loki->api.journal) {
        JournalEntry entry = {g_strdup(path->str), .query = g_strdup(loki->query),
                              .range = {stretch->next / NANOSECONDS, stretch->end / NANOSECONDS}};
        g_array_append_val(loki->api.journal, entry);
    } else {
        http_client_submit(loki->api.client, &(HttpRequest){.path = path->str}, stretch->rank,
                           page_answered, stretch);
    }
}

/* A server may allow shorter pages than most do, and then says how long. Its own parts pass on no
 * more than 4 MB at once by default, which long lines soon fill: that is a 413 or a 500. */
static bool page_shorten(LokiRange *stretch, const HttpResponse *response) {
    const char *limit =
        strstr(response->problem, "max entries limit") ? strrchr(response->problem, '>') : NULL;
    bool is_too_large = response->outcome == HTTP_TOO_LARGE || response->status == 413 ||
                        strstr(response->problem, "message larger than max");
    size_t lines = limit          ? g_ascii_strtoull(limit + 1, NULL, 10)
                   : is_too_large ? stretch->asked / 4
                                  : 0;
    if (lines < 2 || lines >= stretch->asked) {
        return false;
    }
    stretch->paging->page_lines = MIN(lines, stretch->paging->page_lines);
    return true;
}

static void page_take(LokiRange *stretch, const GArray *page) {
    Paging *paging = stretch->paging;
    const LokiEntry *entries = (const LokiEntry *)page->data;
    int64_t start = stretch->next;
    stretch->next = page->len < stretch->asked ? stretch->end : entries[page->len - 1].time;
    if (stretch->next <= start) {
        g_autofree char *time = instant_format(start / NANOSECONDS);
        notices_warn(paging->notices,
                     "%s has %zu or more lines at the one instant %s, and any beyond those were "
                     "left out; select fewer with --streams",
                     paging->loki->api.name, stretch->asked, time);
        stretch->next = start + 1;
    }
    stretch->next = MIN(stretch->next, stretch->end);
    for (guint i = 0; i < page->len && entries[i].time < stretch->next; i++) {
        if (entries[i].time >= start) {
            loki_entry_append(stretch->text, &entries[i]);
            stretch->line_count++;
        }
    }
}

static void page_answered(HttpResponse *response, void *data) {
    LokiRange *stretch = data;
    if (response->problem && !page_shorten(stretch, response)) {
        api_fail(response, &stretch->failure);
        return;
    }
    if (!response->problem) {
        g_auto(JsonTree) tree = {0};
        g_autoptr(GArray) page = loki_page_read(&stretch->paging->loki->api, response->body, &tree,
                                                stretch->paging->notices, &stretch->failure);
        if (!page) {
            return;
        }
        page_take(stretch, page);
    }
    if (stretch->next < stretch->end && stretch_fits(stretch)) {
        page_ask(stretch);
    }
}

/* The lines up to the latest failure would make the hole after them look like silence. */
static GString *stretches_join(LokiRange *stretches, size_t count, TimeRange range,
                               Notices *notices, GError **error) {
    size_t whole = 0;
    while (whole < count && !stretches[whole].failure &&
           (whole == 0 || stretch_fits(&stretches[whole]))) {
        whole++;
    }
    if (whole == 0 && count > 0 && stretches[0].text->len == 0) {
        g_propagate_error(error, g_error_copy(stretches[0].failure));
        return NULL;
    }
    if (whole < count) {
        TimeRange kept = {stretches[whole].end / NANOSECONDS, range.end};
        kept = whole > 0 ? kept
                         : (TimeRange){MAX(range.start, range.end - STRETCH_MS),
                                       stretches[0].next / NANOSECONDS};
        g_autofree char *times = time_range_format(kept);
        notices_warn(notices, "logs outside %s were left out: %s", times,
                     stretches[whole].failure->message);
    }
    GString *text = g_string_new(NULL);
    for (size_t i = MIN(MAX(whole, 1), count); i-- > 0;) {
        g_string_append_len(text, stretches[i].text->str, (gssize)stretches[i].text->len);
    }
    return text;
}

static void stretch_clear(void *data) {
    LokiRange *stretch = data;
    g_string_free(stretch->text, true);
    g_clear_error(&stretch->failure);
}

GString *loki_fetch(Loki *loki, TimeRange range, Notices *notices, GError **error) {
    if (!loki->query && !choose_query(loki, range, error)) {
        return NULL;
    }
    g_autoptr(GArray) stretches = array_new(sizeof(LokiRange), stretch_clear);
    Paging paging = {loki, notices, PAGE_LINES,
                     loki->config->most ? loki->config->most : USUAL_MOST_LINES, stretches};
    for (TimeMs end = range.end; end > range.start; end -= STRETCH_MS) {
        LokiRange stretch = {&paging, (int)stretches->len,
                             MAX(range.start, end - STRETCH_MS) * NANOSECONDS, end * NANOSECONDS,
                             .text = g_string_new(NULL)};
        g_array_append_val(stretches, stretch);
    }
    for (guint i = 0; i < stretches->len; i++) {
        LokiRange *stretch = &g_array_index(stretches, LokiRange, i);
        if (stretch_fits(stretch)) {
            page_ask(stretch);
        }
        if (i % STRETCHES_AT_ONCE == STRETCHES_AT_ONCE - 1) {
            http_client_run(loki->api.client);
        }
    }
    http_client_run(loki->api.client);
    return stretches_join((LokiRange *)stretches->data, stretches->len, range, notices, error);
}
