// Where the added time went, and a typical trace from the incident beside one from before it.
import "../style/added_time.css";
import { h } from "../dom";
import { count, instant, percent, quantity } from "../format";
import type { AddedTime, Hop, TimePart, Trace, Unit } from "../types";
import { badge, faint, panel, remark } from "../widgets";

const SECONDS: Unit = { dimension: "time", scale: 1, per_second: false };

const time = (seconds: number) => quantity(seconds, SECONDS);

const increase = (of: TimePart | AddedTime) => of.incident_seconds - of.baseline_seconds;

function place({ kind, caller, callee }: TimePart) {
  const [from, to] = [caller ?? "its caller", callee ?? "an unnamed peer"];
  return {
    own: `in ${to} itself`,
    gap: `between ${from} and ${to}`,
    call: `in calls from ${from} to ${to}`,
  }[kind];
}

/** From `start`, on a lane that is `scale` seconds long. */
function bar(kind: string, start: number, seconds: number, scale: number) {
  const left = Math.min(Math.max(start / scale, 0), 1);
  const element = h("span", kind);
  element.style.left = `${100 * left}%`;
  element.style.width = `${100 * Math.min(Math.max(seconds / scale, 0), 1 - left)}%`;
  return element;
}

function partRow(part: TimePart, scale: number) {
  const usual = part.baseline_seconds;
  return h(
    "li",
    {},
    h("span", "name", place(part), " ", faint(part.operation)),
    h("span", "lane", bar("usual", 0, usual, scale), bar("added", usual, increase(part), scale)),
    h("span", "figure", `+${time(increase(part))}`),
  );
}

/** The thin bar is the call as its caller saw it, and the thick one the callee's work. */
function hopRow(hop: Hop, scale: number) {
  const served = Math.min(hop.served_seconds ?? hop.seconds, hop.seconds);
  const lead = (hop.seconds - served) / 2;
  const name = h("span", "name", h("b", {}, hop.component ?? "?"), ` ${hop.operation} `);
  name.style.paddingLeft = `${0.75 * Math.min(hop.depth, 8)}em`;
  name.append(hop.failed ? badge("alarm", "failed") : "");
  return h(
    "li",
    {},
    name,
    h(
      "span",
      "lane",
      bar("gap", hop.start_seconds, hop.seconds, scale),
      bar(hop.failed ? "added" : "served", hop.start_seconds + lead, served, scale),
    ),
    h("span", "figure", time(hop.seconds)),
  );
}

function traceView(title: string, trace: Trace, scale: number) {
  const id = h("code", {}, trace.id);
  const href = trace.url?.match(/^https?:\/\//i) ? trace.url : null;
  return h(
    "div",
    "trace",
    h("h3", {}, title),
    remark(
      href ? h("a", { href, target: "_blank", rel: "noreferrer" }, id) : id,
      ` · ${instant(trace.time)}`,
    ),
    h(
      "ol",
      "lanes",
      trace.hops.map((hop) => hopRow(hop, scale)),
    ),
    trace.left_out > 0 && remark(`And ${count(trace.left_out, "shorter call")}.`),
    trace.log_line && h("pre", {}, trace.log_line),
  );
}

function summary(added: AddedTime) {
  const [first] = added.parts;
  const name = h("b", {}, `${added.component} ${added.operation}`);
  const failing = `${percent(added.incident_error_ratio)} fail, and usually ${percent(added.baseline_error_ratio)}.`;
  if (!first) {
    return h("p", {}, "Of ", name, `, ${failing}`);
  }
  const [whole, most] = [time(increase(added)), time(increase(first))];
  const amount = whole === most || increase(first) > increase(added) ? "all is" : `${most} are`;
  return h(
    "p",
    {},
    name,
    ` usually takes ${time(added.baseline_seconds)}. Of ${whole} more per request, `,
    h("b", {}, `${amount} ${place(first)}`),
    ". ",
    added.incident_trace?.hops[0]?.failed && failing,
  );
}

export function addedTimePanel(added: AddedTime | null) {
  if (!added) {
    return null;
  }
  const { parts, incident_trace: bad, baseline_trace: healthy } = added;
  const longestPart = Math.max(...parts.map((part) => part.incident_seconds));
  const longestTrace = Math.max(bad?.hops[0]?.seconds ?? 0, healthy?.hops[0]?.seconds ?? 0);
  return panel(
    parts.length > 0 ? "Where the added time went" : "Failing requests",
    faint(`${count(added.incident_requests, "trace")}, against ${added.baseline_requests} before`),
    summary(added),
    parts.length > 0 &&
      h(
        "ol",
        "lanes",
        parts.map((part) => partRow(part, longestPart)),
      ),
    h(
      "div",
      "split",
      bad &&
        traceView(`A typical ${bad.hops[0]?.failed ? "failed" : "slow"} trace`, bad, longestTrace),
      healthy && traceView("A typical healthy trace", healthy, longestTrace),
    ),
    remark(
      "A thick bar is a service at work. A thin line is the way to it: network, queue or proxy.",
    ),
  );
}
