// Whether it happened before, and what the diagnosis rests on and lacks.
import { type Child, h } from "../dom";
import { clockOf, count, instant, lengthOf, percent, range, shortId } from "../format";
import type { Incident, Match } from "../types";
import { badge, faint, list, meter, panel, remark } from "../widgets";
import { citedBy, problemName } from "./answer";

export type MatchLinks = (match: Match) => Child;

function differences({ differences }: Match) {
  const each = differences.map(({ text }) => text);
  return each.length > 0 && remark(`But this time: ${each.join("; ")}.`);
}

function matchRow(match: Match, incident: Incident, links?: MatchLinks) {
  const where = match.instance === incident.instance ? "" : ` on ${match.instance}`;
  const recognised = match.label !== null && match.label === incident.known_as;
  const times = match.occurrences > 1 ? ` · one of ${match.occurrences}` : "";
  const name = h("b", {}, problemName(match) || "Not annotated");
  return h(
    "div",
    "grow",
    h(
      "div",
      "figures",
      h("span", {}, name, " ", recognised && badge("good", "Recognised")),
      meter(match.similarity, `${percent(match.similarity)} alike`),
    ),
    match.fix && h("blockquote", {}, match.fix),
    match.note && match.note !== match.fix && h("blockquote", {}, faint("That time: "), match.note),
    remark(
      `${shortId(match.id)}${where} · ${instant(match.start)} · ${lengthOf(match)}${times} `,
      links?.(match),
    ),
    differences(match),
  );
}

export function similarPanel(incident: Incident, links?: MatchLinks) {
  const shown = citedBy(incident);
  const phases = incident.phases.map(({ start, label }) => `from ${clockOf(start)} like ${label}`);
  return panel(
    "Similar incidents",
    null,
    shown.length > 0
      ? list(shown.map((match) => matchRow(match, incident, links)))
      : remark("No stored incident is like this one."),
    phases.length > 0 && remark(`Over time: ${phases.join("; ")}.`),
  );
}

export function unseenPanel({ not_seen }: Incident, warnings: string[]) {
  const spots = not_seen.map(({ kind, text, start, end }) => [
    badge("warn", kind.replace("_", " ")),
    h("div", "grow", text, start && end && remark(range({ start, end }))),
  ]);
  const others = warnings.filter((warning) => !not_seen.some(({ text }) => text === warning));
  const rows = [
    ...spots,
    ...others.map((text) => [badge("warn", "warning"), h("div", "grow", text)]),
  ];
  return panel(
    "What could not be seen",
    null,
    rows.length > 0 ? list(rows) : remark("No gap was noticed in the incident's data."),
  );
}

export function basis(incident: Incident) {
  const { trained, exact } = incident;
  const { start, end, epochs, chosen, earlier_days, weekly } = incident.baseline;
  const days = count(earlier_days, weekly ? "earlier week" : "earlier day");
  const cycle = earlier_days > 0 ? `, at the same hours of ${days}` : "";
  const baseline =
    start && end
      ? `${count(epochs, chosen ? "healthy epoch" : "epoch")} in ${range({ start, end })}`
      : "none";
  const network = trained
    ? "The ranking has learned from your drills or annotated incidents"
    : "The ranking has not yet learned from your drills or annotations";
  return remark(`Baseline: ${baseline}${cycle}. ${network}${exact ? "" : " (approximated)"}.`);
}
