// A range to diagnose, typed in the time zone that the page shows.
import { h } from "../dom";
import { instant } from "../format";
import { preferences } from "../preferences";
import type { Query } from "./api";
import { withDraft } from "./drafts";
import { field, form, go } from "./page";

/** `given` has the range that it starts with, and what else goes into the request. */
export function rangeForm(given: Query, instances: string[] = []) {
  const { zone } = preferences;
  const example = `${instant(Date.now())} or -2h`;
  const menu = h(
    "select",
    { name: "instance", "aria-label": "Instance" },
    instances.map((name) => h("option", {}, name)),
  );
  const element = form(
    (range) => go("diagnose", { ...given, ...range, timezone: zone }),
    field(`From (${zone})`, {
      name: "start",
      required: true,
      value: given.start ?? "",
      placeholder: example,
    }),
    field(`To (${zone})`, { name: "end", required: true, value: given.end ?? "now" }),
    instances.length > 1 && menu,
    h("button", {}, "Diagnose"),
  );
  return withDraft(`range ${given.start} ${given.end}`, element);
}
