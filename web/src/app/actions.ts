// What the user asked for, from the click until it has been done or has failed.
import { type Child, fill, h } from "../dom";
import type { Tone } from "../widgets";
import { messageOf } from "./api";
import { type Action, banner } from "./page";

const SLOW_MS = 5000;

export const toasts = h("div", { class: "toasts", role: "status" });
const running = new Set<string>();

export const isBusy = () => running.size > 0;

/** Takes away the news of success, which would now be misread. A failure stays. */
export function dismissSuccesses() {
  for (const toast of toasts.querySelectorAll(".succeeded")) {
    toast.remove();
  }
}

/** `refresh` shows the page afresh. */
export async function perform({ key, doing, work }: Action, refresh: () => Promise<void>) {
  if (running.has(key)) {
    return;
  }
  running.add(key);
  dismissSuccesses();
  toasts.querySelector(`[data-key="${CSS.escape(key)}"]`)?.remove();
  const toast = toasts.appendChild(h("div", { "data-key": key }));
  const say = (tone: Tone, name: string, ...text: Child[]) => fill(toast, banner(tone, name, text));
  const close = h("button", { "aria-label": "Dismiss", onclick: () => toast.remove() }, "×");
  say("plain", "Wait", `${doing}…`);
  const slow = setTimeout(
    () => say("warn", "Not done yet", `${doing}, but culprit has not answered.`),
    SLOW_MS,
  );
  const outcome = await work().catch((error: unknown) => new Error(messageOf(error)));
  clearTimeout(slow);
  running.delete(key);
  if (!outcome) {
    toast.remove();
    return;
  }
  if (outcome instanceof Error) {
    say("alarm", "Failed", `${doing}: ${outcome.message || "Sign in, and try again."}`, close);
  } else {
    const { done, warnings = [], undo } = outcome;
    const button = undo && h("button", { onclick: () => perform(undo, refresh) }, "Undo");
    toast.className = "succeeded";
    say(
      warnings.length > 0 ? "warn" : "good",
      "Done",
      [done, ...warnings].join(" "),
      button,
      close,
    );
  }
  await refresh();
}
