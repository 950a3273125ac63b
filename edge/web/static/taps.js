// A double tap is one action. The first tap changes what lies under the finger, so the second is dropped.

const DOUBLE_MS = 500;
const NEAR_PX = 40;

let last = { timeStamp: -Infinity };

function drop(event) {
  event.preventDefault();
  event.stopPropagation();
}

function onClick(event) {
  if (!event.detail) return; // From the keyboard or a screen reader.
  const near = Math.hypot(event.screenX - last.screenX, event.screenY - last.screenY) < NEAR_PX;
  if (near && event.timeStamp - last.timeStamp < DOUBLE_MS) return drop(event);
  const control = event.target.closest("button, a");
  if (!control) return;
  last = event;
  control.setAttribute("aria-disabled", true);
  setTimeout(() => control.removeAttribute("aria-disabled"), DOUBLE_MS);
}

function onKey(event) {
  if (event.repeat && event.key === "Enter" && !event.target.matches("textarea")) drop(event);
}

window.addEventListener("click", onClick, { capture: true });
window.addEventListener("keydown", onKey, { capture: true });
