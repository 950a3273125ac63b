// What came of the last action or run, on whichever view is open. It goes at the next, or when it stops being true.

import { $, onChange, setText } from "./dom.js";
import { link } from "./link.js";
import { sentence } from "./words.js";

const LASTS_WHILE = {
  offline: () => link.health !== "up",
  paused: () => link.state.mode === "paused",
};
const RUN_LEVELS = { recentred: "good", closures_set: "good", failed: "bad" };

let isTrue = () => true;

export function notify(text, level = "good", lastsWhile = () => true) {
  isTrue = lastsWhile;
  for (const node of [$("notice"), $("board-notice")]) {
    node.dataset.level = level;
    setText(node, isTrue() ? text : "");
  }
}

// Wraps an event's handler so that a failure is shown.
export function reporting(action) {
  return async (event) => {
    if (event?.type === "submit") event.preventDefault();
    notify("");
    try {
      await action(event);
    } catch (error) {
      notify(sentence(error.message), "bad", LASTS_WHILE[error.code]);
    }
  };
}

const showRunsEnd = onChange((notice) => {
  const stands = () => link.state.notice?.text === notice.text;
  if (notice) notify(sentence(notice.text), RUN_LEVELS[notice.code] ?? "warn", stands);
});

$("notice").onclick = () => notify("");
link.on("state", ({ notice }) => showRunsEnd(notice));
link.on("change", () => isTrue() || notify(""));
for (const act of ["input", "hashchange"]) window.addEventListener(act, () => notify(""), { capture: true });
