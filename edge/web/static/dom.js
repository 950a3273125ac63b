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

export const percent = (share) => `${(100 * share).toFixed(1)}%`;

export function notify(text, failed = false) {
  $("notice").classList.toggle("bad", failed);
  $("notice").textContent = text.charAt(0).toUpperCase() + text.slice(1);
}

// Wraps an event's handler so that a failure is shown. Leaving a stage is no failure.
export function reporting(action) {
  return async (event) => {
    if (event?.type === "submit") event.preventDefault();
    try {
      await action(event);
    } catch (error) {
      if (error.name !== "AbortError") notify(error.message, true);
    }
  };
}
