// The small parts that every page is made of.
import { type Child, h, svg } from "./dom";

export type Tone = "alarm" | "warn" | "good" | "plain";

/** Each tone has a sign of its own too, from the style sheet. */
export const badge = (tone: Tone, text: string) => h("span", `badge ${tone}`, text);

export const faint = (...text: Child[]) => h("span", "faint", text);

export const remark = (...text: Child[]) => h("p", "faint", text);

/** `aside` stands opposite the title. */
export function panel(title: string, aside: Child, ...body: Child[]) {
  return h(
    "section",
    { class: "panel", "aria-label": title },
    h("header", {}, h("h2", {}, title), aside),
    body,
  );
}

export function tile(name: Child, value: Child, detail?: Child) {
  return h("div", "tile", h("dt", {}, name), h("dd", "value", value), h("dd", "faint", detail));
}

/** A bar that is `share` full, and the same in words. */
export function meter(share: number, text: string) {
  const bar = h("span");
  bar.style.width = `${100 * share}%`;
  return h("span", "meter", h("span", "track", bar), h("span", "figure", text));
}

/** On a phone each row becomes a card, whose cells carry their column's name. `keys` tell the
 * rows apart when the page is drawn again. */
export function table(columns: string[], rows: Child[][], keys: string[] = []) {
  const head = columns.map((name) => h("th", { scope: "col" }, name));
  const body = rows.map((row, at) => {
    const cells = row.map((cell, i) => h("td", { "data-name": columns[i] }, h("div", {}, cell)));
    return h("tr", { "data-key": keys[at] }, cells);
  });
  return h("table", {}, h("thead", {}, h("tr", {}, head)), h("tbody", {}, body));
}

/** Those after the first `shown` are folded away. `gather` makes one of several. */
export function folded<Item>(items: Item[], shown: number, gather: (some: Item[]) => Child) {
  const more = items.slice(shown);
  return [
    gather(items.slice(0, shown)),
    more.length > 0 && h("details", {}, h("summary", {}, `${more.length} more`), gather(more)),
  ];
}

export function list(items: Child[]) {
  return h(
    "ul",
    "rows",
    items.map((item) => h("li", {}, item)),
  );
}

export function topBar(middle: Child, ...controls: Child[]) {
  const logo = svg(
    "svg",
    { viewBox: "0 0 24 24", "aria-hidden": "true" },
    svg("circle", { cx: 10.5, cy: 10.5, r: 8 }),
    svg("path", { d: "M16.5 16.5 22 22M5.5 12.5h3l2-6 2 6h3" }),
  );
  return h(
    "header",
    "top",
    h("span", "brand", logo, "culprit"),
    middle,
    h("div", "controls", controls),
  );
}
