// The Try view: a preview of the board, and how this person selects and calls.

import { drawCells } from "./cells.js";
import { $, offer, onChange, setText } from "./dom.js";
import { labelsIn } from "./labels.js";
import { layout } from "./layout.js";
import { link } from "./link.js";
import { reporting } from "./notice.js";
import { startRun } from "./run.js";
import { screenSize } from "./screen.js";
import { HOW_TO_SELECT, callByBlinks, callByHolds, count } from "./words.js";

const showPreview = onChange((plan, { width, height }) => {
  $("preview").style.setProperty("--aspect", width / height);
  drawCells($("preview"), plan, plan.pages[0], "div");
});

function sizing({ columns, rows, pages, cramped }, { grid, preferences }) {
  const tip = columns * rows === 4 && pages.length > 1 ? " Two words would fit on one." : "";
  const size = `${columns} × ${rows} buttons, on ${count(pages.length, "page")}.${tip}`;
  if (preferences.scan_ms) return size;
  if (!grid) return `${size} Looks select nothing until the person has calibrated.`;
  return cramped ? `${size} Even these buttons are too small for them: calibrate again.` : `${size} The buttons suit this person.`;
}

function howToCall({ select_by: selectBy, scan_ms: scanMs, call_closures: times, long_blink_max_ms: longestMs }) {
  if (!times) return "Calling by closing the eyes is turned off. The board still has its Call button.";
  const how = selectBy === "dwell" && !scanMs ? callByBlinks(times) : callByHolds(longestMs);
  return `Tell them: “${how}.” That calls for help. It is not a certified nurse call.`;
}

function show() {
  const { state } = link;
  if (!state || $("try-view").hidden) return;
  const { profile, preferences, undo } = state;
  const plan = layout(labelsIn(state), state, screenSize());
  showPreview(plan, screenSize(), innerWidth, innerHeight);
  setText($("sizing"), sizing(plan, state));
  setText($("how-to-select"), HOW_TO_SELECT[preferences.scan_ms ? "scan" : preferences.select_by]);
  setText($("labels-hint"), profile ? `They belong to ${profile}.` : "Only a profile keeps them through a restart.");
  $("closing").hidden = profile === null;
  setText($("how-to-call"), howToCall(preferences));
  setText($("show-closures"), `Show how ${profile} closes their eyes`);
  offer($("undo-check"), undo.includes("recentre") && `Undo ${profile ? `${profile}'s` : "the"} last check`);
}

$("show-closures").onclick = reporting(() => startRun("closures/run", { profile: link.state.profile }));
$("check").onclick = reporting(() => startRun("recentre/run"));
$("undo-check").onclick = reporting(() => link.request("recentre/undo"));
link.on("change", show);
window.addEventListener("resize", show);
