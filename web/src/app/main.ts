// The web interface of `culprit serve`: its frame, and which page a URL means.
import "../style/base.css";
import "../style/incident.css";
import "../style/interface.css";
import { fill, h } from "../dom";
import { clockOf } from "../format";
import { themeButton, zoneMenu } from "../preferences";
import { panel, remark, topBar } from "../widgets";
import { dismissSuccesses, isBusy, perform, toasts } from "./actions";
import { hasToken, messageOf, setToken, Unauthorised, Unavailable } from "./api";
import { beliefsPage } from "./beliefs";
import { comparePage } from "./compare";
import { diagnosePage, incidentPage } from "./incident";
import { incidentsPage } from "./incidents";
import { livePage } from "./live";
import { modelsPage } from "./models";
import { banner, field, form, heading, link, type Page, type View, type Visit } from "./page";
import { problemPage } from "./problem";
import { redraw } from "./redraw";

const PAGES = new Map<string, Page>([
  ["", livePage],
  ["diagnose", diagnosePage],
  ["incidents", (visit) => (visit.ids[0] ? incidentPage : incidentsPage)(visit)],
  ["problems", problemPage],
  ["compare", comparePage],
  ["beliefs", beliefsPage],
  ["models", modelsPage],
]);
const TABS = { "": "Live", incidents: "Incidents", beliefs: "Beliefs", models: "Models" };
const RETRY_MS = 5000;
/** A refresh waits until the reader has left the charts, forms and lists alone for this long. */
const QUIET_MS = 4000;
/** A page whose refresh is this late no longer claims to know the present. */
const OVERDUE_MS = 15_000;

const nav = h("nav", { "aria-label": "Pages" });
const alarm = h("div", { class: "outdated", role: "alert" });
const main = h("main", { tabindex: -1 });
const signOut = h("button", { onclick: leave, hidden: true }, "Sign out");
let latest = 0;
let lastInput = 0;
/** What is on the screen. `failure` says why the last try to refresh it failed. */
let shown: { at: number; staleAfterMs?: number; failure?: string; isContent?: boolean } = { at: 0 };
/** When to refresh next; never while a page is being fetched. */
let dueAt = Infinity;

function leave() {
  sessionStorage.clear();
  fill(main);
  fill(toasts);
  void show("arrive");
}

function loginView(refusal: string): View {
  const submit = ({ token = "" }: Record<string, string>) => {
    setToken(token);
    void show("arrive");
  };
  const input = field("Token", {
    name: "token",
    type: "password",
    required: true,
    pattern: "\\s*[!-~]+\\s*",
  });
  const content = panel(
    "Sign in",
    null,
    remark("This server needs its token. The page keeps it until you sign out or close this tab."),
    refusal && banner("alarm", "Refused", refusal),
    form(submit, input, h("button", "primary", "Sign in")),
  );
  return { title: "Sign in", content: h("div", "narrow", content) };
}

function failureView(error: unknown): View {
  if (error instanceof Unauthorised) {
    return loginView(error.message);
  }
  const again = h("button", { onclick: () => show("stay") }, "Try again");
  return {
    title: "Not available",
    content: [heading("Not available", again), banner("alarm", "Error", messageOf(error))],
  };
}

const isInUse = () => Date.now() - lastInput < QUIET_MS;

function markOutdated() {
  const { at, staleAfterMs = Infinity, failure } = shown;
  const waiting = isInUse() ? "It waits while you use it." : "culprit has not answered yet.";
  const reason = failure ?? (Date.now() - at > staleAfterMs + OVERDUE_MS ? waiting : "");
  const text = reason && `This page is as of ${clockOf(at)}. ${reason}`;
  main.classList.toggle("stale", Boolean(reason));
  if (alarm.dataset.text !== text) {
    alarm.dataset.text = text;
    fill(alarm, text && banner("warn", "Out of date", text));
  }
}

function tick() {
  if (Date.now() >= dueAt && !document.hidden && !isInUse()) {
    void show("refresh");
  }
  markOutdated();
}

function markTab(name: string) {
  const tabs = Object.entries(TABS).map(([tab, title]) => {
    const anchor = link(tab, title);
    anchor.ariaCurrent =
      tab === (["problems", "compare"].includes(name) ? "incidents" : name) ? "page" : null;
    return anchor;
  });
  fill(nav, tabs);
}

function present(view: View, isContent: boolean) {
  redraw(main, view.content);
  document.title = `${view.title} · culprit`;
  shown = { at: Date.now(), staleAfterMs: view.staleAfterMs, isContent };
  dueAt = Date.now() + (view.staleAfterMs ?? Infinity);
}

/** What has been read stays on the screen through an outage, and every page comes back after it. */
function presentFailure(error: unknown) {
  if (error instanceof Unavailable && shown.isContent) {
    shown.failure = `It cannot be refreshed: ${messageOf(error)}`;
  } else {
    present(failureView(error), false);
  }
  dueAt = error instanceof Unavailable ? Date.now() + RETRY_MS : Infinity;
}

async function show(how: "arrive" | "stay" | "refresh") {
  const turn = ++latest;
  const [, path = "", search] = /^#?\/?([^?]*)\??(.*)/.exec(location.hash) ?? [];
  const [name = "", ...ids] = path.split("/");
  const act: Visit["act"] = (action) => void perform(action, () => show("stay"));
  const visit: Visit = { ids, query: Object.fromEntries(new URLSearchParams(search)), act };
  dueAt = Infinity;
  if (how === "arrive") {
    shown.isContent = false;
    dismissSuccesses();
    markTab(name);
  }
  main.ariaBusy = String(how !== "refresh");
  const page = PAGES.get(name) ?? (() => Promise.reject(new Error("There is no such page.")));
  const [result] = await Promise.allSettled([page(visit)]);
  if (turn !== latest) {
    return;
  }
  if (result.status === "rejected") {
    presentFailure(result.reason);
  } else if (how === "refresh" && isInUse()) {
    dueAt = Date.now();
  } else {
    present(result.value, true);
  }
  signOut.hidden =
    !hasToken() || (result.status === "rejected" && result.reason instanceof Unauthorised);
  main.ariaBusy = "false";
  markOutdated();
}

const zones = zoneMenu(localStorage.getItem("zone") ?? "UTC", () => {
  localStorage.setItem("zone", zones.value);
  void show("stay");
});
const theme = themeButton(localStorage.getItem("theme"), (chosen) =>
  localStorage.setItem("theme", chosen),
);
document.body.append(topBar(nav, zones, theme, signOut), alarm, main, toasts);
for (const kind of ["pointermove", "pointerdown", "keydown"]) {
  main.addEventListener(kind, ({ target }) => {
    if (target instanceof Element && target.closest("time-chart, form, tbody, .scrolls")) {
      lastInput = Date.now();
    }
  });
}
main.addEventListener("input", dismissSuccesses);
document.addEventListener("visibilitychange", tick);
addEventListener("beforeunload", (event) => {
  if (isBusy() || main.querySelector(".edited .if-edited")) {
    event.preventDefault();
  }
});
setInterval(tick, 1000);

addEventListener("hashchange", ({ oldURL, newURL }) => {
  // A mere change of filter keeps the reader's place.
  if (oldURL.split("?")[0] !== newURL.split("?")[0]) {
    main.focus({ preventScroll: true });
    scrollTo(0, 0);
  }
  void show("arrive");
});
void show("arrive");
