// Form fields that follow the device, except where the carer has edited them. Those are marked until they are saved.

import { onChange, setText } from "./dom.js";
import { link } from "./link.js";
import { notify } from "./notice.js";

const isSame = (one, other) => JSON.stringify(one) === JSON.stringify(other);

// A browser's own number field drops a decimal comma, so numbers are text fields with a `data-range`.
function typedNumber({ value }) {
  const text = value.normalize("NFKC").trim().replace(",", ".");
  return /^(\d+\.?\d*|\.\d+)$/.test(text) ? Number(text) : NaN;
}

function validate(field) {
  const [least, most] = field.dataset.range.split(" ").map(Number);
  const [number, whole] = [typedNumber(field), "whole" in field.dataset];
  const valid = field.value === "" || (number >= least && number <= most && (!whole || Number.isInteger(number)));
  field.setCustomValidity(valid ? "" : `Type a ${whole ? "whole " : ""}number from ${least} to ${most}.`);
}

// `data-scale` turns a typed number into the device's unit. An empty one is null.
function read(field) {
  if (field.type === "checkbox") return field.checked;
  if (field.type === "textarea")
    return field.value
      .split("\n")
      .map((line) => line.trim())
      .filter(Boolean);
  if (!field.dataset?.range) return field.value;
  if (field.value === "") return null;
  if (Number.isNaN(typedNumber(field))) return field.value;
  return field.dataset.scale ? Math.round(typedNumber(field) * field.dataset.scale) : typedNumber(field);
}

function write(field, value) {
  if (isSame(read(field), value)) return; // Keeps the caret where it is.
  if (field.type === "checkbox") field.checked = value;
  else if (field.type === "textarea") field.value = value.join("\n");
  else field.value = value !== null && field.dataset?.scale ? value / field.dataset.scale : (value ?? "");
}

// `valuesIn(state)` gives the device's value for each named field, and `ownerIn(state)` says whose they are.
export function following(form, valuesIn, ownerIn = (state) => state.profile) {
  const inputs = [...form.elements].filter(({ name }) => name);
  const names = inputs.map(({ name }) => name);
  const edited = new Set();
  const valuesOf = (some) => Object.fromEntries([...some].map((name) => [name, read(form.elements[name])]));
  let owner;

  const follow = onChange((now) => {
    const whose = owner ? ` for ${owner}` : "";
    if (edited.size) notify(`The changes${whose} were not saved, because another profile was opened.`, "warn");
    edited.clear();
    owner = now;
  });

  function show() {
    form.inert = !link.state;
    if (!link.state) return;
    follow(ownerIn(link.state));
    const values = valuesIn(link.state);
    for (const name of names) {
      if (isSame(read(form.elements[name]), values[name])) edited.delete(name);
      if (!edited.has(name)) write(form.elements[name], values[name]);
    }
    for (const input of inputs) {
      input.classList.toggle("unsaved", edited.has(input.name));
      if (input.dataset.range) validate(input);
    }
    setText(form.querySelector(".unsaved-mark"), edited.size ? "Not saved yet" : "");
  }

  // `send` is given only what was edited, so that another page's changes stay.
  async function save(send) {
    const sent = valuesOf(edited);
    const answer = await send(sent);
    for (const name of edited) if (isSame(read(form.elements[name]), sent[name])) edited.delete(name);
    return answer;
  }

  for (const input of inputs) {
    input.addEventListener("input", () => {
      edited.add(input.name);
      link.emit("change");
    });
    input.addEventListener("invalid", () => input.closest("details")?.setAttribute("open", ""));
  }
  window.addEventListener("beforeunload", (event) => edited.size && link.health !== "up" && event.preventDefault());
  link.on("change", show);
  show();
  return { save, isEdited: () => edited.size > 0, values: () => valuesOf(names), forget: () => edited.clear() };
}
