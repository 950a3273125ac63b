// Building and updating the page. Text only ever goes in as text, never as markup.

export const $ = (id) => document.getElementById(id);

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// Leaves unchanged text alone, so that a screen reader does not say it again.
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

// Shows the node with this text, or hides it if there is none.
export function offer(node, text) {
  node.hidden = !text;
  setText(node, text || "");
}

// Returns a function that passes its arguments on to `act` only when they differ from the last.
export function onChange(act) {
  let last;
  return (...values) => {
    if (last !== (last = JSON.stringify(values))) act(...values);
  };
}

export const typedName = (input) => input.value.trim().normalize() || null;
