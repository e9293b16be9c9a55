// The SLOs as they stand. Dragging over one diagnoses that range.
import { Chart, Cursor } from "../chart";
import { legend } from "../chart_marks";
import { h } from "../dom";
import { count, duration, instant, quantity, shortId } from "../format";
import { answerView } from "../incident/answer";
import { changeRows } from "../incident/timeline";
import type { Change, Incident } from "../types";
import { badge, faint, list, panel, remark, tile } from "../widgets";
import { api, type Group, type LiveSlo, type Status } from "./api";
import { incidentTable } from "./incidents";
import { banner, go, heading, link, type Page, whileFresh } from "./page";
import { rangeForm } from "./range_form";

const WINDOWS = { "15 min": 15, "1 h": 60, "6 h": 360, All: 0 };
const REFRESH_MS = 5000;
const MOST_RECENT = 8;

const STATES = {
  healthy: () => badge("good", "Holds"),
  violating: () => badge("alarm", "Broken"),
  unknown: () => badge("warn", "Unknown"),
};

function watcherState({ error, ready, current }: Status) {
  if (error) {
    return "Failing";
  }
  return !ready ? "Catching up" : current ? "Up to date" : "No current data";
}

function statusTiles(status: Status, slos: LiveSlo[]) {
  const inState = (state: string) => slos.filter((slo) => slo.state === state).length;
  const [broken, unknown] = [inState("violating"), inState("unknown")];
  const share = (some: number, state: string) => `${some} of ${slos.length} ${state}`;
  const summary = broken
    ? share(broken, "broken")
    : unknown
      ? share(unknown, "unknown")
      : share(slos.length, "hold");
  const seconds = (value: number | null) => duration(1000 * Math.round(value ?? 0));
  const step = status.step_seconds;
  return h(
    "dl",
    "tiles boxed",
    tile(
      "SLOs",
      whileFresh(slos.length > 0 ? summary : "None watched", "Unknown"),
      unknown ? `${unknown} without current data` : `instance ${status.instance}`,
    ),
    tile(
      "Latest data",
      whileFresh(status.end ? `${seconds(status.staleness_seconds)} ago` : "None", "Unknown"),
      status.end && instant(status.end),
    ),
    tile("Series", String(status.series), step !== null && `in epochs of ${duration(1000 * step)}`),
    tile(
      "Watcher",
      whileFresh(watcherState(status), "Unknown"),
      `lag ${seconds(status.lag_seconds)}, ${count(status.undelivered_messages, "message")} unsent`,
    ),
  );
}

function sloPanel(
  slo: LiveSlo,
  title: string,
  incidents: Incident[],
  changes: Change[],
  cursor: Cursor,
) {
  const { instance, expression, curve } = slo;
  const own = incidents.filter(
    (each) => each.instance === instance && each.slo?.expression === expression,
  );
  const marks = { incidents: own, changes, limits: slo };
  const latest = curve?.values.at(-1);
  return panel(
    title,
    h(
      "div",
      "controls",
      slo.incident && link(`incidents/${slo.incident}`, "See the diagnosis"),
      whileFresh(
        [
          slo.state !== "unknown" &&
            typeof latest === "number" && [h("b", {}, quantity(latest, curve?.unit)), " "],
          STATES[slo.state](),
        ],
        STATES.unknown(),
      ),
    ),
    slo.error && banner("warn", "Not judged", slo.error),
    slo.subject && !expression.includes(slo.subject) && faint(slo.subject),
    curve?.values.length
      ? [
          new Chart({
            ...marks,
            name: expression,
            curve,
            cursor,
            large: true,
            onSelect: (span) => go("diagnose", { ...span, slo: expression, instance }),
          }),
          h(
            "div",
            "figures",
            legend(marks, curve),
            faint("Drag over a range to diagnose it (keys: Shift and arrows, then Enter)"),
          ),
        ]
      : remark("There is no data in this window."),
  );
}

/** What the reader was paged for comes before all else. */
async function groupAnswer({ lead, incidents, alerts }: Group) {
  const open = incidents.filter((each) => each.open);
  const { id } = open.find((each) => each.id === lead) ?? open[0] ?? { id: lead };
  const { incident } = await api.incident(id);
  const others = open
    .filter((each) => each.id !== id)
    .map((each) => link(`incidents/${each.id}`, each.slo ?? `incident ${shortId(each.id)}`));
  const more = [
    h(
      "p",
      "controls",
      badge("alarm", "Open"),
      link(`incidents/${id}`, "See the evidence"),
      alerts.length > 0 && faint(`Firing: ${alerts.join(", ")}`),
    ),
    others.length > 0 && h("p", "controls", faint("With the same cause:"), others),
  ];
  return answerView(incident, "h2", more);
}

const isTroubled = ({ error, current }: Status) => Boolean(error) || !current;

async function fetchLive(minutes: number) {
  const first = await api.status();
  // From the data's end, not the clock's: a source may be late.
  const start =
    minutes && first.end
      ? new Date(Date.parse(first.end) - minutes * 6e4).toJSON()
      : (first.start ?? undefined);
  const [{ slos }, { groups }] = await Promise.all([api.slos({ start }), api.groups()]);
  const instances = [...new Set([first, ...slos].map(({ instance }) => instance))];
  const instance = instances.length === 1 ? first.instance : undefined;
  const [{ incidents }, changes, statuses, answers] = await Promise.all([
    api.incidents(first.watching ? { start, instance } : { limit: String(MOST_RECENT) }),
    Promise.all(
      instances.map(async (name) => (await api.changes({ start, instance: name })).changes),
    ),
    Promise.all(instances.slice(1).map(api.status)),
    Promise.all(groups.map(groupAnswer)),
  ]);
  // Of several watchers, the one in trouble is shown.
  const status = [first, ...statuses].find(isTroubled) ?? first;
  const byStart = (a: Change, b: Change) => Date.parse(a.start) - Date.parse(b.start);
  return { status, instances, slos, incidents, changes: changes.flat().sort(byStart), answers };
}

export const livePage: Page = async (visit) => {
  const minutes = Number(visit.query.minutes) || 0;
  const { status, instances, slos, incidents, changes, answers } = await fetchLive(minutes);
  const windows = Object.entries(WINDOWS).map(([name, length]) => {
    const choose = () => go("", { minutes: length ? String(length) : undefined });
    return h("button", { "aria-pressed": String(length === minutes), onclick: choose }, name);
  });
  const cursor = new Cursor();
  const titleOf = ({ expression, instance }: LiveSlo) =>
    instances.length > 1 ? `${instance}: ${expression}` : expression;
  const content = [
    heading(
      "Live",
      status.watching &&
        h("div", { class: "segments", role: "group", "aria-label": "Window" }, windows),
    ),
    status.error && banner("alarm", "Source", status.error),
    status.config_error && banner("warn", "Configuration", status.config_error),
    status.warnings.map((warning) => banner("warn", "Warning", warning)),
    answers,
    status.watching
      ? statusTiles(status, slos)
      : banner("plain", "Store only", "No source is configured, so nothing is watched."),
    h(
      "div",
      "charts",
      slos.map((slo) => sloPanel(slo, titleOf(slo), incidents, changes, cursor)),
    ),
    status.watching &&
      h("details", {}, h("summary", {}, "Diagnose any other range"), rangeForm({}, instances)),
    panel(
      "Recent incidents",
      link("incidents", "All incidents"),
      incidentTable(incidents.slice(0, MOST_RECENT), visit),
    ),
    changes.length > 0 &&
      panel(
        "Changes",
        faint("latest first"),
        h("div", { class: "scrolls", tabindex: 0 }, list(changeRows(changes).reverse())),
      ),
  ];
  return { title: "Live", content, staleAfterMs: REFRESH_MS };
};
