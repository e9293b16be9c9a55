// Who calls whom, and how likely each is to be where the trouble started.
import { h } from "../dom";
import { count, probability } from "../format";
import { graph } from "../graph";
import type { Exhibits, FullIncident } from "../types";
import { faint, list, meter, panel, remark } from "../widgets";
import { causeName, LIKELY, WORTH_NAMING } from "./answer";

const MOST_RANKED = 6;
/** Up to this many fit beside the SLO's chart. */
const FEW_COMPONENTS = 8;
const MOST_SUSPECTS = 3;
const LEAST_SHOWN = 4;

/** The likeliest components and the SLO's, with a shortest chain of calls between them. */
function essentials({ exhibits: { components, calls }, causes }: FullIncident) {
  const roots = components.filter(({ has_slo }) => has_slo).map(({ name }) => name);
  const reachedFrom = new Map(roots.map((name): [string, string | undefined] => [name, undefined]));
  for (const name of reachedFrom.keys()) {
    for (const { caller, callee } of calls) {
      if (caller === name && !reachedFrom.has(callee)) {
        reachedFrom.set(callee, name);
      }
    }
  }
  const suspects = causes.filter((cause, rank) => rank === 0 || cause.probability >= WORTH_NAMING);
  const kept = new Set(roots);
  for (const { component } of suspects.slice(0, MOST_SUSPECTS)) {
    for (let at: string | undefined = component; at !== undefined; at = reachedFrom.get(at)) {
      kept.add(at);
    }
  }
  // A short chain leaves room for the callees that were cleared.
  for (const { name } of components) {
    const isCallee = calls.some(
      (call) => call.caller === causes[0]?.component && call.callee === name,
    );
    if (isCallee && kept.size < LEAST_SHOWN) {
      kept.add(name);
    }
  }
  return components.filter(({ name }) => kept.has(name));
}

const isLarge = ({ components, calls }: Exhibits) =>
  calls.length > 0 && components.length > FEW_COMPONENTS;

/** Asks why that component was blamed, or was not. */
export type Ask = (component: string) => void;

function ranking({ causes }: FullIncident, ask: Ask) {
  return list(
    causes
      .slice(0, MOST_RANKED)
      .map((cause) => [
        h("span", "grow", h("button", { onclick: () => ask(cause.component) }, causeName(cause))),
        meter(cause.probability, probability(cause.probability)),
      ]),
  );
}

function callGraph(
  incident: FullIncident,
  components: Exhibits["components"],
  room: number,
  ask: Ask,
) {
  const nodes = components.map(({ name, probability: p, has_slo }) => {
    const moved = incident.symptoms.some(({ component }) => component === name);
    const notes = [probability(p), has_slo ? "SLO" : moved && p < LIKELY && "moved"];
    return {
      id: name,
      name,
      detail: notes.filter(Boolean).join(" · "),
      heat: p,
      onSelect: () => ask(name),
    };
  });
  const edges = incident.exhibits.calls.map(({ caller, callee }) => ({
    from: caller,
    to: callee,
    title: `${caller} calls ${callee}`,
    stressed: components.some(({ name, probability: p }) => name === callee && p >= LIKELY),
  }));
  return graph("Topology", nodes, edges, room);
}

function firedSensors({ sensors }: FullIncident) {
  const fired = sensors.flatMap(({ name, confidence }) =>
    confidence !== null && confidence >= LIKELY ? `${name} ${probability(confidence)}` : [],
  );
  return fired.length > 0 && remark(`Sensors: ${fired.join(", ")}.`);
}

export function topologyPanel(incident: FullIncident, ask: Ask, title = "Where it started") {
  const { exhibits } = incident;
  const large = isLarge(exhibits);
  return panel(
    title,
    faint("choose one to see why"),
    exhibits.calls.length === 0
      ? [
          ranking(incident, ask),
          remark("With a topology, a slow callee can explain its callers away."),
        ]
      : [
          callGraph(incident, large ? essentials(incident) : exhibits.components, 420, ask),
          remark(
            "Arrows run from caller to callee.",
            large && " Only the likeliest paths are shown.",
          ),
        ],
    firedSensors(incident),
  );
}

/** For a system too large to fit beside the SLO's chart. */
export function wholeTopologyPanel(incident: FullIncident, ask: Ask) {
  const { components, calls, left_out } = incident.exhibits;
  const linked = new Set(calls.flatMap(({ caller, callee }) => [caller, callee]));
  const drawn = components.filter(
    ({ name, probability: p }) => linked.has(name) || p >= WORTH_NAMING,
  );
  const apart = components.filter((each) => !drawn.includes(each)).map(({ name }) => name);
  return (
    isLarge(incident.exhibits) &&
    panel(
      "The whole topology",
      left_out > 0 && faint(`but for ${count(left_out, "unlikely component")}`),
      callGraph(incident, drawn, 1300, ask),
      apart.length > 0 && remark(`Not linked to these, and under 1%: ${apart.join(", ")}.`),
    )
  );
}
