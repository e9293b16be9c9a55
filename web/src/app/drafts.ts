// What was typed and is not saved yet. It outlasts redrawing, errors and a reload of the tab.

interface Draft {
  /** The fields that were edited, by name. */
  values: Record<string, string>;
  /** Of the record as it was shown when the typing began. */
  version?: string;
}

type Box = HTMLInputElement | HTMLTextAreaElement;

export function draftOf(key: string): Draft {
  return JSON.parse(sessionStorage.getItem(`draft ${key}`) ?? '{"values": {}}');
}

function write(key: string, draft: Draft) {
  if (Object.keys(draft.values).length > 0) {
    sessionStorage.setItem(`draft ${key}`, JSON.stringify(draft));
  } else {
    sessionStorage.removeItem(`draft ${key}`);
  }
}

/** Forgets the values that were `saved`, but not what was typed meanwhile. */
export function settleDraft(key: string, saved: Record<string, string>, version?: string) {
  const left = Object.entries(draftOf(key).values).filter(([name, text]) => saved[name] !== text);
  write(key, { values: Object.fromEntries(left), version });
}

/** Fills the form from its draft, and keeps the draft up to date. It is `edited` if it has one. */
export function withDraft(key: string, form: HTMLFormElement, version?: string) {
  const mark = () => form.classList.toggle("edited", Object.keys(draftOf(key).values).length > 0);
  const { values } = draftOf(key);
  for (const box of form.querySelectorAll<Box>("input, textarea")) {
    box.value = values[box.name] ?? box.value;
    box.addEventListener("input", () => {
      const draft = draftOf(key);
      draft.values[box.name] = box.value;
      if (box.value === box.defaultValue) {
        delete draft.values[box.name];
      }
      write(key, { ...draft, version: draft.version ?? version });
      mark();
    });
  }
  mark();
  return form;
}
