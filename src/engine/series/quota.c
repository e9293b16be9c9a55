/* Dynamic thresholds, as a switch shares its buffer among ports (Choudhury and Hahne, 1998): a
 * group may grow while it holds less than a multiple of what is still free. Alone, a metric thus
 * gets 2/3 of the limit and a job 8/9; and however many explode, some room is always left. */
#include "engine/series/quota.h"

#include "engine/series/footprint.h"

enum { METRIC_MULTIPLE = 2, JOB_MULTIPLE = 8 };

struct Quota {
    size_t limit; /* 0 for none */
    size_t epoch_count;
    size_t series_count;
    size_t name_bytes;
    GHashTable *metrics; /* name -> how many series it has */
    GHashTable *jobs;
};

Quota *quota_new(void) {
    Quota *quota = g_new(Quota, 1);
    *quota = (Quota){.metrics = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                     .jobs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
    return quota;
}

void quota_free(Quota *quota) {
    g_hash_table_unref(quota->metrics);
    g_hash_table_unref(quota->jobs);
    g_free(quota);
}

void quota_limit(Quota *quota, size_t bytes, size_t epoch_count) {
    quota->limit = bytes;
    quota->epoch_count = epoch_count;
}

static const char *job_of(const SeriesInfo *info) {
    const char *job = series_info_label(info, "job");
    return job ? job : "";
}

static size_t count_of(GHashTable *groups, const char *name) {
    const size_t *count = g_hash_table_lookup(groups, name);
    return count ? *count : 0;
}

static void count_change(GHashTable *groups, const char *name, bool rises) {
    size_t *count = g_hash_table_lookup(groups, name);
    if (!count) {
        count = g_new0(size_t, 1);
        g_hash_table_insert(groups, g_strdup(name), count);
    }
    *count = rises ? *count + 1 : *count - 1;
    if (*count == 0) {
        g_hash_table_remove(groups, name);
    }
}

size_t quota_bytes(const Quota *quota, size_t epoch_count) {
    return quota->name_bytes + quota->series_count * epoch_count * sizeof(float);
}

bool quota_admits(const Quota *quota, const SeriesInfo *info) {
    size_t used = quota_bytes(quota, quota->epoch_count);
    size_t each = footprint_of_series(info->name) + quota->epoch_count * sizeof(float);
    size_t room = used < quota->limit ? (quota->limit - used) / each : 0;
    bool is_fair = count_of(quota->metrics, info->metric) < METRIC_MULTIPLE * room &&
                   count_of(quota->jobs, job_of(info)) < JOB_MULTIPLE * room;
    return quota->limit == 0 || is_fair;
}

void quota_take(Quota *quota, const SeriesInfo *info) {
    quota->series_count++;
    quota->name_bytes += footprint_of_series(info->name);
    count_change(quota->metrics, info->metric, true);
    count_change(quota->jobs, job_of(info), true);
}

void quota_release(Quota *quota, const SeriesInfo *info) {
    quota->series_count--;
    quota->name_bytes -= footprint_of_series(info->name);
    count_change(quota->metrics, info->metric, false);
    count_change(quota->jobs, job_of(info), false);
}
