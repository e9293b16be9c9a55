// The stored incidents, and the problems that recur among them.
import { type Child, fill, h } from "../dom";
import { count, duration, instant, lengthOf, shortId } from "../format";
import { answerOf, causesOf, problemName } from "../incident/answer";
import type { Incident } from "../types";
import { badge, faint, meter, panel, remark, table } from "../widgets";
import { api, type Problem, type Watched } from "./api";
import { confirmButton } from "./feedback";
import { form, go, heading, link, type Page, type Visit } from "./page";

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
    ? h("span", "settled", name)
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

function problemsPanel(problems: Problem[]) {
  const recurring = problems.filter((each) => each.count > 1);
  const costliest = Math.max(...recurring.map((problem) => problem.cost_seconds));
  const rows = recurring.map(
    ({ label, component, note, count, cost_seconds: seconds, incidents: [last = "", before] }) => [
      label ? link("incidents", h("b", {}, label), { search: label }) : `like ${shortId(last)}`,
      component,
      String(count),
      meter(seconds / costliest, duration(1000 * seconds)),
      note,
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
      : remark("Nothing has happened twice."),
  );
}

/** For a comparison. They may be on different pages of the list. */
const chosen = new Set<string>();

/** A checkbox for each incident, and a button that needs two of them. */
function comparison() {
  const compare = () => go(`compare/${[...chosen].join("/")}`);
  const button = h("button", { onclick: compare }, "Compare two");
  const boxes: HTMLInputElement[] = [];
  const clear = h("button", { "data-key": "clear" });
  const update = () => {
    button.disabled = chosen.size !== 2;
    clear.hidden = chosen.size === 0;
    fill(clear, `Clear ${chosen.size} chosen`);
    for (const box of boxes) {
      box.checked = chosen.has(box.value);
    }
  };
  clear.addEventListener("click", () => {
    chosen.clear();
    update();
  });
  update();
  const checkbox = (id: string) => {
    const toggle = () => {
      if (!chosen.delete(id)) {
        chosen.add(id);
      }
      update();
    };
    const box = h("input", {
      type: "checkbox",
      value: id,
      checked: chosen.has(id),
      "aria-label": `Choose ${shortId(id)}`,
      onchange: toggle,
    });
    boxes.push(box);
    return box;
  };
  return { buttons: h("div", "controls", clear, button), checkbox };
}

export const incidentsPage: Page = async (visit) => {
  const { search } = visit.query;
  const offset = Number(visit.query.offset) || 0;
  const [{ incidents, total }, { problems }] = await Promise.all([
    api.incidents({ search, offset: String(offset), limit: String(PAGE_SIZE) }),
    api.problems({ search }),
  ]);
  const turn = (name: string, to: number) =>
    to >= 0 && to < total && link("incidents", name, { search, offset: String(to) });
  const box = h("input", {
    type: "search",
    name: "search",
    value: search,
    "aria-label": "Search",
    placeholder: "Label, component or note",
  });
  const { buttons, checkbox } = comparison();
  const content = [
    heading(
      "Incidents",
      form((query) => go("incidents", query), box, h("button", {}, "Search")),
    ),
    problemsPanel(problems),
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
