// Form fields that follow the device, except where the carer has edited them and not yet saved.

import { onChange } from "./dom.js";
import { link } from "./link.js";

// A number field's `data-scale` turns what is typed into the device's unit. An empty one is null.
function read(field) {
  if (field.type === "checkbox") return field.checked;
  if (field.type === "textarea")
    return field.value
      .split("\n")
      .map((line) => line.trim())
      .filter(Boolean);
  if (field.type === "select-one") return field.value;
  if (field.value === "") return null;
  return field.dataset.scale ? Math.round(field.valueAsNumber * field.dataset.scale) : Number(field.value);
}

function write(field, value) {
  if (JSON.stringify(read(field)) === JSON.stringify(value)) return; // Keeps the caret where it is.
  if (field.type === "checkbox") field.checked = value;
  else if (field.type === "textarea") field.value = value.join("\n");
  else field.value = value !== null && field.dataset.scale ? value / field.dataset.scale : (value ?? "");
}

// `valuesIn(state)` gives the device's value for each named field.
export function following(form, valuesIn) {
  const fields = [...form.elements].filter(({ name }) => name);
  const edited = new Set();
  const valuesOf = (some) => Object.fromEntries([...some].map((field) => [field.name, read(field)]));
  const forgetEdits = onChange(() => edited.clear()); // They were meant for the person before.

  function show() {
    form.inert = !link.state;
    if (!link.state) return;
    forgetEdits(link.state.profile);
    const values = valuesIn(link.state);
    for (const field of fields) if (!edited.has(field)) write(field, values[field.name]);
  }

  // Sends only what was edited, so that another page's changes stay.
  async function save() {
    const sent = valuesOf(edited);
    const answer = await link.request("profile/set", { profile: link.state.profile, ...sent });
    for (const field of edited) if (String(read(field)) === String(sent[field.name])) edited.delete(field);
    return answer;
  }

  form.addEventListener("input", ({ target }) => target.name && edited.add(target));
  link.on("change", show);
  show();
  return { save, edits: () => valuesOf(edited), values: () => valuesOf(fields) };
}
