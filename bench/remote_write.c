/* Sends a made-up estate by remote write: usage URL SERVICES START_MS FIRST END BATCH FAULT.
 *
 * Each service has ten pods of 50 series, every 15 s; half are counters. A tenth of the pods are
 * replaced in 360 epochs. It sends the epochs from FIRST up to END, BATCH of them to a series in
 * each request. From the epoch FAULT on, the disk of the service two thirds down is busy, which
 * slows all that call it. Service n calls 4n + 1 to 4n + 4. The same arguments send the same bytes.
 */
#include <curl/curl.h>
#include <stdio.h>
#include <stdlib.h>

#include "support/write_builder.h"

enum { PODS = 10, VARIANTS = 5, FAN_OUT = 4, POD_LIFE_EPOCHS = 3600, MOST_BATCH = 64 };
enum { REQUEST_SERIES = 2000, MOST_TRIES = 600 }; /* Prometheus 3's max_samples_per_send */
#define STEP_MS (15 * SECOND_MS)

static const struct {
    const char *name;
    const char *label;
    double level; /* of a counter, per second */
    bool is_counter;
} METRICS[] = {
    {"request_latency_seconds", "route", 0.05, false},
    {"disk_busy_percent", "device", 15, false},
    {"client_latency_seconds", "route", 0.03, false},
    {"memory_used_bytes", "pool", 4e8, false},
    {"queue_depth", "queue", 40, false},
    {"served_requests_total", "route", 200, true},
    {"request_errors_total", "route", 2, true},
    {"cpu_busy_seconds_total", "core", 0.3, true},
    {"network_received_bytes_total", "device", 2e6, true},
    {"cache_hits_total", "cache", 900, true},
};
enum { LATENCY, DISK, CLIENT_LATENCY, POD_SERIES = VARIANTS * G_N_ELEMENTS(METRICS) };

typedef struct {
    int64_t generation; /* that `labels` are of; -1 for none */
    GString *labels[POD_SERIES];
} Pod;

typedef struct {
    size_t services;
    TimeMs start;
    int64_t fault;
    bool *slowed; /* per service */
    Pod *pods;
    CURL *curl;
    GString *request;
    GString *packed;
    size_t waiting; /* series in the request */
    uint64_t samples;
} Sender;

/* The finaliser of SplitMix64. */
static uint64_t scramble(uint64_t bits) {
    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    return bits ^ bits >> 31;
}

static int64_t age_of(size_t pod, int64_t epoch) {
    return epoch + (int64_t)(scramble(pod + 1) % POD_LIFE_EPOCHS);
}

static void pod_name(Pod *pod, size_t index, int64_t generation) {
    static const char letters[] = "bcdfghjklmnpqrstvwxz";
    uint64_t bits = scramble(index << 20 | (uint64_t)generation);
    char suffix[6] = {0};
    for (size_t i = 0; i < 5; i++, bits /= sizeof letters - 1) {
        suffix[i] = letters[bits % (sizeof letters - 1)];
    }
    g_autoptr(GString) name = g_string_new(NULL);
    for (size_t i = 0; i < POD_SERIES; i++) {
        g_string_printf(name,
                        "%s{job=\"service%zu\",namespace=\"shop\",pod=\"service%zu-7d9f8c6b5-%s\","
                        "instance=\"10.%d.%zu.%zu:8080\",%s=\"%zu\"}",
                        METRICS[i / VARIANTS].name, index / PODS, index / PODS, suffix,
                        (int)generation, index / 250, index % 250, METRICS[i / VARIANTS].label,
                        i % VARIANTS);
        pod->labels[i] = pod->labels[i] ? g_string_truncate(pod->labels[i], 0) : g_string_new(NULL);
        write_labels(pod->labels[i], name->str);
    }
    pod->generation = generation;
}

static double value_of(const Sender *sender, size_t pod, size_t series, int64_t epoch) {
    size_t metric = series / VARIANTS;
    uint64_t bits = scramble(((pod * POD_SERIES + series) << 24) + (uint64_t)epoch + 1);
    double noise = (double)((bits & 255) + (bits >> 8 & 255) + (bits >> 16 & 255)) / 765 - 0.5;
    if (METRICS[metric].is_counter) {
        double epochs = (double)(age_of(pod, epoch) % POD_LIFE_EPOCHS + 1) + noise / 2;
        return (double)(int64_t)(1000 * METRICS[metric].level * epochs * STEP_MS / SECOND_MS) /
               1000;
    }
    size_t service = pod / PODS;
    bool is_struck = metric == (service == sender->services * 2 / 3 ? DISK : CLIENT_LATENCY);
    bool is_worse =
        epoch >= sender->fault && sender->slowed[service] && (is_struck || metric == LATENCY);
    return (double)(int64_t)(1e4 * METRICS[metric].level * (1 + noise / 2) * (is_worse ? 5 : 1)) /
           1e4;
}

static void request_send(Sender *sender) {
    write_compress(sender->request, sender->packed);
    curl_easy_setopt(sender->curl, CURLOPT_POSTFIELDS, sender->packed->str);
    curl_easy_setopt(sender->curl, CURLOPT_POSTFIELDSIZE, (long)sender->packed->len);
    long status = 503;
    for (int tries = 0; status == 503 && tries < MOST_TRIES; tries++) {
        g_usleep(tries ? G_USEC_PER_SEC / 10 : 0);
        status = 0;
        if (curl_easy_perform(sender->curl) == CURLE_OK) {
            curl_easy_getinfo(sender->curl, CURLINFO_RESPONSE_CODE, &status);
        }
    }
    if (status != 204) {
        fprintf(stderr, "a request was answered with %ld\n", status);
        exit(EXIT_FAILURE);
    }
    g_string_truncate(sender->request, 0);
    sender->waiting = 0;
}

/* Of one generation. If that ends at `end`, a staleness marker follows. */
static void pod_send(Sender *sender, size_t index, int64_t first, int64_t end) {
    Pod *pod = &sender->pods[index];
    if (pod->generation != age_of(index, first) / POD_LIFE_EPOCHS) {
        pod_name(pod, index, age_of(index, first) / POD_LIFE_EPOCHS);
    }
    TimeMs origin = sender->start + (TimeMs)(scramble(index) % STEP_MS) - STEP_MS / 2 + 1;
    for (size_t series = 0; series < POD_SERIES; series++) {
        Sample samples[MOST_BATCH + 1];
        size_t count = 0;
        for (int64_t epoch = first; epoch < end; epoch++) {
            samples[count++] =
                (Sample){origin + epoch * STEP_MS, value_of(sender, index, series, epoch)};
        }
        if (age_of(index, end) % POD_LIFE_EPOCHS == 0) {
            samples[count++] = (Sample){origin + end * STEP_MS, write_stale_marker()};
        }
        write_labelled(sender->request, pod->labels[series], samples, count);
        sender->samples += count;
    }
    if ((sender->waiting += POD_SERIES) >= REQUEST_SERIES) {
        request_send(sender);
    }
}

static void epochs_send(Sender *sender, int64_t first, int64_t end) {
    for (size_t pod = 0; pod < sender->services * PODS; pod++) {
        int64_t replaced = MIN(end, first + POD_LIFE_EPOCHS - age_of(pod, first) % POD_LIFE_EPOCHS);
        pod_send(sender, pod, first, replaced);
        if (replaced < end) {
            pod_send(sender, pod, replaced, end);
        }
    }
    if (sender->waiting > 0) {
        request_send(sender);
    }
}

static CURL *curl_for(const char *url) {
    CURL *curl = curl_easy_init();
    struct curl_slist *headers = curl_slist_append(NULL, "Content-Type: application/x-protobuf");
    headers = curl_slist_append(headers, "Content-Encoding: snappy");
    headers = curl_slist_append(headers, "X-Prometheus-Remote-Write-Version: 0.1.0");
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, curl_slist_append(headers, "Expect:"));
    curl_easy_setopt(curl, CURLOPT_URL, url);
    curl_easy_setopt(curl, CURLOPT_NOPROXY, "*");
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, stderr);
    return curl;
}

int main(int count, char **words) {
    enum { SERVICES, START, FIRST, END, BATCH, FAULT, NUMBER_COUNT };
    int64_t numbers[NUMBER_COUNT] = {0};
    for (int i = 0; count == NUMBER_COUNT + 2 && i < NUMBER_COUNT; i++) {
        numbers[i] = g_ascii_strtoll(words[i + 2], NULL, 10);
    }
    if (numbers[SERVICES] < 1 || numbers[BATCH] < 1 || numbers[BATCH] > MOST_BATCH) {
        fprintf(stderr, "usage: %s URL SERVICES START_MS FIRST END BATCH FAULT\n", words[0]);
        return EXIT_FAILURE;
    }
    size_t services = (size_t)numbers[SERVICES];
    Sender sender = {services,
                     numbers[START],
                     numbers[FAULT],
                     g_new0(bool, services),
                     g_new0(Pod, services * PODS),
                     curl_for(words[1]),
                     g_string_new(NULL),
                     .packed = g_string_new(NULL)};
    for (size_t pod = 0; pod < services * PODS; pod++) {
        sender.pods[pod].generation = -1;
    }
    for (size_t slow = services * 2 / 3; slow > 0; slow = (slow - 1) / FAN_OUT) {
        sender.slowed[slow] = sender.slowed[0] = true;
    }
    for (int64_t epoch = numbers[FIRST]; epoch < numbers[END]; epoch += numbers[BATCH]) {
        epochs_send(&sender, epoch, MIN(epoch + numbers[BATCH], numbers[END]));
    }
    printf("%" G_GUINT64_FORMAT "\n", sender.samples);
    return EXIT_SUCCESS;
}
