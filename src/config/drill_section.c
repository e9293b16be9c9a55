#include "config/drill_section.h"

#include "base/array.h"
#include "config/values.h"

static const TimeMs DEFAULT_REST_MS = 5 * MINUTE_MS;
static const TimeMs DEFAULT_TIMEOUT_MS = MINUTE_MS;

typedef struct {
    DrillFault fault;
    bool workload;
} FaultEntry;

static void fault_clear(void *data) {
    DrillFault *fault = data;
    g_free(fault->name);
    g_free(fault->start);
    g_free(fault->stop);
    g_free(fault->component);
    g_free(fault->part);
}

void drills_free(Drills *drills) {
    if (drills) {
        g_array_unref(drills->faults);
        g_free(drills->folder);
        g_free(drills->abort_unless);
        g_free(drills);
    }
}

static DrillFault *fault_of(const ConfigEntry *entry) {
    return &((FaultEntry *)entry->target)->fault;
}

static bool read_name(const ConfigEntry *entry, GError **error) {
    return entry_copy_text(entry, &fault_of(entry)->name, error);
}

static bool read_start(const ConfigEntry *entry, GError **error) {
    return entry_copy_text(entry, &fault_of(entry)->start, error);
}

static bool read_stop(const ConfigEntry *entry, GError **error) {
    return entry_copy_text(entry, &fault_of(entry)->stop, error);
}

static bool read_duration(const ConfigEntry *entry, GError **error) {
    return entry_length(entry, &fault_of(entry)->duration_ms, error);
}

static bool read_component(const ConfigEntry *entry, GError **error) {
    return entry_copy_text(entry, &fault_of(entry)->component, error);
}

static bool read_part(const ConfigEntry *entry, GError **error) {
    return entry_copy_text(entry, &fault_of(entry)->part, error);
}

static bool read_workload(const ConfigEntry *entry, GError **error) {
    return entry_flag(entry, &((FaultEntry *)entry->target)->workload, error);
}

/* NULL if there is none. */
static const char *fault_defect(const FaultEntry *read, const GArray *earlier) {
    const DrillFault *fault = &read->fault;
    if (!fault->name || !fault->start || !fault->stop || !fault->duration_ms) {
        return "a fault needs a name, a start command, a stop command and a duration";
    }
    if (read->workload ? fault->component || fault->part : !fault->component) {
        return "give either the component that this fault is in, or workload: yes";
    }
    for (guint i = 0; i < earlier->len; i++) {
        if (g_str_equal(g_array_index(earlier, DrillFault, i).name, fault->name)) {
            return "an earlier fault has this name; give each its own";
        }
    }
    return NULL;
}

static bool read_fault(const ConfigEntry *entry, GError **error) {
    static const ConfigKey fields[] = {
        {"name", read_name},           {"start", read_start},
        {"stop", read_stop},           {"duration", read_duration},
        {"component", read_component}, {"part", read_part},
        {"workload", read_workload},   {0},
    };
    GArray *faults = entry->target;
    FaultEntry read = {0};
    bool ok = entry_read_fields(entry, fields, &read, error);
    const char *defect = fault_defect(&read, faults);
    g_array_append_val(faults, read.fault);
    return ok && (!defect || entry_refuse(entry, defect, error));
}

static bool read_faults(const ConfigEntry *entry, GError **error) {
    return entry_read_each(entry, read_fault, ((Drills *)entry->target)->faults, error);
}

static bool read_rest(const ConfigEntry *entry, GError **error) {
    return entry_length(entry, &((Drills *)entry->target)->rest_ms, error);
}

static bool read_timeout(const ConfigEntry *entry, GError **error) {
    return entry_length(entry, &((Drills *)entry->target)->timeout_ms, error);
}

static bool read_abort_unless(const ConfigEntry *entry, GError **error) {
    return entry_copy_text(entry, &((Drills *)entry->target)->abort_unless, error);
}

bool drills_read(const ConfigEntry *entry, Drills **drills, GError **error) {
    static const ConfigKey fields[] = {{"faults", read_faults},
                                       {"rest", read_rest},
                                       {"stop_timeout", read_timeout},
                                       {"abort_unless", read_abort_unless},
                                       {0}};
    g_autofree char *folder = g_path_get_dirname(entry->file);
    *drills = g_new(Drills, 1);
    **drills = (Drills){.faults = array_new(sizeof(DrillFault), fault_clear),
                        .folder = g_canonicalize_filename(folder, NULL),
                        .rest_ms = DEFAULT_REST_MS,
                        .timeout_ms = DEFAULT_TIMEOUT_MS};
    return entry_read_fields(entry, fields, *drills, error);
}
