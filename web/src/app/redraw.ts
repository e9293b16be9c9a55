// Replaces a page's content, and keeps the reader's place in it.
import { type Child, fill } from "../dom";

const KEPT = "a, button, input, textarea, select, summary, details, [tabindex]";

function ownName(element: Element) {
  const named = ["data-key", "name", "href", "aria-label"].map((key) => element.getAttribute(key));
  const text = element.matches("button") ? element.textContent : "";
  return named.find((name) => name !== null) ?? text ?? "";
}

/** Each is told by what it is about, never by its position: a new row must not take its place. */
function controlsOf(root: Element) {
  const controls = new Map<string, HTMLElement>();
  for (const element of root.querySelectorAll<HTMLElement>(KEPT)) {
    let key = `${element.tagName} ${ownName(element)}`;
    for (let at = element.parentElement; at && at !== root; at = at.parentElement) {
      key += at.matches("[data-key], section") ? `\n${ownName(at)}` : "";
    }
    while (controls.has(key)) {
      key += "'";
    }
    controls.set(key, element);
  }
  return controls;
}

const isTextBox = (element: Element): element is HTMLInputElement =>
  element.matches("textarea, input:not([type=checkbox])");

/** Returns what puts its twin in the same state. */
function stateOf(element: HTMLElement) {
  const { scrollTop, scrollLeft } = element;
  const isOpen = element.hasAttribute("open");
  const hasFocus = element === document.activeElement;
  const selection = isTextBox(element) && ([element.selectionStart, element.selectionEnd] as const);
  return (twin: HTMLElement) => {
    if (isOpen) {
      twin.setAttribute("open", "");
    }
    if (scrollTop > 0 || scrollLeft > 0) {
      twin.scrollTo(scrollLeft, scrollTop);
    }
    if (hasFocus) {
      twin.focus({ preventScroll: true });
    }
    if (hasFocus && selection && isTextBox(twin)) {
      twin.setSelectionRange(...selection);
    }
  };
}

export function redraw(root: HTMLElement, content: Child) {
  const before = [...controlsOf(root)].map(([key, element]) => [key, stateOf(element)] as const);
  const hadFocus = root.contains(document.activeElement);
  const row = document.activeElement?.closest("[data-key]:has(a)")?.getAttribute("data-key");
  fill(root, content);
  const after = controlsOf(root);
  for (const [key, restore] of before) {
    const twin = after.get(key);
    if (twin) {
      restore(twin);
    }
  }
  // A control that is gone leaves the focus where a key changes nothing.
  if (hadFocus && !root.contains(document.activeElement)) {
    const near = row && root.querySelector<HTMLElement>(`[data-key="${CSS.escape(row)}"] a`);
    (near || root).focus({ preventScroll: true });
  }
}
