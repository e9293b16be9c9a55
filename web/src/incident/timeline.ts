// The SLO over time, and the changes that are marked on it.
import { Chart, type Cursor } from "../chart";
import { extremes } from "../chart_axis";
import { legend, limitsOf, type Marks } from "../chart_marks";
import { h } from "../dom";
import { clockOf, dayOf, duration, instant, probability, shortId } from "../format";
import type { Change, Curve, FullIncident, Span, Unit } from "../types";
import { badge, faint, list, panel, remark } from "../widgets";
import { changeName } from "./answer";

export const marksOf = (incident: FullIncident): Marks => ({
  incidents: [incident],
  baseline: incident.exhibits.baseline,
  changes: incident.changes,
});

function changeRow(change: Change, number: number, incident?: Span) {
  const lead = incident ? Date.parse(incident.start) - Date.parse(change.start) : 0;
  const when = [
    instant(change.start) + (change.end ? `–${clockOf(change.end)}` : ""),
    incident &&
      (lead
        ? `${duration(Math.abs(lead))} ${lead > 0 ? "before" : "after"} the start`
        : "at the start"),
    change.probability && `${probability(change.probability)} that it set this off`,
  ];
  return [
    h("span", "flag", String(number)),
    h(
      "div",
      {},
      h("b", {}, changeName(change)),
      ` ${change.text} `,
      change.blamed && badge("alarm", "Blamed"),
      remark(when.filter(Boolean).join(" · ")),
    ),
  ];
}

/** Numbered as on the charts. */
export const changeRows = (changes: Change[], incident?: Span) =>
  changes.map((change, i) => changeRow(change, i + 1, incident));

/** What its SLO's axis must span, in `unit`; nothing if the two cannot be compared. */
function sloExtremes(incident: FullIncident, unit: Unit) {
  const { slo, distant_baseline } = incident.exhibits;
  if (!slo || slo.unit.dimension !== unit.dimension || slo.unit.per_second !== unit.per_second) {
    return [];
  }
  return [slo, distant_baseline]
    .flatMap((curve) => (curve ? extremes(curve, incident) : []))
    .concat(limitsOf({ limits: incident.exhibits }))
    .map((value) => (value * slo.unit.scale) / unit.scale);
}

interface TimelineOptions {
  onSelect?: (span: Span) => void;
  /** The incident that it is compared with, on the same scale. */
  beside?: FullIncident;
}

export function timelinePanel(
  incident: FullIncident,
  cursor: Cursor,
  { onSelect, beside }: TimelineOptions = {},
) {
  const own = beside ? ` in ${shortId(incident.id)}` : "";
  const { slo, exhibits } = incident;
  const { slo: curve, distant_baseline: distant } = exhibits;
  const changes = incident.changes.length > 0 && list(changeRows(incident.changes, incident));
  if (!slo || !curve) {
    return changes && panel(`Changes${own}`, null, changes);
  }
  const marks = { ...marksOf(incident), limits: exhibits };
  const including = [incident, beside].flatMap((each) =>
    each ? sloExtremes(each, curve.unit) : [],
  );
  const chart = (name: string, each: Curve) =>
    new Chart({
      ...marks,
      name,
      curve: each,
      about: incident,
      cursor,
      including,
      large: true,
      onSelect,
    });
  const dated = (name: string, each: Curve) =>
    h("div", {}, remark(`${name}, from ${dayOf(each.start)}`), chart(name, each));
  return panel(
    `SLO${own}`,
    h("code", {}, slo.expression),
    !slo.expression.includes(slo.subject) && faint(slo.subject),
    distant
      ? h("div", "broken-axis", dated("The baseline", distant), dated("The incident", curve))
      : chart(slo.subject, curve),
    legend(marks, curve),
    changes,
  );
}
