// One diagnosis: a stored incident's, or that of a range which the reader chose.
import { h } from "../dom";
import { shortId } from "../format";
import { answerOf } from "../incident/answer";
import { incidentView } from "../incident/view";
import { explainFrom } from "../incident/why";
import { preferences } from "../preferences";
import type { Incident, Span } from "../types";
import { badge, faint, panel } from "../widgets";
import { api, messageOf, type Query, Unauthorised, Unavailable, type Watched } from "./api";
import { feedbackPanel } from "./feedback";
import { banner, go, heading, link, type Page, type View, type Visit } from "./page";
import { rangeForm } from "./range_form";

async function download(id: string, format: string, ending: string) {
  const href = URL.createObjectURL(new Blob([await api.report(id, format, preferences.zone)]));
  h("a", { href, download: `incident-${shortId(id)}.${ending}` }).click();
  URL.revokeObjectURL(href);
  return undefined;
}

function toolbar({ id, open, merged_into, alerts, annotation }: Incident & Watched, visit: Visit) {
  const button = (name: string, format: string, ending: string) => {
    const work = () => download(id, format, ending);
    return h(
      "button",
      { onclick: () => visit.act({ key: format, doing: "Downloading", work }) },
      name,
    );
  };
  return h(
    "div",
    "heading",
    h(
      "div",
      "controls",
      link("incidents", "← Incidents"),
      annotation.label && link(`problems/${id}`, `All of ${annotation.label}`),
      open && badge("alarm", "Open"),
      merged_into && link(`incidents/${merged_into}`, `Merged into ${shortId(merged_into)}`),
      alerts.length > 0 && faint(`Explains the alerts ${alerts.join(", ")}`),
    ),
    h(
      "div",
      "controls",
      faint("Download"),
      button("HTML", "html", "html"),
      button("Markdown", "markdown", "md"),
    ),
  );
}

export const incidentPage: Page = async (visit) => {
  const [{ incident, warnings }, { slos }, status] = await Promise.all([
    api.incident(visit.ids[0] ?? ""),
    api.slos({ start: "now" }),
    api.status(),
  ]);
  const { instance } = incident;
  const isWatched = [status, ...slos].some((each) => each.instance === instance);
  const onSelect = (span: Span) => go("diagnose", { ...span, instance });
  const view = incidentView(incident, warnings, {
    actions: feedbackPanel(incident, visit),
    explain: (component) => api.why(incident.id, component),
    links: ({ id }) => [
      link(`incidents/${id}`, "Open"),
      " · ",
      link(`compare/${incident.id}/${id}`, "Compare"),
    ],
    onSelect: status.watching && isWatched ? onSelect : undefined,
  });
  return {
    title: `${answerOf(incident).cause} · incident ${shortId(incident.id)}`,
    content: [toolbar(incident, visit), view],
    staleAfterMs: incident.open ? 15_000 : undefined,
  };
};

function refusedView(error: unknown, query: Query): View {
  if (error instanceof Unauthorised || error instanceof Unavailable) {
    throw error;
  }
  const content = [
    heading("Not diagnosed"),
    banner("alarm", "Error", messageOf(error)),
    panel("Try another range", null, rangeForm(query)),
  ];
  return { title: "Not diagnosed", content };
}

export const diagnosePage: Page = (visit) =>
  rangePage(visit).catch((error: unknown) => refusedView(error, visit.query));

const rangePage: Page = async ({ query, act }) => {
  const { incident, warnings, explanations } = await api.diagnose(query, false);
  const { start, end, instance } = incident;
  const { incidents } = await api.incidents({ start, end, instance });
  const stored = incidents.find(({ slo }) => slo?.expression === incident.slo?.expression);
  const keep = async () => {
    const kept = await api.diagnose({ ...query, start: incident.start, end: incident.end }, true);
    // Such as that the store spared a better diagnosis of the same incident.
    const objections = kept.warnings.filter((warning) => !warnings.includes(warning));
    if (objections.length > 0) {
      throw new Error(objections.join(" "));
    }
    go(`incidents/${kept.incident.id}`);
    return undefined;
  };
  const offer = [
    "A diagnosis of the range that you chose. ",
    stored && [
      "It overlaps ",
      link(`incidents/${stored.id}`, `incident ${shortId(stored.id)}`),
      ", which stays as it is. ",
    ],
    h(
      "button",
      { class: "primary", onclick: () => act({ key: "keep", doing: "Keeping it", work: keep }) },
      "Keep it, to annotate or share",
    ),
  ];
  const view = incidentView(incident, warnings, {
    explain: explainFrom(explanations, incident),
    links: ({ id }) => link(`incidents/${id}`, "Open"),
    onSelect: (span) => go("diagnose", { ...query, ...span }),
  });
  return { title: answerOf(incident).cause, content: [banner("plain", "Not stored", offer), view] };
};
