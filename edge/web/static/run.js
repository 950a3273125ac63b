// The dark screen with one target. The device leads the run; this draws `state.run` and says that it has.

import { cue } from "./demo.js";
import { $, offer, onChange, setText } from "./dom.js";
import { link } from "./link.js";
import { notify } from "./notice.js";
import { fillScreen, keepAwake, leaveFullScreen, place } from "./screen.js";
import { beep } from "./sound.js";
import { status } from "./status.js";
import { WAITING } from "./words.js";

const OWN_RUN = "pupild.run";
const READ_MS = 2000;
const MOVE_MS = 500;
const KEEP_ALIVE_MS = 1000;
const stage = $("targets");

let style = {}; // `lively` and `stepped`, as chosen on this screen.
let measure = false; // Whether the device may measure this step.
let timer;

const isOwn = (run) => String(run.id) === sessionStorage.getItem(OWN_RUN);
const tell = (name, body) => link.request(name, body).catch(() => {}); // `state` shows what came of it.

// `name` is the request that starts the run.
export async function startRun(name, body, chosen = {}) {
  await fillScreen();
  try {
    const { id } = await link.request(name, body);
    sessionStorage.setItem(OWN_RUN, id);
    open(chosen);
    show();
  } finally {
    if (!stage.open) close();
  }
}

function open(chosen) {
  style = chosen;
  stage.classList.toggle("lively", Boolean(style.lively));
  $("next").hidden = !style.stepped;
  stage.showModal();
  (style.stepped ? $("next") : stage).focus();
  keepAwake();
}

function close() {
  stage.close();
  showStep(null);
  if (!$("board").open) leaveFullScreen();
  keepAwake();
}

// With the stage closed, `show` tells the device.
function stop() {
  close();
  show();
}

function sayShown(now = false) {
  const { run } = link.state ?? {};
  if (stage.open && run?.kind === "calibration") tell("calibration/shown", { step: run.step, measure, now });
}

const showStep = onChange((id, step, x, y, phase) => {
  clearTimeout(timer);
  measure = false;
  cue(id === null ? null : { x, y });
  if (id === null) return;
  place($("target"), { x, y });
  if (style.lively) beep([784, 988, 1319]);
  if (style.stepped) return;
  const allow = () => {
    measure = true;
    sayShown();
  };
  timer = setTimeout(allow, step === 0 || phase === "head" ? READ_MS : MOVE_MS);
});

function prompt({ kind, phase, step, measuring, waiting }) {
  if (link.health !== "up") return status()[1];
  if (waiting) return WAITING[waiting];
  if (phase === "fitting") return "Working out the result";
  if (phase === "head") return "Keep looking at the dot, and slowly move the head about";
  if (kind === "recentre") return "Look at the dot";
  if (step > 0 || measuring) return "";
  return style.stepped ? "Press Next or the space bar each time that they look" : "Follow it with your eyes";
}

function show() {
  const run = link.state?.run;
  // The person can ask for a recentre by eye, from the board.
  if (run?.kind === "recentre" && $("board").open && !stage.open && !isOwn(run)) {
    sessionStorage.setItem(OWN_RUN, run.id);
    open({});
  }
  if (!run || !isOwn(run)) return finish();
  // It was stopped here, perhaps by a reload or while the link was down.
  if (!stage.open) return tell("calibration/cancel");
  showStep(run.id, run.step, run.x, run.y, run.phase);
  $("target").classList.toggle("measuring", run.measuring);
  setText($("prompt"), prompt(run));
  offer($("progress"), run.steps > 1 && `${Math.min(run.step + 1, run.steps)} of ${run.steps}`);
  $("skip").hidden = !(run.kind === "calibration" && (style.stepped || run.waiting));
}

function finish() {
  if (!link.state) return;
  sessionStorage.removeItem(OWN_RUN);
  if (!stage.open) return;
  close();
  const isUnexplained = () => !(link.state.run || link.state.candidate || link.state.notice);
  notify("The run was interrupted, and nothing has changed.", isUnexplained, "warn");
  $("result-title").focus();
}

$("next").onclick = () => {
  measure = true;
  sayShown(true);
};
$("skip").onclick = () => tell("calibration/skip", { step: link.state.run.step });
const stopIfOpen = () => stage.open && stop();
$("stop").onclick = stop;
stage.onclose = () => stage.open || stop(); // By Escape.
for (const leaving of ["hashchange", "pagehide"]) window.addEventListener(leaving, stopIfOpen);
// Either moves the dot from where the device thinks that it is.
document.addEventListener("fullscreenchange", () => document.fullscreenElement || stopIfOpen());
document.addEventListener("visibilitychange", () => document.hidden && stopIfOpen());
window.addEventListener("resize", () => stage.open && link.state.run && place($("target"), link.state.run));
setInterval(sayShown, KEEP_ALIVE_MS);
link.on("change", show);
