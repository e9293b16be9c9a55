// What a page of the interface is given, and the parts that they share.
import { type Child, h } from "../dom";
import { badge, type Tone } from "../widgets";
import { type Query, withQuery } from "./api";

export interface Outcome {
  done: string;
  warnings?: string[];
  undo?: Action;
}

export interface Action {
  /** What it is about. Only one action with this key runs at a time. */
  key: string;
  /** Such as "Saving the annotation". */
  doing: string;
  /** Without an outcome, it has changed nothing on this page. */
  work: () => Promise<Outcome | undefined>;
}

export interface Visit {
  /** What follows the page's name in the path. */
  ids: string[];
  query: Query;
  /** Runs it, says how it goes, and shows the page afresh. */
  act: (action: Action) => void;
}

export interface View {
  title: string;
  content: Child;
  /** It is drawn again after this long. */
  staleAfterMs?: number;
}

export type Page = (visit: Visit) => Promise<View>;

export const route = (path: string, query: Query = {}) => `#/${withQuery(path, query)}`;

export const go = (path: string, query?: Query) => location.assign(route(path, query));

export const link = (path: string, text: Child, query?: Query) =>
  h("a", { href: route(path, query) }, text);

export const heading = (title: string, ...controls: Child[]) =>
  h("header", "heading", h("h1", {}, title), h("div", "controls", controls));

export const banner = (tone: Tone, name: string, text: Child) =>
  h("p", `banner ${tone}`, badge(tone, name), " ", text);

/** A claim about the present, which gives way to `otherwise` when the page is out of date. */
export const whileFresh = (claim: Child, otherwise: Child) => [
  h("span", "if-fresh", claim),
  h("span", "if-stale", otherwise),
];

export const field = (label: string, attributes: Record<string, string | boolean>) =>
  h("label", "field", h("span", "faint", label), h("input", attributes));

/** It keeps line breaks, so Enter makes one; with Ctrl or Command, Enter submits. */
export function noteField(label: string, text: string | null) {
  const box = h("textarea", { name: "note", rows: 1 });
  box.defaultValue = text ?? "";
  box.addEventListener("keydown", ({ key, ctrlKey, metaKey }) => {
    if (key === "Enter" && (ctrlKey || metaKey)) {
      box.form?.requestSubmit();
    }
  });
  return h("label", "field note", h("span", "faint", label), box);
}

/** `submit` gets the fields by their names. */
export function form(submit: (fields: Record<string, string>) => void, ...children: Child[]) {
  const element = h("form", "controls", children);
  element.addEventListener("submit", (event) => {
    event.preventDefault();
    submit(Object.fromEntries([...new FormData(element)].map(([k, v]) => [k, String(v).trim()])));
  });
  return element;
}
