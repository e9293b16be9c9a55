// What moved first, with the changes and the moment at which the SLO broke.
import { h } from "../dom";
import { clockOf, dayOf, duration, instant, typeset } from "../format";
import type { Incident, Step } from "../types";
import { badge, faint, panel } from "../widgets";

function stepView({ kind, text, series }: Step) {
  return h(
    "p",
    { title: series ?? undefined },
    kind === "change" && [badge("warn", "Change"), " "],
    kind === "slo" ? badge("alarm", "The SLO broke") : typeset(text),
  );
}

function momentView(time: string, steps: Step[], { start }: Incident) {
  const lead = Date.parse(start) - Date.parse(time);
  const offset = lead
    ? `${duration(Math.abs(lead))} ${lead > 0 ? "before" : "later"}`
    : "the start";
  const when = dayOf(time) === dayOf(start) ? clockOf(time) : instant(time);
  return h(
    "li",
    {},
    h("div", {}, h("b", {}, when), " ", faint(offset)),
    h("div", {}, steps.map(stepView)),
  );
}

/** If all began in one epoch, there is no order to show. */
export function sequencePanel(incident: Incident) {
  const { timeline } = incident;
  const moments = [...new Set(timeline.map(({ time }) => time))].map((time) =>
    momentView(
      time,
      timeline.filter((step) => step.time === time),
      incident,
    ),
  );
  return moments.length > 1 && panel("What moved first", null, h("ol", "rows moments", moments));
}
