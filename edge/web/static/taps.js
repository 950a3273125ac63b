// A double tap, or a key that is struck twice, is one action. The first changes what the second would do.

const DOUBLE_MS = 500;
const NEAR_PX = 40;

let last = { timeStamp: -Infinity };

function drop(event) {
  event.preventDefault();
  event.stopPropagation();
}

function onClick(event) {
  const near = Math.hypot(event.screenX - last.screenX, event.screenY - last.screenY) < NEAR_PX;
  const same = event.detail ? near : event.target === last.target; // A key's click has no place.
  if (same && event.timeStamp - last.timeStamp < DOUBLE_MS) return drop(event);
  const control = event.target.closest("button, a");
  if (!control || (!event.detail && control !== document.activeElement)) return; // Enter in a field.
  last = event;
  control.setAttribute("aria-disabled", true);
  setTimeout(() => control.removeAttribute("aria-disabled"), DOUBLE_MS);
}

function onKey(event) {
  if (event.repeat && event.key === "Enter" && !event.target.matches("textarea")) drop(event);
}

window.addEventListener("click", onClick, { capture: true });
window.addEventListener("keydown", onKey, { capture: true });
