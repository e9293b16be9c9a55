#include "serve/notify/notification.h"

#include "base/id.h"
#include "base/text.h"
#include "base/time_text.h"
#include "engine/diagnosis/runner_up.h"
#include "report/diagnosis_json.h"
#include "report/diagnosis_text.h"
#include "report/figures.h"
#include "report/seen_before.h"
#include "store/incidents.h"
#include "store/outbox.h"

enum { REPORT_WIDTH = 100, MOST_SLACK_BYTES = 3000 };

static const char *const EVENTS[] = {"opened", "changed", "merged", "resolved", "reminder"};

/* What every form of a message is made from. */
typedef struct {
    const Notification *message;
    const Diagnosis *diagnosis;
    char *summary;           /* one line */
    char *report;            /* as `culprit diagnose` prints it */
    char *url;               /* or NULL */
    const char *store_error; /* why the incident is not stored; or NULL */
} MessageContent;

static bool is_over(const Notification *message) {
    return message->event == EVENT_RESOLVED || message->event == EVENT_MERGED;
}

/* While a new cause has yet to stand its wait, the old one is given. */
static char *summary_format(const Notification *message, const Diagnosis *diagnosis,
                            bool is_stored) {
    static const char *const leads[] = {"Likely cause", "The likely cause is now",
                                        "Merged with another incident, of the same cause",
                                        "Resolved; likely cause", "Likely cause"};
    const TrackedIncident *subject = message->subject;
    bool is_changing = subject->cause != subject->latest && !is_over(message);
    g_autofree char *headline =
        is_changing ? g_strdup(subject->cause) : diagnosis_headline(diagnosis);
    g_autoptr(GString) line = g_string_new(NULL);
    g_string_printf(line, "%s: %s", leads[message->event], headline);
    g_string_replace(line, "  ", " ", 0);
    const Suspect *rival = is_changing ? NULL : runner_up_find(diagnosis);
    if (rival) {
        g_autofree char *probability = probability_format(rival->probability);
        g_string_append_printf(line, ", or %s %s", rival->component, probability);
    }
    if (!g_str_equal(diagnosis->instance, DEFAULT_INSTANCE)) {
        g_string_append_printf(line, " (on %s)", diagnosis->instance);
    }
    g_autofree char *seen = seen_before_sentence(diagnosis);
    if (seen) {
        g_string_append_printf(line, ". %s", seen);
    }
    if (!is_stored) {
        g_string_append(line, ". Not stored: culprit's store has failed");
    }
    return text_printable(line->str, -1);
}

static void webhook_write(JsonWriter *writer, const MessageContent *content) {
    const Notification *message = content->message;
    g_autofree char *time = instant_format(message->now);
    g_autofree char *key =
        g_strjoin("/", id_text(content->diagnosis->id).digits, EVENTS[message->event], time, NULL);
    json_begin_object(writer, NULL);
    json_write_integer(writer, "version", 1);
    json_write_string(writer, "key", key);
    json_write_string(writer, "event", EVENTS[message->event]);
    json_write_string(writer, "time", time);
    json_write_string(writer, "summary", content->summary);
    json_write_string(writer, "url", content->url);
    json_write_string(writer, "store_error", content->store_error);
    json_write_string(writer, "merged_into",
                      message->event == EVENT_MERGED ? id_text(message->subject->lead).digits
                                                     : NULL);
    json_begin_array(writer, "merged");
    for (guint i = 0; i < message->merged->len; i++) {
        json_write_string(writer, NULL,
                          id_text(g_array_index(message->merged, uint64_t, i)).digits);
    }
    json_end_array(writer);
    json_begin_object(writer, "incident");
    diagnosis_write_json_members(writer, content->diagnosis, false);
    json_end_object(writer);
    json_end_object(writer);
}

/* So that a label or a log line can neither mention anyone, nor leave its block. */
static void slack_append(GString *text, const char *plain) {
    for (const char *at = plain; *at && text->len < MOST_SLACK_BYTES; at = g_utf8_next_char(at)) {
        const char *escape = *at == '&'   ? "&amp;"
                             : *at == '<' ? "&lt;"
                             : *at == '>' ? "&gt;"
                             : *at == '`' ? "'"
                                          : NULL;
        g_string_append_len(text, escape ? escape : at, escape ? -1 : g_utf8_next_char(at) - at);
    }
}

static void slack_write(JsonWriter *writer, const MessageContent *content) {
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "Incident %.*s `", SHORT_ID_DIGITS,
                    id_text(content->diagnosis->id).digits);
    slack_append(text, content->summary);
    g_string_append_c(text, '`');
    if (content->url) {
        g_string_append_printf(text, "\n<%s>", content->url);
    }
    if (!is_over(content->message) || !content->message->subject->told) {
        g_string_append(text, "\n```\n");
        slack_append(text, content->report);
        g_string_append(text, text->len < MOST_SLACK_BYTES ? "```" : "…\n```\nThe report goes on.");
    }
    json_begin_object(writer, NULL);
    json_write_string(writer, "text", text->str);
    json_end_object(writer);
}

static void text_write_if_any(JsonWriter *writer, const char *key, const char *text) {
    if (text) {
        json_write_string(writer, key, text);
    }
}

/* Labels are an alert's identity, so nothing that may change is among them. */
static void labels_write(JsonWriter *writer, const Receiver *receiver, const Diagnosis *diagnosis) {
    static const char *const defaults[] = {"alertname", "CulpritDiagnosis", "severity", "info"};
    const GPtrArray *labels = receiver->labels;
    json_begin_object(writer, "labels");
    for (size_t d = 0; d < G_N_ELEMENTS(defaults); d += 2) {
        bool replaced = false;
        for (guint i = 0; i < labels->len; i += 2) {
            replaced |= g_str_equal(labels->pdata[i], defaults[d]);
        }
        text_write_if_any(writer, defaults[d], replaced ? NULL : defaults[d + 1]);
    }
    for (guint i = 0; i < labels->len; i += 2) {
        json_write_string(writer, labels->pdata[i], labels->pdata[i + 1]);
    }
    json_write_string(writer, "culprit_instance", diagnosis->instance);
    json_write_string(writer, OWN_ALERT_LABEL, id_text(diagnosis->id).digits);
    json_end_object(writer);
}

static void alert_write(JsonWriter *writer, const MessageContent *content,
                        const Receiver *receiver) {
    const Diagnosis *diagnosis = content->diagnosis;
    g_autofree char *start = instant_format(diagnosis->time.start);
    g_autofree char *end = is_over(content->message) ? instant_format(diagnosis->time.end) : NULL;
    json_begin_array(writer, NULL);
    json_begin_object(writer, NULL);
    labels_write(writer, receiver, diagnosis);
    json_begin_object(writer, "annotations");
    json_write_string(writer, "summary", content->summary);
    json_write_string(writer, "description", content->report);
    json_write_string(writer, "cause", content->message->subject->cause);
    text_write_if_any(writer, "slo", diagnosis->objective.text);
    text_write_if_any(writer, "store_error", content->store_error);
    text_write_if_any(writer, "known_as", diagnosis->recall_result.known_as);
    json_end_object(writer);
    json_write_string(writer, "startsAt", start);
    text_write_if_any(writer, "endsAt", end);
    text_write_if_any(writer, "generatorURL", content->url);
    json_end_object(writer);
    json_end_array(writer);
}

static void news_post(const MessageContent *content, const Receiver *receiver, Store *store) {
    bool is_alert = receiver->kind == RECEIVER_ALERTMANAGER;
    if (content->message->event == EVENT_REMINDER && !is_alert) {
        return;
    }
    JsonWriter *writer = json_writer_new();
    if (is_alert) {
        alert_write(writer, content, receiver);
    } else if (receiver->kind == RECEIVER_SLACK) {
        slack_write(writer, content);
    } else {
        webhook_write(writer, content);
    }
    g_autofree char *body = json_writer_finish(writer);
    /* Of an alert, only the latest state matters. */
    outbox_add(store, receiver->name, is_alert ? id_text(content->diagnosis->id).digits : NULL,
               body, content->message->now);
}

void notification_post(const Config *config, const Notification *message, Store *store) {
    const ServeConfig *serve = &config->serve;
    g_autoptr(PastIncidents) past =
        serve->receivers->len > 0 ? store_load_past_incidents(store, NULL) : NULL;
    g_autoptr(Diagnosis) diagnosis =
        past ? store_recall_incident(store, message->subject->id, past, NULL) : NULL;
    if (!diagnosis) {
        return;
    }
    g_auto(Page) page = page_make((PageStyle){REPORT_WIDTH, .zone = config->time.zone});
    diagnosis_write_text(&page, diagnosis);
    g_autofree char *summary = summary_format(message, diagnosis, !store->stands_in_for);
    g_autofree char *url =
        serve->url && !store->stands_in_for
            ? g_strconcat(serve->url, g_str_has_suffix(serve->url, "/") ? "" : "/", "#/incidents/",
                          id_text(diagnosis->id).digits, NULL)
            : NULL;
    MessageContent content = {message,        diagnosis, summary,
                              page.text->str, url,       store->stands_in_for};
    for (guint i = 0; i < serve->receivers->len; i++) {
        news_post(&content, &g_array_index(serve->receivers, Receiver, i), store);
    }
}
