// Boxes and arrows, laid out in ranks.
import dagre from "@dagrejs/dagre";
import { colour } from "./chart_marks";
import { h, printable, svg } from "./dom";

export interface GraphNode {
  id: string;
  name: string;
  detail: string;
  /** From 0 to 1: how strongly it is coloured, and how far its bar is filled. */
  heat: number;
  /** Classes for the style sheet. */
  kind?: string;
  /** Its edges stand out, until the reader points at another node. */
  chosen?: boolean;
  onSelect?: () => void;
}

export interface GraphEdge {
  from: string;
  to: string;
  title: string;
  /** From 0 to 1. */
  weight?: number;
  dashed?: boolean;
  /** It leads to or from what matters. */
  stressed?: boolean;
}

const NODE_HEIGHT = 46;
const ARROW = 8;
const MARGIN = 4;
const MOST_LETTERS = 24;
/** Any smaller, and the names could not be read: the graph scrolls instead. */
const LEAST_SCALE = 0.72;

function shorten(name: string) {
  const letters = [...name];
  return letters.length <= MOST_LETTERS
    ? name
    : `${letters.slice(0, 13).join("")}…${letters.slice(14 - MOST_LETTERS).join("")}`;
}

const ruler = h("canvas").getContext("2d");

function widthOf({ name, detail }: GraphNode) {
  const measure = (text: string, font: string) => {
    Object.assign(ruler ?? {}, { font: `${font} ${colour("sans")}` });
    return 20 + (ruler?.measureText(printable(text)).width ?? 0);
  };
  return Math.max(84, measure(shorten(name), "600 13px"), measure(detail, "11px"));
}

function drawNode(node: GraphNode, { x, y, width }: dagre.Node) {
  const group = svg(
    "g",
    {
      class: `node ${node.kind ?? ""}${node.chosen ? " chosen" : ""}`,
      transform: `translate(${x - width / 2} ${y - NODE_HEIGHT / 2})`,
      role: node.onSelect ? "button" : "img",
      "data-key": node.id,
      tabindex: node.onSelect && 0,
      onclick: node.onSelect,
      onkeydown: (event) => {
        if (["Enter", " "].includes((event as KeyboardEvent).key)) {
          event.preventDefault();
          node.onSelect?.();
        }
      },
    },
    svg("title", {}, `${node.name}: ${node.detail}`),
    svg("rect", { class: "box", width, height: NODE_HEIGHT, rx: 6 }),
    svg("rect", {
      class: "bar",
      x: 6,
      y: 39,
      width: Math.floor((width - 12) * node.heat),
      height: 3,
    }),
    svg("text", { class: "name", x: width / 2, y: 18 }, shorten(node.name)),
    svg("text", { x: width / 2, y: 33 }, node.detail),
  );
  group.style.setProperty("--heat", `${Math.round(100 * node.heat)}%`);
  return group;
}

type Axis = "x" | "y";
type Point = Record<Axis, number>;

/** Half of its length along the axis. */
const reach = (node: dagre.Node, axis: Axis) => (axis === "x" ? node.width : node.height) / 2;

/**
 * Runs straight through each rank and bends only between two, so that it crosses no box.
 * `ranks` has each rank's reach, by its middle.
 */
function route(
  from: dagre.Node,
  to: dagre.Node,
  { points }: dagre.GraphEdge,
  axis: Axis,
  ranks: Map<number, number>,
) {
  const direction = Math.sign(to[axis] - from[axis]);
  const at = (point: Point, offset: number) =>
    axis === "x" ? `${point.x + offset} ${point.y}` : `${point.x} ${point.y + offset}`;
  if (direction === 0) {
    return `M${points.map((point) => at(point, 0)).join("L")}`;
  }
  const edgeOfRank = (point: Point) => direction * (ranks.get(point[axis]) ?? 0);
  const stops = [from, ...points.slice(1, -1).filter((point) => ranks.has(point[axis])), to];
  const bends = stops.slice(1).map((next, i) => {
    const last = stops[i] ?? from;
    const leaving = edgeOfRank(last);
    const arriving = -edgeOfRank(next) - (next === to ? direction * ARROW : 0);
    const half = (next[axis] + arriving - last[axis] - leaving) / 2;
    return `L${at(last, leaving)}C${at(last, leaving + half)} ${at(next, arriving - half)} ${at(next, arriving)}`;
  });
  return `M${at(from, direction * reach(from, axis))}${bends.join("")}L${at(to, -direction * reach(to, axis))}`;
}

function drawEdge(edge: GraphEdge, path: string) {
  const attributes = {
    class: ["edge", edge.dashed && "dashed", edge.stressed && "stressed"].filter(Boolean).join(" "),
    d: path,
    "stroke-width": 0.6 + 2 * (edge.weight ?? 0.3),
    "marker-end": "url(#arrow)",
    role: "img",
  };
  return svg("path", attributes, svg("title", {}, edge.title));
}

/** Fades all edges but those of the node under the pointer or the focus. */
function traceOnPointing(
  boxes: { node: GraphNode; box: SVGElement }[],
  lines: { edge: GraphEdge; line: SVGElement }[],
) {
  const chosen = boxes.find(({ node }) => node.chosen)?.node.id;
  const trace = (id = chosen) => {
    for (const { edge, line } of lines) {
      line.classList.toggle("faded", id !== undefined && edge.from !== id && edge.to !== id);
    }
  };
  for (const { node, box } of boxes) {
    box.onpointerenter = () => trace(node.id);
    box.onpointerleave = () => trace();
    // A listener for the focus would by itself make a shape a stop for Tab.
    if (node.onSelect) {
      box.onfocus = () => trace(node.id);
      box.onblur = () => trace();
    }
  }
  trace();
}

function layOut(nodes: GraphNode[], edges: GraphEdge[], rankdir: "TB" | "LR") {
  const layout = new dagre.graphlib.Graph();
  layout.setGraph({
    rankdir,
    nodesep: 14,
    ranksep: rankdir === "LR" ? 88 : 48,
    edgesep: 8,
    marginx: MARGIN,
    marginy: MARGIN,
  });
  // By number, since dagre keeps its nodes in objects, where a name such as __proto__ is special.
  const keys = new Map(nodes.map((node, index) => [node.id, `n${index}`]));
  const key = (id: string) => keys.get(id) ?? "";
  const known = edges.filter(({ from, to }) => keys.has(from) && keys.has(to));
  for (const node of nodes) {
    layout.setNode(key(node.id), { width: widthOf(node), height: NODE_HEIGHT });
  }
  for (const edge of known) {
    layout.setEdge(key(edge.from), key(edge.to), {});
  }
  dagre.layout(layout);
  // The size that dagre gives is its nodes' alone, and an edge may pass outside them.
  const points = layout.edges().flatMap((edge) => layout.edge(edge).points);
  const span = (along: Axis, size = 0) => {
    const least = points.reduce((low, point) => Math.min(low, point[along] - MARGIN), 0);
    const most = points.reduce((high, point) => Math.max(high, point[along] + MARGIN), size);
    return [least, most - least] as const;
  };
  const [left, width] = span("x", layout.graph().width);
  const [top, height] = span("y", layout.graph().height);
  const axis = rankdir === "LR" ? "x" : "y";
  const ranks = new Map<number, number>();
  for (const box of layout.nodes().map((name) => layout.node(name))) {
    ranks.set(box[axis], Math.max(ranks.get(box[axis]) ?? 0, reach(box, axis)));
  }
  const shapes = () => {
    const lines = known.map((edge) => {
      const [from, to] = [key(edge.from), key(edge.to)];
      const course = layout.edge(from, to);
      return {
        edge,
        line: drawEdge(edge, route(layout.node(from), layout.node(to), course, axis, ranks)),
      };
    });
    const boxes = nodes.map((node) => ({ node, box: drawNode(node, layout.node(key(node.id))) }));
    traceOnPointing(boxes, lines);
    return [lines.map(({ line }) => line), boxes.map(({ box }) => box)];
  };
  const hottest = [...nodes].sort((a, b) => b.heat - a.heat)[0];
  const focus = hottest ? (layout.node(key(hottest.id)).x - left) / width : 0;
  return { viewBox: `${left} ${top} ${width} ${height}`, width, shapes, focus };
}

/** Runs downward if that fits in `room` pixels, and else whichever way is narrower. */
export function graph(name: string, nodes: GraphNode[], edges: GraphEdge[], room: number) {
  const down = layOut(nodes, edges, "TB");
  const across = down.width > room ? layOut(nodes, edges, "LR") : down;
  const { viewBox, width, shapes, focus } = across.width < down.width ? across : down;
  const arrow = svg(
    "marker",
    {
      id: "arrow",
      markerUnits: "userSpaceOnUse",
      markerWidth: ARROW,
      markerHeight: ARROW,
      refX: 7,
      refY: 4,
      orient: "auto",
    },
    svg("path", { d: "M0 0 8 4 0 8z" }),
  );
  const picture = svg("svg", { viewBox }, arrow, shapes());
  picture.style.width = `${width}px`;
  picture.style.minWidth = `${LEAST_SCALE * width}px`;
  const frame = h(
    "div",
    { class: "graph", role: "group", "aria-label": name, tabindex: 0 },
    picture,
  );
  // Where it must scroll, it starts at its hottest node.
  const scroll = () =>
    frame.scrollLeft === 0 && frame.scrollTo(focus * frame.scrollWidth - frame.clientWidth / 2, 0);
  new ResizeObserver(scroll).observe(frame);
  return frame;
}
