// Filling the screen, and where things lie on it. Gaze points are shares of the screen, not of the window.

// Call it from a tap or a key. A browser that refuses leaves the stage in the window.
export const fillScreen = () => document.documentElement.requestFullscreen?.({ navigationUI: "hide" }).catch(() => {});
export const leaveFullScreen = () => document.fullscreenElement && document.exitFullscreen().catch(() => {});

// An iPad's `screen` does not turn with it.
export function screenSize() {
  const turned = innerWidth > screen.width && innerHeight <= screen.width;
  return turned ? { width: screen.height, height: screen.width } : { width: screen.width, height: screen.height };
}

// The screen, in the window's pixels. A reload ends full screen, and the toolbars then push the page down.
// Where the browser has no full screen, or its figures do not add up, the window stands for the screen.
function screenBox() {
  const { width, height } = screenSize();
  const border = Math.max(0, outerWidth - innerWidth) / 2;
  const [left, top] = [screenX + border, screenY + outerHeight - innerHeight - border];
  const fits = left >= 0 && top >= 0 && left + innerWidth <= width && top + innerHeight <= height;
  if (fits && document.fullscreenEnabled && !document.fullscreenElement) return new DOMRect(-left, -top, width, height);
  return new DOMRect(0, 0, innerWidth, innerHeight);
}

export function toScreen(x, y) {
  const box = screenBox();
  return { x: (x - box.x) / box.width, y: (y - box.y) / box.height };
}

// The share of the screen's width and height that the window has.
export function windowShare() {
  const box = screenBox();
  return { x: innerWidth / box.width, y: innerHeight / box.height };
}

export function place(node, { x, y }) {
  const box = screenBox();
  node.style.translate = `calc(${box.x + x * box.width}px - 50%) calc(${box.y + y * box.height}px - 50%)`;
}

// A browser lets the screen sleep again whenever the page has been hidden.
let awake;

export async function keepAwake() {
  (await awake)?.release();
  awake = document.querySelector("dialog[open]") && navigator.wakeLock?.request().catch(() => {});
}

document.addEventListener("visibilitychange", keepAwake);
