// The stored incidents, and the problems that recur among them.
import { type Child, h } from "../dom";
import { count, duration, instant, lengthOf, shortId } from "../format";
import { answerOf, causesOf, problemName } from "../incident/answer";
import { preferences } from "../preferences";
import type { Incident } from "../types";
import { badge, faint, meter, panel, remark, table } from "../widgets";
import { api, type Problem, type Watched } from "./api";
import { confirmButton } from "./feedback";
import { form, go, heading, link, type Page, type Visit } from "./page";
import { selection } from "./selection";

const PAGE_SIZE = 50;

function cause(incident: Incident) {
  const answer = answerOf(incident);
  return answer.probability === undefined && !incident.review
    ? badge(answer.tone, answer.lead)
    : [h("b", {}, causesOf(answer, "faint")), answer.lead === "Corrected" && faint(" corrected")];
}

function problem(incident: Incident & Watched, visit: Visit) {
  const name = problemName(incident.annotation);
  const { also } = answerOf(incident);
  return name
    ? h("span", "settled", incident.annotation.label ? link(`problems/${incident.id}`, name) : name)
    : [
        confirmButton(incident, visit, also?.length ? "Confirm these" : "Confirm"),
        incident.known_as && faint(` like ${incident.known_as}`),
      ];
}

/** `lead` gives what comes before each incident's link. */
export function incidentTable(
  incidents: (Incident & Watched)[],
  visit: Visit,
  lead?: (id: string) => Child,
) {
  const instances = new Set(incidents.map(({ instance }) => instance));
  const rows = incidents.map((incident) => [
    h(
      "span",
      "unbroken",
      lead?.(incident.id),
      link(`incidents/${incident.id}`, instant(incident.start)),
    ),
    h("span", "unbroken", lengthOf(incident), incident.open && [" ", badge("alarm", "Open")]),
    cause(incident),
    [
      h("code", {}, incident.slo?.expression ?? "none"),
      instances.size > 1 && faint(` on ${incident.instance}`),
    ],
    problem(incident, visit),
  ]);
  return rows.length > 0
    ? table(
        ["Start", "Length", "Cause", "SLO", "Annotation"],
        rows,
        incidents.map(({ id }) => id),
      )
    : remark("No incidents.");
}

function problemsPanel(problems: Problem[], search?: string) {
  const recurring = problems.filter((each) => each.count > 1);
  const costliest = Math.max(...recurring.map((problem) => problem.cost_seconds));
  const rows = recurring.map(
    ({ label, component, note, count, cost_seconds: seconds, incidents: [last = "", before] }) => [
      link(`problems/${last}`, label ? h("b", {}, label) : `like ${shortId(last)}`),
      component,
      String(count),
      meter(seconds / costliest, duration(1000 * seconds)),
      h("span", "lines", note),
      [
        link(`incidents/${last}`, "Open"),
        " · ",
        link(`compare/${last}/${before}`, "Compare the last two"),
      ],
    ],
  );
  return panel(
    "Recurring problems",
    faint("costliest first"),
    rows.length > 0
      ? table(["Problem", "Where", "Times", "Cost", "What fixed it", "Latest"], rows)
      : remark(
          search ? "No recurring problem matches this search." : "Nothing has happened twice.",
        ),
  );
}

const toCompare = new Set<string>();

/** A checkbox for each incident, and a button that needs two of them. */
function comparison() {
  const compare = () => go(`compare/${[...toCompare].join("/")}`);
  const button = h("button", { onclick: compare }, "Compare two");
  const { clearButton, checkbox } = selection(toCompare, () => {
    button.disabled = toCompare.size !== 2;
  });
  return { buttons: h("div", "controls", clearButton, button), checkbox };
}

export const incidentsPage: Page = async (visit) => {
  const { search } = visit.query;
  const timezone = preferences.zone;
  const offset = Number(visit.query.offset) || 0;
  const [{ incidents, total }, { problems }] = await Promise.all([
    api.incidents({ search, timezone, offset: String(offset), limit: String(PAGE_SIZE) }),
    api.problems({ search, timezone }),
  ]);
  const turn = (name: string, to: number) =>
    to >= 0 && to < total && link("incidents", name, { search, offset: String(to) });
  const box = h("input", {
    type: "search",
    name: "search",
    value: search,
    "aria-label": "Search",
    placeholder: "Cause, label, note, id or date",
  });
  const { buttons, checkbox } = comparison();
  const content = [
    heading(
      "Incidents",
      form((query) => go("incidents", query), box, h("button", {}, "Search")),
    ),
    problemsPanel(problems, search),
    panel(
      count(total, "incident"),
      buttons,
      incidentTable(incidents, visit, checkbox),
      h(
        "div",
        "controls",
        turn("← Newer", offset - PAGE_SIZE),
        turn("Older →", offset + PAGE_SIZE),
      ),
    ),
  ];
  return { title: "Incidents", content };
};
