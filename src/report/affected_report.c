#include "report/affected_report.h"

#include <math.h>

#include "engine/diagnosis/affected.h"
#include "report/figures.h"
#include "report/json_fields.h"

static char *share_format(double share) {
    return share >= 0.995 ? g_strdup("all") : probability_format(share);
}

char *affected_format(const GArray *affected) {
    if (affected->len == 0) {
        return NULL;
    }
    const Affected *slices = &g_array_index(affected, Affected, 0);
    GString *text = g_string_new("only");
    double requests = 0;
    double damage = 0;
    for (guint i = 0; i < affected->len; i++) {
        g_string_append(text, i == 0 ? "" : i + 1 < affected->len ? "," : " and");
        for (guint k = 0; k < slices[i].labels->len; k++) {
            const SliceLabel *label = &g_array_index(slices[i].labels, SliceLabel, k);
            g_string_append_printf(text, "%s %s=%s", k > 0 ? " with" : "", label->key,
                                   label->value);
        }
        requests += slices[i].requests;
        damage += slices[i].damage;
    }
    g_autofree char *few = share_format(requests);
    g_autofree char *most = share_format(damage);
    if (isnan(requests)) {
        g_string_append_printf(text, " of %s: ", slices->component);
    } else {
        g_string_append_printf(text, ": %s of the requests to %s, ", few, slices->component);
    }
    g_string_append_printf(text, "%s of the added %s", most,
                           slices->kind == SYMPTOM_LATENCY ? "time" : "errors");
    return g_string_free(text, false);
}

void affected_write_text(Page *page, const GArray *affected) {
    g_autofree char *text = affected_format(affected);
    if (text) {
        page_label(page, "Affected");
        page_write(page, INK_STRONG, "%s", text);
        page_end_line(page);
    }
}

void affected_write_json(JsonWriter *writer, const GArray *affected) {
    json_begin_array(writer, "affected");
    for (guint i = 0; i < affected->len; i++) {
        const Affected *slice = &g_array_index(affected, Affected, i);
        json_begin_object(writer, NULL);
        json_begin_object(writer, "labels");
        for (guint k = 0; k < slice->labels->len; k++) {
            const SliceLabel *label = &g_array_index(slice->labels, SliceLabel, k);
            json_write_string(writer, label->key, label->value);
        }
        json_end_object(writer);
        json_write_string(writer, "component", slice->component);
        json_write_string(writer, "symptom", symptom_kind_name(slice->kind));
        json_write_float(writer, "requests", (float)slice->requests);
        json_write_float(writer, "damage", (float)slice->damage);
        json_write_unit(writer, slice->unit);
        json_write_float(writer, "baseline", (float)slice->baseline);
        json_write_float(writer, "incident", (float)slice->incident);
        json_end_object(writer);
    }
    json_end_array(writer);
}
