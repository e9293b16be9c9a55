#include "report/diagnosis_text.h"

#include <math.h>

#include "base/id.h"
#include "base/quantity.h"
#include "base/text.h"
#include "base/time_text.h"
#include "engine/belief/reasons.h"
#include "engine/diagnosis/review.h"
#include "report/added_time_report.h"
#include "report/affected_report.h"
#include "report/blind_spots.h"
#include "report/change_text.h"
#include "report/confidences.h"
#include "report/evidence_text.h"
#include "report/figures.h"
#include "report/grid.h"
#include "report/reasoning.h"
#include "report/seen_before.h"

enum { MOST_SUSPECTS = 3, MOST_LISTED_INCIDENTS = 20 };

/* A component less likely than this is not worth a look; one above the other is a fault of its
 * own; a lead below the third is a guess, and is called one. */
#define WORTH_NAMING 0.01
#define SECOND_FAULT 0.8

static const Suspect *suspect_at(const Diagnosis *diagnosis, guint rank) {
    return rank < diagnosis->suspects->len ? &g_array_index(diagnosis->suspects, Suspect, rank)
                                           : NULL;
}

static char *suspect_format(const Suspect *suspect) {
    g_autofree char *probability = probability_format(suspect->probability);
    g_autofree char *title = suspect_title(suspect);
    return g_strconcat(title, "  ", probability, NULL);
}

static char *finding_format(const Diagnosis *diagnosis) {
    if (diagnosis->verdict == VERDICT_FAULT && suspect_at(diagnosis, 0)) {
        g_autofree char *first = suspect_format(suspect_at(diagnosis, 0));
        const Suspect *next = suspect_at(diagnosis, 1);
        g_autofree char *second =
            next && next->probability >= SECOND_FAULT ? suspect_format(next) : NULL;
        return g_strjoin(" and ", first, second, NULL);
    }
    if (diagnosis->verdict == VERDICT_ENVIRONMENT) {
        const NotedChange *blamed = diagnosis_blamed_change(diagnosis);
        return blamed ? change_format(&blamed->change) : g_strdup("the environment changed");
    }
    if (diagnosis->verdict == VERDICT_WORKLOAD) {
        return g_strdup(diagnosis->load == LOAD_HIGHER  ? "the load rose"
                        : diagnosis->load == LOAD_LOWER ? "the load fell"
                        : diagnosis->load == LOAD_MIX   ? "the mix of requests changed"
                                                        : "the load changed");
    }
    return g_strdup(diagnosis->verdict == VERDICT_NONE ? "no cause found" : "unexplained");
}

char *diagnosis_headline(const Diagnosis *diagnosis) {
    return review_of(diagnosis) == REVIEW_CORRECTED
               ? annotation_faults_format(&diagnosis->annotation)
               : finding_format(diagnosis);
}

static void write_title(Page *page, const Diagnosis *diagnosis) {
    g_autofree char *range = page_format_range(page, diagnosis->time);
    g_autofree char *length = duration_format(diagnosis->time.end - diagnosis->time.start);
    page_write(page, INK_STRONG, "Incident %.*s", SHORT_ID_DIGITS, id_text(diagnosis->id).digits);
    page_write(page, INK_PLAIN, "  %s (%s)", range, length);
    if (g_strcmp0(diagnosis->instance, DEFAULT_INSTANCE) != 0) {
        page_write(page, INK_PLAIN, "  on %s", diagnosis->instance);
    }
    page_end_line(page);
}

/* "next: cache 3%, web 1%", from the suspect of rank `first` on; nothing if none is likely. */
static void write_runners_up(Page *page, const Diagnosis *diagnosis, guint first,
                             const char *lead) {
    guint rank = first;
    for (; rank < MOST_SUSPECTS && suspect_at(diagnosis, rank) &&
           suspect_at(diagnosis, rank)->probability >= WORTH_NAMING;
         rank++) {
        const Suspect *suspect = suspect_at(diagnosis, rank);
        g_autofree char *probability = probability_format(suspect->probability);
        if (rank == first) {
            page_label(page, "");
        }
        page_write(page, INK_PLAIN, "%s %s %s", rank == first ? lead : ",", suspect->component,
                   probability);
    }
    if (rank > first) {
        page_end_line(page);
    }
}

static void write_fault(Page *page, const Diagnosis *diagnosis) {
    guint rank = 0;
    do {
        const Suspect *suspect = suspect_at(diagnosis, rank);
        g_autofree char *text = suspect_format(suspect);
        page_label(page, rank > 0                                     ? "And also"
                         : suspect->probability >= PROBABILITY_LIKELY ? "Likely cause"
                                                                      : "Best guess");
        page_write(page, INK_ALARM, "%s", text);
        if (suspect->replica) {
            page_write(page, INK_PLAIN, "  only on %s", suspect->replica);
        }
        page_end_line(page);
        rank++;
    } while (rank < MOST_SUSPECTS && suspect_at(diagnosis, rank) &&
             suspect_at(diagnosis, rank)->probability >= SECOND_FAULT);
    write_runners_up(page, diagnosis, rank, "next:");
}

static bool objective_is_unknown(const ObjectiveSummary *objective) {
    return objective->text && !objective->broke && isnan(objective->incident);
}

/* Only a window in which nothing moved, and that is not for lack of data, is called clear. */
static void write_no_cause(Page *page, const Diagnosis *diagnosis) {
    bool calm = diagnosis->symptoms->len == 0;
    if (calm && objective_is_unknown(&diagnosis->objective)) {
        page_label(page, "Inconclusive");
        page_write(page, INK_STRONG, "The SLO has no data, and nothing else stands out.");
        page_end_line(page);
        return;
    }
    page_label(page, calm ? "All clear" : "No cause found");
    page_write(page, calm ? INK_GOOD : INK_STRONG, "%s",
               calm ? "Nothing stands out from its baseline."
                    : "Some series moved, but no component is likely at fault.");
    page_end_line(page);
}

static const char *why_unexplained(const Diagnosis *diagnosis) {
    if (diagnosis->baseline.epoch_count == 0) {
        return "There is no healthy data to compare with.";
    }
    return diagnosis->objective.broke
               ? "Nothing measured accounts for the broken SLO. Add data on what the service "
                 "depends on."
               : "Something plainly moved, but nothing measured says where it started.";
}

static void write_environment(Page *page, const Diagnosis *diagnosis) {
    const NotedChange *blamed = diagnosis_blamed_change(diagnosis);
    g_autofree char *headline = finding_format(diagnosis);
    page_label(page, "Likely cause");
    page_write(page, INK_ALARM, "%s", headline);
    if (blamed) {
        g_autofree char *probability = probability_format(blamed->probability);
        g_autofree char *when = change_timing_format(&blamed->change, diagnosis->time);
        page_write(page, INK_ALARM, "  %s", probability);
        page_write(page, INK_PLAIN, "  (%s)", when);
    }
    page_end_line(page);
    write_runners_up(page, diagnosis, 0, "shows in:");
}

static void write_correction(Page *page, const Diagnosis *diagnosis) {
    g_autofree char *faults = annotation_faults_format(&diagnosis->annotation);
    g_autofree char *finding = finding_format(diagnosis);
    page_label(page, "Corrected to");
    page_write(page, INK_ALARM, "%s", faults);
    page_end_line(page);
    page_label(page, "");
    page_write(page, INK_FAINT, "the diagnosis was: %s", finding);
    page_end_line(page);
}

static void write_answer(Page *page, const Diagnosis *diagnosis) {
    if (review_of(diagnosis) == REVIEW_CORRECTED) {
        write_correction(page, diagnosis);
        return;
    }
    if (diagnosis->verdict == VERDICT_FAULT && suspect_at(diagnosis, 0)) {
        write_fault(page, diagnosis);
        return;
    }
    if (diagnosis->verdict == VERDICT_ENVIRONMENT) {
        write_environment(page, diagnosis);
        return;
    }
    if (diagnosis->verdict == VERDICT_NONE) {
        write_no_cause(page, diagnosis);
        return;
    }
    if (diagnosis->verdict == VERDICT_WORKLOAD) {
        g_autofree char *headline = diagnosis_headline(diagnosis);
        g_autofree char *probability = probability_format(diagnosis->workload_probability);
        page_label(page, "Likely cause");
        page_write(page, INK_ALARM, "%s  %s", headline, probability);
    } else {
        page_label(page, "Unexplained");
        page_write(page, INK_ALARM, "%s", why_unexplained(diagnosis));
    }
    page_end_line(page);
    /* A ranking of one component, or one without a baseline, says nothing. */
    if (diagnosis->suspects->len > 1 && diagnosis->baseline.epoch_count > 0) {
        write_runners_up(page, diagnosis, 0, "if a component is at fault:");
    }
}

/* A computed series is named by its expression and then its labels, which would not paste. */
static char *expression_format(const char *subject) {
    const char *end = g_strrstr(subject, "){");
    if (!end || !g_str_has_suffix(subject, "}") || strchr(end + 1, ')')) {
        return g_strdup(subject);
    }
    g_autofree char *expression = g_strndup(subject, (size_t)(end + 1 - subject));
    return strstr(expression, end + 1) ? g_steal_pointer(&expression)
                                       : g_strconcat(expression, " for ", end + 1, NULL);
}

/* A long expression would lose its middle, so words stand in for it, and it follows whole. */
static void write_objective(Page *page, const Diagnosis *diagnosis) {
    const ObjectiveSummary *objective = &diagnosis->objective;
    const EvidenceObjective *meaning = diagnosis->table ? &diagnosis->table->objective : NULL;
    page_label(page, objective->broke                  ? "SLO broken"
                     : objective_is_unknown(objective) ? "SLO unknown"
                                                       : "SLO held");
    g_autofree char *subject = text_fit(objective->subject, page_room(page), TEXT_CUT_MIDDLE);
    const char *what = meaning && meaning->component && !g_str_equal(subject, objective->subject)
                           ? signal_subject(meaning->signal, strchr(objective->bound, '>') == NULL)
                           : NULL;
    g_autofree char *words = what ? g_strconcat(what, " of ", meaning->component, NULL) : NULL;
    g_autofree char *before = quantity_format(objective->baseline, objective->unit);
    g_autofree char *during = quantity_format(objective->incident, objective->unit);
    page_write(page, INK_PLAIN, "%s  %s -> %s, %s %s", words ? words : subject, before, during,
               objective->learned ? "usually" : "objective", objective->bound);
    page_end_line(page);
    if (words) {
        page_label(page, "");
        g_autofree char *expression = expression_format(objective->subject);
        page_put(page, INK_FAINT, expression);
        page_end_line(page);
    }
}

static void write_load(Page *page, const Diagnosis *diagnosis) {
    double ratio = diagnosis->load_ratio;
    page_label(page, "Load");
    if (diagnosis->load == LOAD_UNMEASURED || diagnosis->load == LOAD_NORMAL) {
        page_write(page, INK_PLAIN, diagnosis->load == LOAD_NORMAL ? "normal" : "not measured");
    } else if (diagnosis->load == LOAD_MIX) {
        page_write(page, INK_PLAIN, "another mix of requests than usual");
    } else if (!isfinite(ratio)) {
        page_write(page, INK_PLAIN, "%s than usual, to judge by the components' use of resources",
                   diagnosis->load == LOAD_HIGHER ? "higher" : "lower");
    } else if (ratio >= 2) {
        g_autofree char *times = quantity_format(round(10 * ratio) / 10, UNIT_NONE);
        page_write(page, INK_PLAIN, "%s times the usual", times);
    } else {
        page_write(page, INK_PLAIN, "%.0f%% %s usual", 100 * fabs(ratio - 1),
                   ratio > 1 ? "above" : "below");
    }
    page_end_line(page);
}

static void write_basis(Page *page, const Diagnosis *diagnosis) {
    g_autofree char *span = page_format_range(page, diagnosis->baseline.span);
    g_autofree char *epochs = count_format(diagnosis->baseline.epoch_count,
                                           diagnosis->baseline.chosen ? "healthy epoch" : "epoch");
    page_label(page, "Baseline");
    if (diagnosis->baseline.epoch_count > 0) {
        page_write(page, INK_FAINT, "%s in %s", epochs, span);
        if (diagnosis->baseline.earlier_days > 0) {
            g_autofree char *days =
                count_format(diagnosis->baseline.earlier_days,
                             diagnosis->baseline.weekly ? "earlier week" : "earlier day");
            page_write(page, INK_FAINT, ", with the same hours of %s", days);
        }
    } else {
        page_write(page, INK_FAINT, "none");
    }
    page_end_line(page);
    page_label(page, "Weights");
    page_write(page, INK_FAINT, "%s%s",
               diagnosis->trained ? "informed by drills or annotated incidents"
                                  : "as shipped: no drill or annotated incident has informed them",
               diagnosis->exact ? "" : " (approximated)");
    page_end_line(page);
}

void diagnosis_write_answer(Page *page, const Diagnosis *diagnosis) {
    write_title(page, diagnosis);
    page_end_line(page);
    write_answer(page, diagnosis);
    affected_write_text(page, diagnosis->affected);
    reasons_write_text(page, diagnosis);
    if (diagnosis->objective.text) {
        write_objective(page, diagnosis);
    }
    write_load(page, diagnosis);
    changes_write_text(page, diagnosis);
    confidences_write_text(page, diagnosis);
}

const char *diagnosis_evidence_label(const Diagnosis *diagnosis) {
    bool explained =
        diagnosis->verdict != VERDICT_NONE && diagnosis->verdict != VERDICT_UNEXPLAINED;
    return explained ? "Evidence" : "Moved most";
}

void diagnosis_write_context(Page *page, const Diagnosis *diagnosis) {
    timeline_write_text(page, diagnosis);
    seen_before_write_text(page, diagnosis);
    blind_spots_write_text(page, diagnosis->blind_spots);
    write_basis(page, diagnosis);
}

void diagnosis_write_text(Page *page, const Diagnosis *diagnosis) {
    diagnosis_write_answer(page, diagnosis);
    page_end_line(page);
    if (diagnosis->added_time) {
        added_time_write_text(page, diagnosis->added_time);
        page_end_line(page);
    }
    if (diagnosis->symptoms->len > 0) {
        page_label(page, diagnosis_evidence_label(diagnosis));
        evidence_write_text(page, diagnosis->symptoms);
        page_end_line(page);
    }
    diagnosis_write_context(page, diagnosis);
}

static void write_list(Page *page, const GPtrArray *diagnoses) {
    static const GridColumn columns[] = {{"ID", COLUMN_LEFT},
                                         {"WHEN", COLUMN_LEFT},
                                         {"LENGTH", COLUMN_RIGHT},
                                         {"CAUSE", COLUMN_NAME},
                                         {"SLO", COLUMN_NAME}};
    g_autoptr(Grid) grid = grid_new(columns, G_N_ELEMENTS(columns));
    const Diagnosis *first = diagnoses->pdata[0];
    bool objectives_differ = false;
    for (guint i = 1; i < diagnoses->len; i++) {
        const Diagnosis *other = diagnoses->pdata[i];
        objectives_differ |= g_strcmp0(other->objective.subject, first->objective.subject) != 0;
    }
    guint shown = MIN(diagnoses->len, MOST_LISTED_INCIDENTS);
    for (guint i = diagnoses->len - shown; i < diagnoses->len; i++) {
        const Diagnosis *diagnosis = diagnoses->pdata[i];
        grid_add(grid, INK_PLAIN, "%.*s", SHORT_ID_DIGITS, id_text(diagnosis->id).digits);
        grid_take(grid, INK_PLAIN, page_format_range(page, diagnosis->time));
        grid_take(grid, INK_PLAIN, duration_format(diagnosis->time.end - diagnosis->time.start));
        grid_take(grid, INK_STRONG, diagnosis_headline(diagnosis));
        grid_add(grid, INK_PLAIN, "%s",
                 objectives_differ && diagnosis->objective.text ? diagnosis->objective.subject
                                                                : "");
    }
    page_write(page, INK_STRONG, "%u incidents", diagnoses->len);
    if (shown < diagnoses->len) {
        page_write(page, INK_PLAIN, ", of which these are the last %u; --json has all", shown);
    }
    page_end_line(page);
    page_end_line(page);
    page_pad_to(page, 2);
    grid_write(grid, page);
    page_end_line(page);
    page_write(page, INK_FAINT,
               "The latest follows. For another, add --incident 'DATE START..END'%s.",
               objectives_differ ? " and --slo" : "");
    page_end_line(page);
    page_end_line(page);
}

void diagnoses_write_text(Page *page, const GPtrArray *diagnoses) {
    if (diagnoses->len > 1) {
        write_list(page, diagnoses);
    }
    diagnosis_write_text(page, diagnoses->pdata[diagnoses->len - 1]);
}
