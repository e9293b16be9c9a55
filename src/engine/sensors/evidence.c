#include "engine/sensors/evidence.h"

#include <math.h>

#include "base/array.h"

/* Five quantiles and a mean of one latency, on a few replicas. */
enum { MOST_ROWS_PER_SIGNAL = 12, MOST_KEPT_ROWS = 4000 };

const char *signal_name(Signal signal) {
    static const char *const names[SIGNAL_COUNT] = {
        [SIGNAL_CPU] = "cpu",
        [SIGNAL_MEMORY] = "memory",
        [SIGNAL_DISK] = "disk",
        [SIGNAL_NETWORK] = "network",
        [SIGNAL_CODE] = "code",
        [SIGNAL_OTHER] = "other",
        [SIGNAL_HOST] = "host",
        [SIGNAL_LATENCY] = "latency",
        [SIGNAL_ERRORS] = "errors",
        [SIGNAL_OUTBOUND_LATENCY] = "outbound_latency",
        [SIGNAL_OUTBOUND_ERRORS] = "outbound_errors",
        [SIGNAL_SURGE] = "surge",
        [SIGNAL_TRAFFIC_DROP] = "traffic_drop",
        [SIGNAL_SILENCE] = "silence",
        [SIGNAL_MESSAGES] = "messages",
        [SIGNAL_ERROR_MESSAGES] = "error_messages",
        [SIGNAL_CHANGE] = "change",
        [SIGNAL_LOAD] = "load",
        [SIGNAL_LOAD_MIX] = "load_mix",
        [SIGNAL_DECLARED] = "declared",
    };
    return names[signal];
}

static void row_clear(void *data) {
    EvidenceRow *row = data;
    g_clear_pointer(&row->series, g_free);
    g_clear_pointer(&row->metric, g_free);
}

EvidenceTable *evidence_table_new(void) {
    EvidenceTable *table = g_new(EvidenceTable, 1);
    *table = (EvidenceTable){.rows = array_new(sizeof(EvidenceRow), row_clear),
                             .components = g_array_new(false, true, sizeof(EvidenceComponent)),
                             .calls = g_array_new(false, true, sizeof(Call)),
                             .placements = g_array_new(false, true, sizeof(Placement)),
                             .objective.unit = UNIT_NONE};
    return table;
}

void evidence_table_free(EvidenceTable *table) {
    if (table) {
        g_array_unref(table->rows);
        g_array_unref(table->components);
        g_array_unref(table->calls);
        g_array_unref(table->placements);
        g_free(table);
    }
}

void evidence_table_add(EvidenceTable *table, const EvidenceRow *row) {
    EvidenceRow copy = *row;
    copy.series = g_strdup(row->series);
    copy.metric = g_strdup(row->metric);
    g_array_append_val(table->rows, copy);
}

void evidence_table_add_graph(EvidenceTable *table, const CallGraph *graph,
                              const bool *bystanders) {
    for (size_t c = 0; c < graph->count; c++) {
        const Component *component = &graph->components[c];
        g_array_append_vals(table->components,
                            &(EvidenceComponent){component->name, bystanders && bystanders[c]}, 1);
        for (size_t i = 0; i < component->callees.count; i++) {
            Call call = {component->name, graph->components[component->callees.items[i]].name};
            g_array_append_val(table->calls, call);
        }
    }
}

static int name_compare(const char *a, const char *b) {
    return a == b ? 0 : g_strcmp0(a, b);
}

static int subject_compare(const EvidenceRow *a, const EvidenceRow *b) {
    int order = name_compare(a->component, b->component);
    order = order ? order : (int)a->signal - (int)b->signal;
    order = order ? order : name_compare(a->caller, b->caller);
    order = order ? order : name_compare(a->callee, b->callee);
    return order ? order : (int)a->exclusive - (int)b->exclusive;
}

static int descending(double a, double b) {
    return (a < b) - (a > b);
}

static int row_compare(const void *left, const void *right) {
    const EvidenceRow *a = left;
    const EvidenceRow *b = right;
    int order = subject_compare(a, b);
    order = order ? order : descending(a->surprise, b->surprise);
    order = order ? order : descending(a->standing, b->standing);
    order = order ? order : descending(a->size, b->size);
    return order ? order : g_strcmp0(a->series, b->series);
}

/* Whether `row` adds nothing to the stronger rows of its subject. Every log message is news of its
 * own, and so is every declared sensor. */
static bool is_redundant(const EvidenceRow *row, const EvidenceRow *stronger, size_t count) {
    if (row->signal == SIGNAL_DECLARED) {
        return false;
    }
    bool redundant = count == MOST_ROWS_PER_SIGNAL || (count > 0 && !row->series);
    for (size_t i = 0; i < count && !redundant; i++) {
        redundant = stronger[i].replica == row->replica &&
                    (row->metric ? g_strcmp0(stronger[i].metric, row->metric)
                                 : g_strcmp0(stronger[i].series, row->series)) == 0;
    }
    return redundant;
}

/* Moves row `from` down to `to`, whose own text is gone. */
static void row_move(EvidenceRow *rows, size_t from, size_t to) {
    EvidenceRow row = rows[from];
    rows[from] = (EvidenceRow){0};
    rows[to] = row;
}

void evidence_table_settle(EvidenceTable *table) {
    g_array_sort(table->rows, row_compare);
    EvidenceRow *rows = (void *)table->rows->data;
    guint kept = 0;
    for (guint i = 0, first = 0; i < table->rows->len; i++) {
        first = kept > 0 && subject_compare(&rows[first], &rows[i]) == 0 ? first : kept;
        if (is_redundant(&rows[i], rows + first, kept - first)) {
            row_clear(&rows[i]);
        } else {
            row_move(rows, i, kept++);
        }
    }
    g_array_set_size(table->rows, kept);
}

typedef struct {
    const char *name;
    double surprise;
    size_t rows;
} ComponentRows;

static int more_surprising_first(const void *a, const void *b) {
    return descending(((const ComponentRows *)a)->surprise, ((const ComponentRows *)b)->surprise);
}

static GHashTable *components_choose(const EvidenceTable *table) {
    g_autoptr(GArray) subjects = g_array_new(false, false, sizeof(ComponentRows));
    for (guint i = 0; i < table->rows->len; i++) {
        const EvidenceRow *row = evidence_row(table, i);
        if (i == 0 || row->component != evidence_row(table, i - 1)->component) {
            bool needed = !row->component || row->component == table->objective.component;
            g_array_append_vals(subjects,
                                &(ComponentRows){row->component, needed ? INFINITY : 0, 0}, 1);
        }
        ComponentRows *subject = &g_array_index(subjects, ComponentRows, subjects->len - 1);
        subject->surprise = fmax(subject->surprise, row->surprise);
        subject->rows++;
    }
    g_array_sort(subjects, more_surprising_first);
    GHashTable *chosen = g_hash_table_new(NULL, NULL);
    for (size_t i = 0, rows = 0; i < subjects->len && rows < MOST_KEPT_ROWS; i++) {
        g_hash_table_add(chosen, (char *)g_array_index(subjects, ComponentRows, i).name);
        rows += g_array_index(subjects, ComponentRows, i).rows;
    }
    return chosen;
}

/* Keeps the elements whose name at `offset` is among `chosen`. */
static void array_filter(GArray *array, size_t offset, GHashTable *chosen) {
    size_t size = g_array_get_element_size(array);
    guint kept = 0;
    for (guint i = 0; i < array->len; i++) {
        char *element = array->data + i * size;
        if (g_hash_table_contains(chosen, G_STRUCT_MEMBER(const char *, element, offset))) {
            memmove(array->data + kept++ * size, element, size);
        }
    }
    g_array_set_size(array, kept);
}

void evidence_table_trim(EvidenceTable *table) {
    if (table->rows->len <= MOST_KEPT_ROWS) {
        return;
    }
    g_autoptr(GHashTable) chosen = components_choose(table);
    EvidenceRow *rows = (void *)table->rows->data;
    guint kept = 0;
    for (guint i = 0; i < table->rows->len; i++) {
        if (g_hash_table_contains(chosen, rows[i].component)) {
            row_move(rows, i, kept++);
        } else {
            row_clear(&rows[i]);
        }
    }
    GArray *all = table->rows;
    table->rows = g_array_append_vals(array_new(sizeof(EvidenceRow), row_clear), rows, kept);
    g_array_set_clear_func(all, NULL);
    g_array_unref(all);
    array_filter(table->components, offsetof(EvidenceComponent, name), chosen);
    array_filter(table->calls, offsetof(Call, caller), chosen);
    array_filter(table->calls, offsetof(Call, callee), chosen);
    array_filter(table->placements, offsetof(Placement, component), chosen);
    array_filter(table->placements, offsetof(Placement, host), chosen);
}

const EvidenceRow *evidence_table_find(const EvidenceTable *table, const char *component,
                                       Signal signal) {
    const EvidenceRow *found = NULL;
    for (guint i = 0; i < table->rows->len; i++) {
        const EvidenceRow *row = evidence_row(table, i);
        if (row->component == component && row->signal == signal &&
            (!found || row->surprise > found->surprise)) {
            found = row;
        }
    }
    return found;
}

double evidence_table_surprise(const EvidenceTable *table, const char *component, Signal signal) {
    const EvidenceRow *row = evidence_table_find(table, component, signal);
    return row ? row->surprise : NAN;
}

double evidence_row_added(const EvidenceRow *row) {
    return fmax(0, fabs(row->incident - row->baseline) * row->unit.scale);
}
