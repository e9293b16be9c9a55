// Two incidents side by side: each series beside its twin, on the same scale.
import { Cursor } from "../chart";
import { extremes } from "../chart_axis";
import { h } from "../dom";
import { count, instant, percent, shortId } from "../format";
import { answerView } from "../incident/answer";
import { cardGrid, evidenceCard, exhibitsOf } from "../incident/evidence";
import { timelinePanel } from "../incident/timeline";
import { topologyPanel } from "../incident/topology";
import { showWhy } from "../incident/why";
import type { FullIncident } from "../types";
import { faint, panel, remark } from "../widgets";
import { api } from "./api";
import { heading, link, type Page } from "./page";

const OWN_AT_FIRST = 3;

interface Side {
  incident: FullIncident;
  cursor: Cursor;
}

const exhibitOf = (incident: FullIncident, series: string) =>
  exhibitsOf(incident).find(({ symptom }) => symptom.series === series);

function sharedRow(series: string, sides: Side[]) {
  const found = sides.map(({ incident }) => exhibitOf(incident, series));
  const including = found.flatMap((exhibit, side) =>
    exhibit?.curve ? extremes(exhibit.curve, sides[side]?.incident) : [],
  );
  const cards = sides.map(({ incident, cursor }, side) => {
    const exhibit = found[side];
    const card = exhibit && evidenceCard(incident, exhibit, cursor, including);
    card?.prepend(faint(`${shortId(incident.id)} · ${instant(incident.start)}`));
    return card;
  });
  return h("div", "split", cards);
}

function ownPanel({ incident, cursor }: Side, shared: string[]) {
  const cards = exhibitsOf(incident)
    .filter(({ symptom }) => !shared.includes(symptom.series))
    .map((exhibit) => evidenceCard(incident, exhibit, cursor));
  return panel(
    `Only in ${shortId(incident.id)}`,
    faint(count(cards.length, "sign")),
    cards.length > 0
      ? cardGrid(cards, OWN_AT_FIRST)
      : remark("All its evidence is the other's too."),
  );
}

const asking = (incident: FullIncident) => (first: string) =>
  showWhy(incident, first, (component) => api.why(incident.id, component));

export const comparePage: Page = async ({ ids: [first = "", second = ""] }) => {
  const [{ incident: a }, { incident: b }] = await Promise.all([
    api.incident(first),
    api.incident(second),
  ]);
  const sides = [a, b].map((incident) => ({ incident, cursor: new Cursor() }));
  const pair = (draw: (side: Side) => Node | false) =>
    h(
      "div",
      "split paired",
      sides.map((side) => draw(side) || h("div")),
    );
  const shared = a.symptoms.map(({ series }) => series).filter((series) => exhibitOf(b, series));
  const match = a.similar.find(({ id }) => id === b.id) ?? b.similar.find(({ id }) => id === a.id);
  const content = [
    heading(
      match ? `Two incidents, ${percent(match.similarity)} alike` : "Two incidents",
      [a, b].map(({ id }) => link(`incidents/${id}`, `Open ${shortId(id)}`)),
    ),
    pair(({ incident }) => answerView(incident, "h2")),
    pair(({ incident, cursor }) =>
      timelinePanel(incident, cursor, { beside: incident === a ? b : a }),
    ),
    pair((side) => ownPanel(side, shared)),
    shared.length > 0 &&
      panel(
        "In both",
        faint(count(shared.length, "sign")),
        shared.map((series) => sharedRow(series, sides)),
      ),
    pair(({ incident }) =>
      topologyPanel(incident, asking(incident), `Where ${shortId(incident.id)} started`),
    ),
  ];
  return { title: `${shortId(a.id)} and ${shortId(b.id)}`, content };
};
