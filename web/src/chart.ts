// A curve over time. Mouse, finger and keyboard all move one cursor, which charts can share.
import uPlot from "uplot";
import "uplot/dist/uPlot.min.css";
import { axisRange, extremes } from "./chart_axis";
import { colour, drawMarks, drawOverflow, limitsOf, type Marks } from "./chart_marks";
import { timeLabel, timeTicks } from "./chart_ticks";
import { fill, h } from "./dom";
import { clockOf, instant, multipleFor, quantity } from "./format";
import type { Curve, Span } from "./types";

export class Cursor extends EventTarget {
  time: number | null = null;

  move(time: number | null) {
    this.time = time;
    this.dispatchEvent(new Event("move"));
  }
}

export interface ChartOptions extends Marks {
  name: string;
  curve: Curve;
  cursor: Cursor;
  /** Taller, with its marks named. */
  large?: boolean;
  /** What its axis is fitted to. */
  about?: Span;
  /** The values that its axis must span, so that two charts can be compared by eye. */
  including?: number[];
  onSelect?: (span: Span) => void;
}

const LEAST_DRAG_PIXELS = 6;

export class Chart extends HTMLElement {
  private plot?: uPlot;
  private connection = new AbortController();
  private readonly resizing = new ResizeObserver(() => this.draw());
  private readonly readout = h("div", { class: "readout", "aria-hidden": "true" });
  private readonly start: number;
  private readonly last: number;
  /** The point at which a selection began. */
  private anchor: number | null = null;

  constructor(private readonly options: ChartOptions) {
    super();
    const { curve, name, large, onSelect } = options;
    this.start = Date.parse(curve.start);
    this.last = curve.values.length - 1;
    this.classList.toggle("large", Boolean(large));
    this.classList.toggle("selectable", Boolean(onSelect));
    this.tabIndex = 0;
    this.role = "slider";
    this.ariaLabel = `${name}, over time`;
    this.ariaValueMax = String(this.last);
    this.ariaValueNow = "0";
    this.append(this.readout);
    this.listen();
  }

  connectedCallback() {
    this.connection = new AbortController();
    const { signal } = this.connection;
    addEventListener("repaint", () => this.plot?.redraw(false, true), { signal });
    this.options.cursor.addEventListener("move", () => this.showCursor(), { signal });
    this.resizing.observe(this);
  }

  disconnectedCallback() {
    this.connection.abort();
    this.resizing.disconnect();
    this.plot?.destroy();
    this.plot = undefined;
  }

  /** In milliseconds. */
  private get step() {
    return 1000 * this.options.curve.step_seconds;
  }

  private timeOf(point: number) {
    return this.start + point * this.step;
  }

  /** The cursor's, if it is on this chart. */
  private get point() {
    const point = Math.floor(((this.options.cursor.time ?? -Infinity) - this.start) / this.step);
    return point >= 0 && point <= this.last ? point : null;
  }

  private moveTo(point: number) {
    this.options.cursor.move(this.timeOf(Math.max(0, Math.min(this.last, point))));
  }

  private draw() {
    const size = { width: this.clientWidth, height: this.clientHeight };
    if (this.plot) {
      this.plot.setSize(size);
    } else if (size.width > 0) {
      const { values } = this.options.curve;
      // A value covers its step, so it is drawn in the middle.
      const times = values.map((_, point) => this.timeOf(point + 0.5));
      this.plot = new uPlot({ ...size, ...this.plotOptions() }, [times, values], this);
    }
  }

  private axes(top: number): uPlot.Axis[] {
    const common: uPlot.Axis = {
      stroke: () => colour("faint"),
      font: `11px ${colour("sans")}`,
      grid: { stroke: () => colour("grid"), width: 1 },
      ticks: { show: false },
    };
    const [divisor, symbol] = multipleFor(top, this.options.curve.unit);
    const steps = Array.from({ length: 30 }, (_, i) => 10 ** (i - 14));
    return [
      {
        ...common,
        size: 24,
        space: 1,
        splits: (plot, _, start, end) => timeTicks(start, end, plot.bbox.width / devicePixelRatio),
        values: (_, times) => times.map(timeLabel),
      },
      {
        ...common,
        space: this.options.large ? 36 : 26,
        incrs: steps.flatMap((step) => [1, 2, 5].map((times) => times * step * divisor)),
        values: (_, values) => values.map((v) => Number((v / divisor).toPrecision(7)) + symbol),
        size: (_, labels) =>
          Math.max(56, 12 + 7 * Math.max(0, ...(labels ?? []).map((l) => l.length))),
      },
    ];
  }

  private plotOptions(): Omit<uPlot.Options, "width" | "height"> {
    const { curve, large, about, including = [] } = this.options;
    const [low, high] = axisRange([
      ...extremes(curve, about),
      ...limitsOf(this.options),
      ...including,
    ]);
    const isAlone = (i: number) =>
      curve.values[i] !== null && (curve.values[i - 1] ?? curve.values[i + 1] ?? null) === null;
    const ignore = () => null;
    return {
      ms: 1,
      padding: [large ? 22 : 8, 26, 0, 0],
      legend: { show: false },
      cursor: {
        y: false,
        points: { size: 7, fill: () => colour("line") },
        bind: { mousedown: ignore, mousemove: ignore, mouseleave: ignore, dblclick: ignore },
      },
      scales: { x: { range: [this.start, this.timeOf(this.last + 1)] }, y: { range: [low, high] } },
      axes: this.axes(Math.max(-low, high)),
      series: [
        {},
        {
          stroke: () => colour("line"),
          fill: () => colour("area"),
          width: 1.5,
          points: { show: false, filter: () => [...curve.values.keys()].filter(isAlone) },
        },
      ],
      hooks: {
        drawAxes: [(plot) => drawMarks(plot, curve, this.options, Boolean(large))],
        draw: [(plot) => drawOverflow(plot, curve, low, high)],
      },
    };
  }

  private showCursor() {
    const { plot, point } = this;
    if (!plot) {
      return;
    }
    const x = (at: number) => plot.valToPos(this.timeOf(at), "x");
    plot.setCursor({ left: point === null ? -10 : x(point + 0.5), top: 1 });
    const [from, to] = this.selection() ?? [0, 0];
    const height = plot.over.clientHeight;
    plot.setSelect({ left: x(from), width: x(to) - x(from), top: 0, height }, false);
    if (point === null) {
      fill(this.readout);
      return;
    }
    const value = quantity(this.options.curve.values[point], this.options.curve.unit);
    fill(this.readout, h("b", {}, value), " ", clockOf(this.timeOf(point)));
    this.readout.classList.toggle("left", point > this.last / 2);
    this.ariaValueNow = String(point);
    this.ariaValueText = `${value} at ${instant(this.timeOf(point))}`;
  }

  /** Its first point, and the one after its last. */
  private selection(): [number, number] | null {
    const { anchor, point } = this;
    return anchor === null || point === null
      ? null
      : [Math.min(anchor, point), Math.max(anchor, point) + 1];
  }

  private endSelection(accept: boolean) {
    const [start, end] = (this.selection() ?? []).map((at) => new Date(this.timeOf(at)).toJSON());
    this.anchor = null;
    this.showCursor();
    if (accept && start && end) {
      this.options.onSelect?.({ start, end });
    }
  }

  private follow({ clientX }: PointerEvent) {
    if (this.plot) {
      const time = this.plot.posToVal(clientX - this.plot.over.getBoundingClientRect().left, "x");
      this.moveTo(Math.floor((time - this.start) / this.step));
    }
  }

  private press(event: KeyboardEvent) {
    const here = this.point ?? 0;
    const leap = Math.ceil(this.last / 10);
    const targets: Record<string, number> = {
      ArrowLeft: here - 1,
      ArrowRight: here + 1,
      PageDown: here - leap,
      PageUp: here + leap,
      Home: 0,
      End: this.last,
    };
    const target = targets[event.key];
    if (target !== undefined && !event.altKey && !event.metaKey) {
      event.preventDefault();
      this.anchor = event.shiftKey && this.options.onSelect ? (this.anchor ?? here) : null;
      this.moveTo(target);
    } else if (event.key === "Enter" || event.key === "Escape") {
      this.endSelection(event.key === "Enter");
    }
  }

  private listen() {
    const { cursor, incidents, curve, onSelect } = this.options;
    let pressedAt = 0;
    this.onpointermove = (event) => this.follow(event);
    this.onpointerdown = (event) => {
      this.follow(event);
      if (onSelect && event.button === 0) {
        this.setPointerCapture(event.pointerId);
        this.anchor = this.point;
        pressedAt = event.clientX;
      }
    };
    this.onpointerup = ({ clientX }) =>
      this.endSelection(Math.abs(clientX - pressedAt) >= LEAST_DRAG_PIXELS);
    this.onpointercancel = () => this.endSelection(false);
    this.onpointerleave = ({ pointerType }) => pointerType === "mouse" && cursor.move(null);
    this.onkeydown = (event) => this.press(event);
    this.onblur = () => this.endSelection(false);
    this.onfocus = () => {
      const onset = Date.parse(incidents?.[0]?.start ?? curve.start);
      this.moveTo(this.point ?? Math.floor((onset - this.start) / this.step));
    };
  }
}

customElements.define("time-chart", Chart);
