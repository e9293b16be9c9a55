// Why a component was blamed, or was not: what speaks for it, what against, and what is unknown.
import { type Child, fill, h } from "../dom";
import { probability, typeset } from "../format";
import type { Explanation, FullIncident, Reason } from "../types";
import { list, remark } from "../widgets";

export type Explain = (component: string) => Promise<Explanation>;

/** By incident, for a page that has no store to ask. */
export type Explanations = Record<string, Explanation[]>;

export function explainFrom(explanations: Explanations, { id }: FullIncident): Explain {
  return async (component) => {
    const found = explanations[id]?.find((each) => each.component === component);
    return found ?? Promise.reject(new Error("This page holds nothing on that component."));
  };
}

function reasonRow({ text, weight, series }: Reason) {
  const figure =
    weight !== null && `${weight < 0 ? "−" : weight > 0 ? "+" : ""}${Math.abs(weight).toFixed(1)}`;
  return [
    figure && h("b", "weight", figure),
    h("span", { title: series ?? undefined }, typeset(text)),
  ];
}

function part(title: string, rows: Child[]) {
  return [h("h3", {}, title), rows.length > 0 ? list(rows) : remark("Nothing.")];
}

function explanationView({ reasons, not_measured, instead, weighed }: Explanation) {
  const side = (isAgainst: boolean) =>
    reasons.filter(({ weight }) => (weight !== null && weight <= 0) === isAgainst).map(reasonRow);
  return [
    instead && h("p", {}, `Instead, ${typeset(instead)}.`),
    part(weighed ? "For" : "Moved", side(false)),
    weighed && part("Against", side(true)),
    not_measured.length > 0 && part("Not measured", not_measured),
    remark(
      weighed
        ? "Each figure is what that evidence adds to the log-odds: +0.7 doubles the odds."
        : "This incident kept only what moved most, and not how it was weighed.",
    ),
  ];
}

/** It stands outside the page's content, so a refresh leaves it open. */
export function showWhy({ causes, exhibits }: FullIncident, first: string, explain: Explain) {
  const known = [
    ...causes.map(({ component }) => component),
    ...exhibits.components.map(({ name }) => name),
  ];
  const menu = h(
    "select",
    { "aria-label": "Component" },
    [...new Set(known)].map((name) => h("option", { value: name, selected: name === first }, name)),
  );
  const title = h("h2", { id: "why" });
  const body = h("div", { class: "reasons", tabindex: 0 });
  const close = h("button", { "aria-label": "Close", onclick: () => dialog.close() }, "×");
  const dialog = h(
    "dialog",
    { "aria-labelledby": "why" },
    h("div", "panel", h("header", {}, title, h("div", "controls", menu, close)), body),
  );
  const update = async () => {
    const component = menu.value;
    fill(title, component);
    fill(body, remark("Asking…"));
    const found = await explain(component).catch((error: Error) => error);
    if (component !== menu.value) {
      return;
    }
    if (found instanceof Error) {
      fill(body, h("p", {}, found.message || "Sign in, and try again."));
      return;
    }
    const p = found.probability;
    fill(
      title,
      `Why ${p !== null && p >= 0.5 ? "" : "not "}${component}? `,
      p !== null && probability(p),
    );
    fill(body, explanationView(found));
  };
  menu.addEventListener("change", update);
  dialog.addEventListener("click", ({ target }) => target === dialog && dialog.close());
  dialog.addEventListener("close", () => dialog.remove());
  addEventListener("hashchange", () => dialog.close(), { once: true });
  document.body.appendChild(dialog).showModal();
  void update();
}
