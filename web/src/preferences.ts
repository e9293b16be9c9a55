// The reader's choice of colours and time zone.
import { h } from "./dom";

export const preferences = { zone: "UTC" };

const systemIsDark = matchMedia("(prefers-color-scheme: dark)");

/** Tells the charts, whose canvases do not follow the style sheet. */
function paint(dark: boolean) {
  document.documentElement.dataset.theme = dark ? "dark" : "light";
  dispatchEvent(new Event("repaint"));
}

/** `chosen` is null to follow the system. */
export function themeButton(chosen: string | null = null, onChoice?: (theme: string) => void) {
  let theme = chosen;
  const apply = () => paint(theme ? theme === "dark" : systemIsDark.matches);
  const toggle = () => {
    theme = document.documentElement.dataset.theme === "dark" ? "light" : "dark";
    apply();
    onChoice?.(theme);
  };
  apply();
  systemIsDark.addEventListener("change", apply);
  const name = "Switch between light and dark";
  return h("button", { class: "theme", title: name, "aria-label": name, onclick: toggle });
}

function isZone(timeZone: string): boolean {
  try {
    return Boolean(new Intl.DateTimeFormat("en", { timeZone }));
  } catch {
    return false;
  }
}

/** Offers `first`, UTC and the reader's own zone. */
export function zoneMenu(first: string, onChoice: () => void) {
  const own = new Intl.DateTimeFormat().resolvedOptions().timeZone;
  const zones = [...new Set([first, "UTC", own])].filter(isZone);
  const menu = h(
    "select",
    { "aria-label": "Time zone" },
    zones.map((zone) => h("option", {}, zone)),
  );
  preferences.zone = menu.value;
  menu.addEventListener("change", () => {
    preferences.zone = menu.value;
    onChoice();
  });
  return menu;
}
