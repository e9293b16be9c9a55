// One incident in full, as the report and the web interface both show it.
import { Cursor } from "../chart";
import { type Child, h } from "../dom";
import type { FullIncident, Span } from "../types";
import { addedTimePanel } from "./added_time";
import { answerView } from "./answer";
import { basis, type MatchLinks, similarPanel, unseenPanel } from "./context";
import { evidencePanel, messagesPanel } from "./evidence";
import { sequencePanel } from "./sequence";
import { timelinePanel } from "./timeline";
import { topologyPanel, wholeTopologyPanel } from "./topology";
import { type Explain, showWhy } from "./why";

/** All but the first are what only a service can offer. */
export interface Extras {
  explain: Explain;
  actions?: Child;
  links?: MatchLinks;
  onSelect?: (span: Span) => void;
}

export function incidentView(incident: FullIncident, warnings: string[], extras: Extras) {
  const cursor = new Cursor();
  const ask = (component: string) => showWhy(incident, component, extras.explain);
  return [
    answerView(incident),
    h(
      "div",
      "split wide-left",
      timelinePanel(incident, cursor, extras),
      topologyPanel(incident, ask),
    ),
    addedTimePanel(incident.added_time),
    evidencePanel(incident, cursor),
    sequencePanel(incident),
    extras.actions,
    messagesPanel(incident),
    h("div", "split", similarPanel(incident, extras.links), unseenPanel(incident, warnings)),
    wholeTopologyPanel(incident, ask),
    basis(incident),
  ];
}
