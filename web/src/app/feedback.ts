// Confirming or correcting a diagnosis, which is how culprit learns.
import { h } from "../dom";
import { shortId } from "../format";
import {
  blamedBy,
  causeName,
  diagnosedAnswer,
  faultName,
  faultsText,
  isConfirmed,
  WORKLOAD,
} from "../incident/answer";
import type { Annotation, FullIncident, Incident } from "../types";
import { badge, faint, panel } from "../widgets";
import { type AnnotationChange, api, Conflict, type Watched } from "./api";
import { draftOf, settleDraft, withDraft } from "./drafts";
import { type Action, field, form, noteField, type Visit } from "./page";

const MOST_ALTERNATIVES = 4;
const BLANK = { label: "", component: "", part: "", note: "" };

type Stored = Incident & Watched;

/** The annotation that says that the diagnosis was right; null if it named no cause. */
function confirmation(incident: Incident): AnnotationChange | null {
  const label = incident.annotation.label ?? incident.known_as ?? undefined;
  if (incident.verdict === "workload") {
    return { label: label ?? WORKLOAD, component: WORKLOAD, also: "" };
  }
  const [first, ...others] = blamedBy(incident);
  return first
    ? { label, component: first.component, part: first.part ?? undefined, also: faultsText(others) }
    : null;
}

const asChange = (annotation: Annotation): AnnotationChange =>
  Object.fromEntries(Object.entries(annotation).map(([name, value]) => [name, value ?? ""]));

/** `typed` is the part of the change that came from the incident's draft. */
function annotating(
  { id, annotation, annotation_version }: Stored,
  change: AnnotationChange,
  done: string,
  typed?: ReturnType<typeof draftOf>,
): Action {
  const work = async () => {
    try {
      const { incident, warnings } = await api.annotate(
        id,
        change,
        typed?.version ?? annotation_version,
      );
      settleDraft(id, typed?.values ?? {}, incident.annotation_version);
      const undo = annotating(incident, asChange(annotation), "The change is undone.");
      return { done, warnings, undo };
    } catch (error) {
      if (error instanceof Conflict) {
        settleDraft(id, {});
        throw new Error(
          `Nothing was saved: someone else has changed the annotation of ${shortId(id)} meanwhile. Read theirs, and save again if yours should replace it.`,
        );
      }
      throw error;
    }
  };
  return { key: id, doing: "Saving the annotation", work };
}

/** Whatever has been typed into the incident's form is saved along with `choice`. */
function save(incident: Stored, choice: AnnotationChange, visit: Visit) {
  const draft = draftOf(incident.id);
  const typed: AnnotationChange = draft.values;
  const component = choice.component ?? typed.component;
  // The form shows these beside a component that is being edited, so they are meant to stay.
  const { part, also } = asChange(incident.annotation);
  const shown = choice.component === undefined && component !== undefined ? { part, also } : {};
  const change = { ...shown, ...choice, ...typed, component };
  visit.act(annotating(incident, change, "The annotation is saved.", draft));
}

export function confirmButton(incident: Stored, visit: Visit, text: string) {
  const change = confirmation(incident);
  const title = change?.label ? `Also labels it ${change.label}` : undefined;
  return (
    change &&
    h("button", { class: "confirm", title, onclick: () => save(incident, change, visit) }, text)
  );
}

function choices(incident: Stored, visit: Visit) {
  const { annotation, known_as, verdict } = incident;
  const blamed = blamedBy(incident).map(({ component }) => component);
  const choice = (component: string) => {
    const name = faultName({ component, part: null });
    const attributes = {
      "aria-pressed": String(component === annotation.component && !annotation.also),
      onclick: () => save(incident, { component, also: "" }, visit),
    };
    return h("button", attributes, blamed.includes(component) ? `${name} alone` : name);
  };
  const alternatives = incident.causes
    .map(({ component }) => component)
    .filter((component) => blamed.length > 1 || !blamed.includes(component))
    .slice(0, MOST_ALTERNATIVES)
    .concat(verdict === "workload" ? [] : [WORKLOAD]);
  const { cause, also = [] } = diagnosedAnswer(incident);
  const causes = [cause, ...also.map(causeName)].join(" and ");
  const label = annotation.label ?? known_as;
  return h(
    "div",
    "controls",
    isConfirmed(incident)
      ? h("span", "settled", `Confirmed: ${causes}`)
      : confirmButton(incident, visit, `Confirm ${causes}${label ? ` (${label})` : ""}`),
    alternatives.length > 0 && faint(confirmation(incident) ? "No, it was" : "It was"),
    alternatives.map(choice),
  );
}

function annotationForm(incident: FullIncident & Watched, visit: Visit) {
  const { id, annotation, exhibits } = incident;
  const text = (label: string, name: keyof Annotation, more = {}) =>
    field(label, { name, value: annotation[name] ?? "", autocomplete: "off", ...more });
  const withdraw = () => visit.act(annotating(incident, BLANK, "The annotation is withdrawn."));
  const element = form(
    () => save(incident, {}, visit),
    text("Label", "label"),
    text("Component", "component", { list: "components" }),
    text("Part", "part", { placeholder: "such as disk" }),
    text("Other faults", "also", { placeholder: "web/cpu + api" }),
    noteField("What fixed it", annotation.note),
    h(
      "datalist",
      { id: "components" },
      exhibits.components.map(({ name }) => h("option", { value: name })),
    ),
    h(
      "div",
      "controls",
      h("button", "primary", "Save"),
      Object.values(annotation).some(Boolean) &&
        h("button", { type: "button", onclick: withdraw }, "Withdraw"),
      h("span", "if-edited", badge("warn", "Unsaved edits")),
    ),
  );
  return withDraft(id, element, incident.annotation_version);
}

export function feedbackPanel(incident: FullIncident & Watched, visit: Visit) {
  return panel(
    "Was this right?",
    faint("culprit learns from the answer, and shows the note next time"),
    choices(incident, visit),
    annotationForm(incident, visit),
  );
}
