// The answer to what the carer has just done. It goes when they act again, or when it stops being true.

import { $, setText } from "./dom.js";
import { link } from "./link.js";
import { sentence } from "./words.js";

const LASTS_WHILE = {
  offline: () => link.health !== "up",
  paused: () => link.state.mode === "paused",
};

let isTrue = () => true;

export function notify(text, lastsWhile = () => true, level = "good") {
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
      notify(sentence(error.message), LASTS_WHILE[error.code], "bad");
    }
  };
}

link.on("change", () => isTrue() || notify(""));
for (const act of ["input", "hashchange"]) window.addEventListener(act, () => notify(""));
