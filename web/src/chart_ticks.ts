// Which times a chart labels.
import { clockOf, dayOf, offsetAt } from "./format";

const DAY_SECONDS = 86400;
const TICK_SECONDS = [
  ...[1, 60].flatMap((unit) => [1, 2, 5, 10, 15, 20, 30].map((times) => times * unit)),
  ...[1, 2, 3, 4, 6, 12].map((hours) => hours * 3600),
  ...[1, 2, 4, 7, 14, 28, 56, 112, 224].map((days) => days * DAY_SECONDS),
];
/** A label with seconds, and a gap. */
const LEAST_LABEL_PIXELS = 58;
const USUAL_LABEL_PIXELS = 80;

/** Round times of the reader's zone; at least two, or the time's scale could not be read. */
export function timeTicks(start: number, end: number, pixels: number): number[] {
  const every = (seconds: number) => {
    const step = 1000 * seconds;
    const first = Math.ceil((start + offsetAt(start)) / step) * step;
    const count = Math.floor((end + offsetAt(end) - first) / step) + 1;
    const local = Array.from({ length: count }, (_, i) => first + i * step);
    return local.map((time) => time - offsetAt(time - offsetAt(time)));
  };
  for (const room of [USUAL_LABEL_PIXELS, LEAST_LABEL_PIXELS]) {
    const seconds = TICK_SECONDS.find((each) => (1000 * each * pixels) / (end - start) >= room);
    const ticks = seconds ? every(seconds) : [];
    if (ticks.length >= 2) {
      return ticks;
    }
  }
  return [start, end];
}

export const timeLabel = (time: number) =>
  clockOf(time) === "00:00" ? dayOf(time).slice(5) : clockOf(time);
