// A dialog that fills the screen, so that a place in it is a screen point.

// Runs `play` with a signal that aborts when the user leaves, and closes the dialog afterwards.
export async function onStage(dialog, play) {
  // Some browsers have no full screen or wake lock; the stage then fills the window.
  await document.documentElement.requestFullscreen?.({ navigationUI: "hide" }).catch(() => {});
  const awake = await navigator.wakeLock?.request().catch(() => {});
  const leaving = new AbortController();
  const { signal } = leaving;
  const leave = () => leaving.abort();
  dialog.addEventListener("cancel", leave, { signal });
  dialog.querySelector(".close").addEventListener("click", leave, { signal });
  document.addEventListener("fullscreenchange", () => document.fullscreenElement || leave(), { signal });
  window.addEventListener("pagehide", leave, { signal });
  dialog.showModal();
  try {
    return await play(signal);
  } finally {
    leave();
    dialog.close();
    awake?.release();
    if (document.fullscreenElement) await document.exitFullscreen();
  }
}

// The promise's outcome, unless the signal aborts first.
export function unlessLeft(promise, signal) {
  return new Promise((resolve, reject) => {
    if (signal.aborted) reject(signal.reason);
    signal.addEventListener("abort", () => reject(signal.reason));
    promise.then(resolve, reject);
  });
}

export const sleep = (ms, signal) => unlessLeft(new Promise((done) => setTimeout(done, ms)), signal);

export function place(node, { x, y }) {
  node.style.translate = `calc(${100 * x}vw - 50%) calc(${100 * y}dvh - 50%)`;
}
