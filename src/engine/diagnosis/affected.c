/*     damage of a group = its harm in the incident - its requests then x its usual harm per request
 *
 * where harm is time, or failures. A label explains the damage if a few of its values hold nearly
 * all of it, the other requests are little the worse, and that is no accident: were the damage
 * spread evenly, n independent pieces of it would all fall on a share r of the requests with
 * probability r^n. Of such labels the one that selects the fewest requests wins, and is narrowed by
 * a second in the same way. O(groups x labels + groups x epochs). */
#include "engine/diagnosis/affected.h"

#include <math.h>

#include "base/array.h"
#include "engine/diagnosis/harm.h"
#include "engine/diagnosis/request_groups.h"

/* These say what "only" means in a report. They weigh no cause. */
static const double LEAST_DAMAGE = 0.85; /* that the slices hold */
static const double MOST_REQUESTS = 0.7; /* and of the requests */
static const double LEAST_CONTRAST = 4;  /* of their growth in harm, over the others' */
static const double MOST_CHANCE = 0.05;
enum { MOST_SLICES = 3, MOST_LABELS = 2 };

/* Of some requests in the incident. */
typedef struct {
    double requests;
    double usual; /* the harm that they would have come to */
    double damage;
    double squares; /* of the damage's pieces */
} Harm;

typedef struct {
    const RequestGroup *group;
    Harm harm;
} Cell;

typedef struct {
    const char *value;
    Harm harm;
} Value;

/* A label, and the values of it that hold the damage. */
typedef struct {
    const char *key; /* NULL if there is none */
    Value values[MOST_SLICES];
    size_t count;
    Harm harm;
} Split;

static void slice_label_clear(void *data) {
    g_free(((SliceLabel *)data)->key);
    g_free(((SliceLabel *)data)->value);
}

GArray *slice_labels_new(void) {
    return array_new(sizeof(SliceLabel), slice_label_clear);
}

static void affected_clear(void *data) {
    Affected *slice = data;
    g_free(slice->component);
    g_clear_pointer(&slice->labels, g_array_unref);
}

GArray *affected_new(void) {
    return array_new(sizeof(Affected), affected_clear);
}

static void harm_add(Harm *sum, Harm more) {
    *sum = (Harm){sum->requests + more.requests, sum->usual + more.usual, sum->damage + more.damage,
                  sum->squares + more.squares};
}

static Harm cells_total(const GArray *cells) {
    Harm total = {0};
    for (guint i = 0; i < cells->len; i++) {
        harm_add(&total, g_array_index(cells, Cell, i).harm);
    }
    return total;
}

/* The baseline of the same requests on every replica. The table owns it. */
static RequestTotals *pool_of(GHashTable *pools, const RequestGroup *group) {
    g_autoptr(GString) name = g_string_new(NULL);
    for (guint i = 0; i < group->labels->len; i++) {
        Label label = g_array_index(group->labels, Label, i);
        g_string_append_printf(name, "%s=%s\n", label.key,
                               g_strcmp0(label.key, group->replica) ? label.value : "");
    }
    if (!g_hash_table_contains(pools, name->str)) {
        g_hash_table_insert(pools, g_strdup(name->str), g_new0(RequestTotals, 1));
    }
    return g_hash_table_lookup(pools, name->str);
}

/* A piece of damage is a failed request, or else what one group adds in one epoch. */
static Harm group_harm(const RequestGroups *all, const RequestGroup *group, RequestTotals usual,
                       SymptomKind kind) {
    Harm harm = {0};
    for (size_t epoch = 0; epoch < all->epoch_count; epoch++) {
        RequestTotals now = group->incident[epoch];
        double expected = now.requests * usual.harm / usual.requests;
        double damage = now.harm - expected;
        bool by_request = kind == SYMPTOM_ERRORS && all->counted;
        double piece = by_request ? fmin(fabs(damage), 1 / all->step_seconds) : fabs(damage);
        harm_add(&harm, (Harm){now.requests, expected, damage, fabs(damage) * piece});
    }
    return harm;
}

/* A group that is new in the incident is compared with its like on other replicas, or with all. */
static GArray *cells_of(const RequestGroups *all, SymptomKind kind) {
    g_autoptr(GHashTable) pools = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    RequestTotals whole = {0};
    for (guint i = 0; i < all->groups->len; i++) {
        const RequestGroup *group = all->groups->pdata[i];
        RequestTotals *sums[] = {pool_of(pools, group), &whole};
        for (size_t s = 0; s < G_N_ELEMENTS(sums); s++) {
            sums[s]->requests += group->baseline.requests;
            sums[s]->harm += group->baseline.harm;
        }
    }
    GArray *cells = g_array_new(false, false, sizeof(Cell));
    for (guint i = 0; i < all->groups->len && whole.requests > 0; i++) {
        const RequestGroup *group = all->groups->pdata[i];
        RequestTotals usual =
            group->baseline.requests > 0 ? group->baseline : *pool_of(pools, group);
        Cell cell = {group, group_harm(all, group, usual.requests > 0 ? usual : whole, kind)};
        g_array_append_vals(cells, &cell, cell.harm.requests > 0);
    }
    return cells;
}

static const char *cell_value(const Cell *cell, const char *key) {
    for (guint i = 0; i < cell->group->labels->len; i++) {
        const Label *label = &g_array_index(cell->group->labels, Label, i);
        if (g_str_equal(label->key, key)) {
            return label->value;
        }
    }
    return "";
}

static int most_damaged_first(const void *a, const void *b) {
    const Value *x = a;
    const Value *y = b;
    return x->harm.damage != y->harm.damage ? (x->harm.damage < y->harm.damage ? 1 : -1)
                                            : strcmp(x->value, y->value);
}

static GArray *values_of(const GArray *cells, const char *key) {
    GArray *values = g_array_new(false, false, sizeof(Value));
    g_autoptr(GHashTable) places = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < cells->len; i++) {
        const Cell *cell = &g_array_index(cells, Cell, i);
        const char *value = cell_value(cell, key);
        if (!g_hash_table_contains(places, value)) {
            g_hash_table_insert(places, (char *)value, GUINT_TO_POINTER(values->len));
            g_array_append_vals(values, &(Value){.value = value}, 1);
        }
        guint place = GPOINTER_TO_UINT(g_hash_table_lookup(places, value));
        harm_add(&g_array_index(values, Value, place).harm, cell->harm);
    }
    g_array_sort(values, most_damaged_first);
    return values;
}

/* Latency grows by a share of itself, and failures by a share of the requests. */
static double growth_of(Harm harm, SymptomKind kind) {
    return harm.damage / (kind == SYMPTOM_LATENCY ? harm.usual : harm.requests);
}

static bool is_harmed(Harm harm, SymptomKind kind) {
    return growth_of(harm, kind) >= (kind == SYMPTOM_LATENCY ? LEAST_SLOWING : LEAST_FAILING);
}

/* `choices` is how many values there were to pick from. */
static bool holds_damage(const Split *split, Harm total, SymptomKind kind, size_t choices) {
    Harm in = split->harm;
    Harm out = {total.requests - in.requests, total.usual - in.usual,
                .damage = total.damage - in.damage};
    double share = in.requests / total.requests;
    double pieces = in.damage * in.damage / in.squares;
    double least = INFINITY;
    for (size_t i = 0; i < split->count; i++) {
        least = fmin(least, growth_of(split->values[i].harm, kind));
    }
    return share <= MOST_REQUESTS && is_harmed(in, kind) &&
           LEAST_CONTRAST * growth_of(out, kind) <= least &&
           pow((double)choices, (double)split->count) * pow(share, pieces) <= MOST_CHANCE;
}

static Split split_by(const GArray *cells, const char *key, SymptomKind kind, size_t most) {
    g_autoptr(GArray) values = values_of(cells, key);
    Harm total = cells_total(cells);
    Split split = {.key = key};
    for (guint i = 0; i < values->len && total.damage > 0; i++) {
        Value value = g_array_index(values, Value, i);
        /* Past the bulk, a value still belongs if it suffers as plainly as those before it. */
        bool enough = split.harm.damage >= LEAST_DAMAGE * total.damage;
        if (enough && LEAST_CONTRAST * growth_of(value.harm, kind) < growth_of(split.harm, kind)) {
            continue;
        }
        if (split.count == most || !*value.value) {
            return (Split){0};
        }
        split.values[split.count++] = value;
        harm_add(&split.harm, value.harm);
    }
    return split.count > 0 && holds_damage(&split, total, kind, values->len) ? split : (Split){0};
}

/* The keys that tell some of the cells from others, in order of first appearance. */
static GPtrArray *keys_of(const GArray *cells) {
    GPtrArray *keys = g_ptr_array_new();
    for (guint i = 0; i < cells->len; i++) {
        const GArray *labels = g_array_index(cells, Cell, i).group->labels;
        for (guint k = 0; k < labels->len; k++) {
            Label label = g_array_index(labels, Label, k);
            if (!g_str_equal(label.value, cell_value(&g_array_index(cells, Cell, 0), label.key)) &&
                !g_ptr_array_find_with_equal_func(keys, label.key, g_str_equal, NULL)) {
                g_ptr_array_add(keys, (char *)label.key);
            }
        }
    }
    return keys;
}

static Split split_best(const GArray *cells, const GPtrArray *keys, SymptomKind kind, size_t most) {
    Split best = {0};
    for (guint i = 0; i < keys->len; i++) {
        Split split = split_by(cells, keys->pdata[i], kind, most);
        if (split.key && (!best.key || split.harm.requests < best.harm.requests)) {
            best = split;
        }
    }
    return best;
}

static void slices_add(const RequestGroups *all, const GArray *cells, const Split *split,
                       Affected common, GArray *affected) {
    Harm total = cells_total(cells);
    for (size_t i = 0; i < split->count; i++) {
        g_autoptr(GArray) within = g_array_new(false, false, sizeof(Cell));
        for (guint c = 0; c < cells->len; c++) {
            const Cell *cell = &g_array_index(cells, Cell, c);
            g_array_append_vals(within, cell,
                                g_str_equal(cell_value(cell, split->key), split->values[i].value));
        }
        g_autoptr(GPtrArray) keys = keys_of(within);
        Split narrower = split_best(within, keys, common.kind, 1);
        const char *labels[MOST_LABELS][2] = {{split->key, split->values[i].value},
                                              {narrower.key, narrower.values[0].value}};
        Harm harm = narrower.key ? narrower.harm : split->values[i].harm;
        Affected slice = {.component = g_strdup(common.component),
                          .labels = slice_labels_new(),
                          .kind = common.kind,
                          .requests = all->counted ? harm.requests / total.requests : NAN,
                          .damage = fmin(1, harm.damage / total.damage),
                          .unit = all->unit,
                          .baseline = harm.usual / harm.requests,
                          .incident = (harm.usual + harm.damage) / harm.requests};
        for (size_t k = 0; k < MOST_LABELS && labels[k][0]; k++) {
            g_array_append_vals(slice.labels,
                                &(SliceLabel){g_strdup(labels[k][0]), g_strdup(labels[k][1])}, 1);
        }
        g_array_append_val(affected, slice);
    }
}

/* A label is judged once, by the first metric that has it: the set `judged` holds those. Returns
 * whether the component's requests came to any harm of that kind. */
static bool component_search(const AffectedQuery *query, const Component *component,
                             SymptomKind kind, GHashTable *judged, GArray *affected) {
    g_autoptr(GPtrArray) found =
        request_groups_find(query->observations, component, kind, query->baseline, query->incident);
    bool harmed = false;
    for (guint i = 0; i < found->len && affected->len == 0; i++) {
        const RequestGroups *all = found->pdata[i];
        g_autoptr(GArray) cells = cells_of(all, kind);
        g_autoptr(GPtrArray) keys = keys_of(cells);
        for (guint k = keys->len; k-- > 0;) {
            bool of_replicas =
                g_strcmp0(keys->pdata[k], g_array_index(cells, Cell, 0).group->replica) == 0;
            if (!g_hash_table_add(judged, g_strconcat(of_replicas ? component->name : "", " ",
                                                      keys->pdata[k], NULL))) {
                g_ptr_array_remove_index(keys, k);
            }
        }
        Split split = split_best(cells, keys, kind, MOST_SLICES);
        slices_add(all, cells, &split,
                   (Affected){.component = (char *)component->name, .kind = kind}, affected);
        harmed |= split.key || is_harmed(cells_total(cells), kind);
    }
    return harmed;
}

static Affected affected_copy(const Affected *slice) {
    Affected copy = *slice;
    copy.component = g_strdup(slice->component);
    copy.labels = slice_labels_new();
    for (guint i = 0; i < slice->labels->len; i++) {
        const SliceLabel *label = &g_array_index(slice->labels, SliceLabel, i);
        g_array_append_vals(copy.labels,
                            &(SliceLabel){g_strdup(label->key), g_strdup(label->value)}, 1);
    }
    return copy;
}

/* As component_search, in what another shard found. */
static bool elsewhere_search(const GArray *elsewhere, const char *component, SymptomKind kind,
                             GHashTable *judged, GArray *affected) {
    for (guint i = 0; elsewhere && i < elsewhere->len; i++) {
        const Affected *slice = &g_array_index(elsewhere, Affected, i);
        g_autofree char *key =
            g_strconcat(" ", g_array_index(slice->labels, SliceLabel, 0).key, NULL);
        if (slice->kind == kind && g_str_equal(slice->component, component) &&
            !g_hash_table_contains(judged, key)) {
            Affected copy = affected_copy(slice);
            g_array_append_val(affected, copy);
        }
    }
    return affected->len > 0;
}

void affected_offer(const AffectedQuery *query, const Component *component, GArray *affected) {
    for (SymptomKind kind = 0; kind < SYMPTOM_KIND_COUNT; kind++) {
        g_autoptr(GHashTable) judged = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
        g_autoptr(GArray) own = affected_new();
        component_search(query, component, kind, judged, own);
        gsize count = 0;
        g_autofree Affected *slices = g_array_steal(own, &count);
        g_array_append_vals(affected, slices, (guint)count);
    }
}

void affected_find(const AffectedQuery *query, GArray *affected) {
    g_autoptr(GPtrArray) components = g_ptr_array_new();
    if (query->objective && query->objective->component) {
        g_ptr_array_add(components, (char *)query->objective->component);
    }
    for (const char *const *name = query->suspects; *name; name++) {
        if (!g_ptr_array_find_with_equal_func(components, *name, g_str_equal, NULL)) {
            g_ptr_array_add(components, (char *)*name);
        }
    }
    /* Unless the SLO is on latency, failures come first: they often take time too. */
    bool is_timed = query->objective && query->objective->role == ROLE_SYMPTOM &&
                    query->objective->symptom == SYMPTOM_LATENCY;
    const SymptomKind kinds[] = {is_timed ? SYMPTOM_LATENCY : SYMPTOM_ERRORS,
                                 is_timed ? SYMPTOM_ERRORS : SYMPTOM_LATENCY};
    bool harmed = false;
    for (size_t k = 0; k < G_N_ELEMENTS(kinds) && !harmed; k++) {
        g_autoptr(GHashTable) judged = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
        for (guint i = 0; i < components->len && affected->len == 0; i++) {
            size_t c = 0;
            if (call_graph_find(query->graph, components->pdata[i], &c)) {
                harmed |= component_search(query, &query->graph->components[c], kinds[k], judged,
                                           affected);
            }
            if (affected->len == 0) {
                harmed |= elsewhere_search(query->elsewhere, components->pdata[i], kinds[k], judged,
                                           affected);
            }
        }
    }
}

const char *symptom_kind_name(SymptomKind kind) {
    return kind == SYMPTOM_LATENCY ? "latency" : "errors";
}
