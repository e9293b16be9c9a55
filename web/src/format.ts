// Numbers and times in the forms that the text report uses.
import { preferences } from "./preferences";
import type { Span, Unit } from "./types";

type Multiple = [size: number, symbol: string];

// biome-ignore format: a row for each dimension
const MULTIPLES: Record<Unit["dimension"], [Multiple, ...Multiple[]]> = {
  none: [[1, ""], [1e3, "k"], [1e6, "M"], [1e9, "G"], [1e12, "T"]],
  time: [[1e-9, " ns"], [1e-6, " µs"], [1e-3, " ms"], [1, " s"], [60, " min"], [3600, " h"], [86400, " d"]],
  bytes: [[1, " B"], [2 ** 10, " KiB"], [2 ** 20, " MiB"], [2 ** 30, " GiB"], [2 ** 40, " TiB"]],
  ratio: [[0.01, "%"]],
};

export const PLAIN: Unit = { dimension: "none", scale: 1, per_second: false };

/** What to divide values of about this size by, and what to write after them. */
export function multipleFor(value: number, unit: Unit): Multiple {
  const perMinute =
    unit.per_second && unit.dimension === "none" && Math.abs(unit.scale * 60 - 1) < 1e-9;
  const scale = perMinute ? 1 : unit.scale;
  const size = Math.abs(value * scale) * 1.0005 || 1;
  const multiples = MULTIPLES[unit.dimension];
  const [divisor, symbol] = multiples.findLast(([least]) => size >= least) ?? multiples[0];
  return [divisor / scale, symbol + (perMinute ? "/min" : unit.per_second ? "/s" : "")];
}

export function quantity(value: number | null | undefined, unit: Unit = PLAIN): string {
  if (value === null || value === undefined) {
    return "no data";
  }
  const [divisor, symbol] = multipleFor(value, unit);
  const shown = value / divisor;
  // 99.95% must not read as 100%.
  const shortfall = 1 - shown / (shown > 1 ? 100 : 1);
  const nearlyAll = /^%?$/.test(symbol) && shortfall > 1e-6 && shortfall < 0.01;
  const digits = nearlyAll ? 2 + Math.floor(-Math.log10(shortfall)) : shown >= 999.5 ? 4 : 3;
  return Number(shown.toPrecision(digits)) + symbol;
}

export const percent = (share: number) => `${Math.round(100 * share)}%`;

/** Nothing is certain. */
export const probability = (p: number) => (p < 0.005 ? "<1%" : p >= 0.995 ? ">99%" : percent(p));

export const count = (n: number, noun: string) => `${n} ${noun}${n === 1 ? "" : "s"}`;

/** A sentence of the text report, whose arrows between figures are ASCII. */
export const typeset = (text: string) => text.replace(/ -> (?=-?\d)/g, "\u00a0→ ");

export const shortId = (id: string) => id.slice(0, 8);

/** Its two largest units. */
export function duration(ms: number): string {
  const units = { d: 864e5, h: 36e5, min: 6e4, s: 1e3, ms: 1 };
  const parts: string[] = [];
  let rest = ms;
  for (const [symbol, size] of Object.entries(units)) {
    if (rest >= size || parts.length > 0) {
      parts.push(rest >= size ? `${Math.floor(rest / size)} ${symbol}` : "");
      rest %= size;
    }
  }
  return parts.slice(0, 2).join(" ").trim() || "0 s";
}

export const lengthOf = (span: Span) => duration(Date.parse(span.end) - Date.parse(span.start));

const formats = new Map<string, Intl.DateTimeFormat>();

function calendar(time: string | number) {
  const timeZone = preferences.zone;
  // Swedish dates are written as in ISO 8601.
  const format =
    formats.get(timeZone) ??
    new Intl.DateTimeFormat("sv", { timeZone, dateStyle: "short", timeStyle: "medium" });
  formats.set(timeZone, format);
  const [day = "", clock = ""] = format.format(new Date(time)).split(" ");
  return { day, clock };
}

/** How many milliseconds the reader's zone is ahead of UTC. */
export function offsetAt(time: number) {
  const { day, clock } = calendar(time);
  return Date.parse(`${day}T${clock}Z`) - Math.floor(time / 1000) * 1000;
}

export const dayOf = (time: string | number) => calendar(time).day;

/** With seconds only if there are any. */
export const clockOf = (time: string | number) => calendar(time).clock.replace(/:00$/, "");

export const instant = (time: string | number) => `${dayOf(time)} ${clockOf(time)}`;

export function range({ start, end }: Span): string {
  const last = dayOf(start) === dayOf(end) ? `–${clockOf(end)}` : ` to ${instant(end)}`;
  return `${instant(start)}${last} ${preferences.zone}`;
}
