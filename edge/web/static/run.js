// The dark screen with one target. The device leads the run; this draws `state.run` and says that it has.

import { cue } from "./demo.js";
import { $, offer, onChange, setText } from "./dom.js";
import { link } from "./link.js";
import { notify } from "./notice.js";
import { prompt } from "./prompt.js";
import { fillScreen, keepAwake, leaveFullScreen, place } from "./screen.js";
import { beep } from "./sound.js";
import { status } from "./status.js";

const OWN_RUN = "pupild.run";
const READ_MS = 2000;
const MOVE_MS = 500;
const KEEP_ALIVE_MS = 1000;
const SKIPPABLE = ["look_down", "call", "call_holds"];
const stage = $("targets");

let measure = false; // Whether the device may measure this step.
let timer;

const isOwn = (run) => String(run.id) === sessionStorage.getItem(OWN_RUN);
const tell = (name, body) => link.request(name, body).catch(() => {}); // `state` shows what came of it.
const waitsForKey = (run) => Boolean(run?.stepped) && ["target", "check"].includes(run.phase);

// `name` is the request that starts the run.
export async function startRun(name, body) {
  await fillScreen();
  try {
    showRun((await link.request(name, body)).id);
  } finally {
    if (!stage.open) close();
  }
}

export function showRun(id) {
  sessionStorage.setItem(OWN_RUN, id);
  if (!stage.open) stage.showModal();
  stage.focus();
  keepAwake();
  show();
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
  if (stage.open && run) tell("calibration/shown", { step: run.step, measure, now });
}

function startMeasuring(now) {
  measure = true;
  sayShown(now);
}

const showStep = onChange((id) => {
  const { run } = link.state ?? {};
  clearTimeout(timer);
  measure = false;
  cue(id === null ? null : run);
  if (id === null) return;
  place($("target"), run);
  if (run.lively || run.kind === "closures") beep([784, 988, 1319]);
  if (run.kind === "recentre") return startMeasuring(); // The check goes at the person's pace.
  const hasNewWords = run.step === 0 || !["target", "check", "close"].includes(run.phase);
  if (!waitsForKey(run)) timer = setTimeout(startMeasuring, hasNewWords ? READ_MS : MOVE_MS);
});

function show() {
  const run = link.state?.run;
  if (!run || !isOwn(run)) return finish();
  // It was stopped here, perhaps by a reload or while the link was down.
  if (!stage.open) return tell("calibration/cancel");
  showStep(run.id, run.step, run.x, run.y, run.phase);
  stage.dataset.kind = run.kind;
  stage.classList.toggle("lively", Boolean(run.lively));
  $("target").classList.toggle("measuring", run.measuring);
  setText($("prompt"), link.health === "up" ? prompt(run) : status()[1]);
  offer($("progress"), run.steps > 1 && `${Math.min(run.step + 1, run.steps)} of ${run.steps}`);
  $("next").hidden = !waitsForKey(run);
  $("skip").hidden = !(run.kind === "calibration" ? run.stepped || run.waiting : SKIPPABLE.includes(run.phase));
}

function finish() {
  if (!link.state) return;
  sessionStorage.removeItem(OWN_RUN);
  if (!stage.open) return;
  close();
  const isUnexplained = () => !(link.state.run || link.state.candidate || link.state.notice);
  if (isUnexplained()) notify("That was interrupted, and nothing has changed.", "warn", isUnexplained);
  if (stage.dataset.kind !== "calibration" || link.state.notice) return;
  $("result-title").focus();
  scrollTo(0, 0);
}

// The space bar measures, whichever button was last clicked.
function onSpace(event) {
  if (event.key !== " " || !stage.open || !link.state.run?.stepped) return;
  event.preventDefault();
  if (event.type === "keydown" && !event.repeat && waitsForKey(link.state.run)) startMeasuring(true);
}

for (const type of ["keydown", "keyup"]) window.addEventListener(type, onSpace);
$("next").onclick = () => startMeasuring(true);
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
