// What the screen says at each step of a run.

import { WAITING, callByBlinks, callByHolds } from "./words.js";

function closuresPrompt({ phase, step, measuring, count, needed, long_blink_max_ms: longestMs }) {
  if (phase === "look_down") return "Now keep your eyes open. Look down at the dot, then at your lap, and back.";
  if (phase !== "close") {
    const how = phase === "call" ? callByBlinks(needed) : callByHolds(longestMs);
    return `Now try the call. No alarm will sound. ${how}. So far: ${count}.`;
  }
  if (step > 0) return "Good. Once more, the same way.";
  return `${measuring ? "Now close" : "In a moment, close"} your eyes for about a second, as you would to select or call.`;
}

export function prompt(run) {
  const { kind, phase, step, measuring, waiting, lively, stepped } = run;
  const target = lively ? "star" : "dot";
  if (waiting) return WAITING[waiting];
  if (phase === "fitting") return "Working out the result";
  if (kind === "closures") return closuresPrompt(run);
  if (kind === "recentre") return step === 0 ? "Follow the dot" : "";
  if (phase === "head") return `Keep looking at the ${target}, and slowly move the head about`;
  if (step > 0 || measuring) return "";
  return stepped
    ? `Press Next or the space bar each time that they look at the ${target}`
    : `Follow the ${target} with your eyes`;
}
