// Incidents that the reader has ticked. They stay ticked from one page of a list to the next.
import { fill, h } from "../dom";
import { shortId } from "../format";

/** Shows and changes `chosen`, and calls `onChange` at first and after each change. */
export function selection(chosen: Set<string>, onChange: () => void) {
  const boxes: HTMLInputElement[] = [];
  const clearButton = h("button", { type: "button", "data-key": "clear" });
  const update = () => {
    clearButton.hidden = chosen.size === 0;
    fill(clearButton, `Clear ${chosen.size} chosen`);
    for (const box of boxes) {
      box.checked = chosen.has(box.value);
    }
    onChange();
  };
  clearButton.addEventListener("click", () => {
    chosen.clear();
    update();
  });
  const checkbox = (id: string) => {
    const toggle = () => {
      if (!chosen.delete(id)) {
        chosen.add(id);
      }
      update();
    };
    const box = h("input", {
      type: "checkbox",
      value: id,
      checked: chosen.has(id),
      "aria-label": `Choose ${shortId(id)}`,
      onchange: toggle,
    });
    boxes.push(box);
    return box;
  };
  update();
  return { clearButton, checkbox };
}
