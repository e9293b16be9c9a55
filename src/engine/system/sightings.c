/* Only what was scraped is ever left out: a column that someone named `node_health` or `log_info`
 * is not an exporter's. */
#include "engine/system/sightings.h"

#include "base/names.h"
#include "engine/system/identity.h"

typedef struct {
    const Frame *frame;
    const Interpretation *how;
    const Meaning *guesses; /* per series */
    GHashTable *exporters;  /* targets */
    GArray *sightings;
} Search;

const char *series_target(const SeriesInfo *info) {
    const char *instance = series_info_label(info, "instance");
    const char *job = series_info_label(info, "job");
    g_autofree char *target = instance ? g_strconcat(job ? job : "", " ", instance, NULL) : NULL;
    return name_intern(target);
}

static bool is_name_byte(char c) {
    return g_ascii_isalnum(c) || c == '_';
}

static bool text_names(const char *text, const char *metric) {
    size_t length = strlen(metric);
    for (const char *at = strcasestr(text, metric); at && *at; at = strcasestr(at + 1, metric)) {
        if ((at == text || !is_name_byte(at[-1])) && !is_name_byte(at[length])) {
            return true;
        }
    }
    return false;
}

bool series_is_wanted(const SeriesInfo *info, const Interpretation *how) {
    bool wanted = false;
    for (const char *const *text = how->objectives; text && *text && !wanted; text++) {
        wanted = text_names(*text, info->metric);
    }
    for (size_t i = 0; i < how->rule_count && !wanted; i++) {
        const MeaningRule *rule = &how->rules[i];
        wanted = (rule->sets_role || rule->sets_part) && series_info_matches(info, rule->pattern);
    }
    return wanted;
}

static void label_add(GArray *labels, const Label *label) {
    for (guint i = 0; label && i < labels->len; i++) {
        if (g_str_equal(g_array_index(labels, Label, i).key, label->key)) {
            return;
        }
    }
    if (label && *label->value) {
        g_array_append_val(labels, *label);
    }
}

void rule_labels(const ProfileRule *rule, const SeriesInfo *info, GArray *labels) {
    g_array_set_size(labels, 0);
    Identity identity = series_identity(info);
    label_add(labels, rule->of_machine ? NULL : identity.space);
    if (rule->component->len > 0) {
        label_add(labels, label_first(info, rule->component));
        label_add(labels, label_first(info, rule->replica));
    } else if (rule->of_machine && identity.replica && label_is_pod(identity.replica)) {
        label_add(labels, series_machine(info, true)); /* it outlasts its exporter's pod */
    } else {
        label_add(labels, identity.service);
        label_add(labels, identity.job);
        label_add(labels, identity.replica);
    }
    for (size_t i = 0; i < info->label_count; i++) {
        if (g_ptr_array_find_with_equal_func(rule->labels, info->labels[i].key, g_str_equal,
                                             NULL)) {
            label_add(labels, &info->labels[i]);
        }
    }
}

/* A job called "mysql" or "postgresql", after its profile, or no name but the metric's prefix. */
static bool is_anonymous(const ProfileRule *rule, const SeriesInfo *info, const char *component) {
    const char *slash = strrchr(rule->profile, '/');
    const char *file = slash ? slash + 1 : rule->profile;
    return rule->of_exporter && !series_identity(info).service &&
           (strncmp(component, file, strcspn(file, ".")) == 0 ||
            g_str_has_prefix(info->metric, component));
}

/* False if the series lacks the labels by which the rule names a component. */
static bool sighting_name(Sighting *sighting, const SeriesInfo *info) {
    const ProfileRule *rule = sighting->rule;
    Meaning *meaning = &sighting->meaning;
    if (rule->component->len > 0) {
        const Label *component = label_first(info, rule->component);
        const Label *replica = label_first(info, rule->replica);
        const Label *host = label_first(info, rule->host);
        meaning->component = component ? label_component(component) : NULL;
        meaning->replica = replica ? name_intern(replica->value) : NULL;
        sighting->in_pod = replica && label_is_pod(replica);
        sighting->host = host ? machine_name(host->value) : NULL;
    } else if (rule->of_machine) {
        const Label *machine = series_machine(info, true);
        meaning->component = machine ? machine_name(machine->value) : meaning->component;
        meaning->replica = NULL;
        sighting->in_pod = false;
    } else {
        const Label *replica = series_identity(info).replica;
        meaning->replica = replica ? name_intern(replica->value) : NULL;
        sighting->anonymous = is_anonymous(rule, info, meaning->component);
    }
    sighting->host = rule->of_machine ? meaning->component : sighting->host;
    return meaning->component != NULL;
}

static void rules_sight(Search *search, Sighting guess, const GPtrArray *rules) {
    const SeriesInfo *info = frame_series(search->frame, guess.series);
    for (guint i = 0; rules && i < rules->len; i++) {
        Sighting sighting = guess;
        const ProfileRule *rule = sighting.rule = rules->pdata[i];
        if (series_filter_matches(&rule->source, info) && sighting_name(&sighting, info)) {
            if (rule->measures) {
                sighting.meaning.role = rule->role;
                sighting.meaning.part = rule->part;
                sighting.meaning.symptom = rule->symptom;
                sighting.meaning.worse = rule->worse;
            }
            g_array_append_val(search->sightings, sighting);
        }
    }
}

static void series_sight(Search *search, size_t series) {
    const SeriesInfo *info = frame_series(search->frame, series);
    const Label *replica = series_identity(info).replica;
    const Label *machine = series_machine(info, false);
    Sighting guess = {.series = series,
                      .meaning = search->guesses[series],
                      .host = machine ? machine_name(machine->value) : NULL,
                      .in_pod = replica && label_is_pod(replica)};
    bool scraped = series_info_label(info, "job") || series_info_label(info, "instance");
    const Profiles *profiles = search->how->profiles;
    bool exporters_own = scraped && profiles_leave_out_of_exporters(profiles, info->metric) &&
                         g_hash_table_contains(search->exporters, series_target(info));
    MetricPlan plan = scraped ? profiles_plan(profiles, info->metric) : (MetricPlan){0};
    guint before = search->sightings->len;
    rules_sight(search, guess, exporters_own ? NULL : profiles_rules(profiles, info->metric));
    bool read = search->sightings->len > before;
    if (!(read || exporters_own || plan.left_out || plan.labels) ||
        series_is_wanted(info, search->how)) {
        if (read) {
            Sighting first = g_array_index(search->sightings, Sighting, before);
            guess.meaning.component = first.meaning.component;
            guess.meaning.replica = first.meaning.replica;
            guess.host = first.host;
            bool alike = first.rule->measures &&
                         (first.rule->name == first.rule->source.metric || first.rule->limited);
            guess.meaning = alike ? first.meaning : guess.meaning;
        }
        g_array_append_val(search->sightings, guess);
    }
}

static GHashTable *exporters_find(const Frame *frame, const Profiles *profiles) {
    GHashTable *exporters = g_hash_table_new(NULL, NULL);
    for (size_t series = 0; series < frame_series_count(frame); series++) {
        const SeriesInfo *info = frame_series(frame, series);
        const GPtrArray *rules = profiles_rules(profiles, info->metric);
        if (rules && rules->len > 0 && ((const ProfileRule *)rules->pdata[0])->of_exporter &&
            series_target(info)) {
            g_hash_table_add(exporters, (char *)series_target(info));
        }
    }
    return exporters;
}

GArray *sightings_find(const Frame *frame, const Interpretation *how) {
    size_t count = frame_series_count(frame);
    g_autofree Meaning *guesses = g_new0(Meaning, count);
    meanings_guess(frame, NULL, 0, how->topology ? topology_components(how->topology) : NULL,
                   guesses);
    g_autoptr(GHashTable) exporters = exporters_find(frame, how->profiles);
    Search search = {frame, how, guesses, exporters,
                     g_array_sized_new(false, false, sizeof(Sighting), (guint)count)};
    for (size_t series = 0; series < count; series++) {
        series_sight(&search, series);
    }
    return search.sightings;
}
