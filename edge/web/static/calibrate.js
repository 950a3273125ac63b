// Starting a calibration, showing its result, redoing the bad points and saving it.

import { drawChart } from "./chart.js";
import { $, notify, percent, reporting, setText } from "./dom.js";
import { link } from "./link.js";
import { calibrate, grid, median } from "./targets.js";

const BAD_ERROR = 0.1; // Beyond this, a look can miss a button a fifth of the screen wide.

let round = 0;
let badTargets = [];
let shownError = null;
let savedAs = null; // By this calibration, so a redo may replace it unasked.

const name = () => $("name").value.trim();
const isTaken = () => link.state?.profiles.includes(name().normalize());
const chosenGrid = () => grid(Number($("grid").value));

function showName() {
  const saved = !$("result").hidden && link.state?.profile === name().normalize();
  setText($("save-button"), saved ? "Saved" : isTaken() ? "Replace" : "Save");
  const unattended = "Give a new name now, and the result is saved with no hands.";
  const unsaved = link.state?.profile ? "" : "Until it is saved, the result ends when the person leaves.";
  const hint = isTaken() && !saved ? "A profile has this name already." : $("result").hidden ? unattended : unsaved;
  setText($("name-hint"), hint);
}

function showResult({ fit, missed, checks }) {
  const marks = [...fit.targets, ...missed, ...checks.map((check) => ({ ...check, fresh: true }))];
  for (const mark of marks) mark.bad = !mark.point || mark.used === false || mark.error > BAD_ERROR;
  badTargets = marks.filter(({ bad }) => bad).map(({ x, y }) => ({ x, y }));
  shownError = fit.error;
  const errors = checks.filter(({ point }) => point).map(({ error }) => error);
  const count = `${badTargets.length} bad ${badTargets.length === 1 ? "point" : "points"}`;
  const verdict = badTargets.length ? `${count} of ${marks.length}, ringed in red.` : "Every point is good.";
  drawChart($("errors"), marks, `The error at each target. ${verdict}`);
  setText($("legend"), "Circles are calibration targets and squares fresh ones. Each line ends where the gaze fell.");
  setText($("check-error"), errors.length ? percent(median(errors)) : "not seen");
  setText($("fit-error"), percent(fit.error));
  setText($("verdict"), verdict);
  setText($("redo"), `Redo ${count}`);
  setText($("start"), "Start again");
  $("start").classList.remove("primary");
  $("redo").hidden = !badTargets.length;
  $("result").hidden = $("save-button").hidden = false;
  $("instructions").hidden = true;
  showName();
  $("result-title").focus();
}

// Redoing and saving build on the calibration in use, which by now may be someone else's.
function requireResultInUse() {
  if (link.state && link.state.calibration_error !== shownError) {
    throw new Error("This result ended when the person left or the profile changed. Start again.");
  }
}

async function run(targets, keep) {
  if (keep) requireResultInUse();
  else savedAs = null;
  notify("");
  showResult(await calibrate(targets, { keep, round: round++ }));
  if (name() && (!isTaken() || name() === savedAs)) await save();
}

async function save() {
  requireResultInUse();
  await link.request("calibration/start", { profile: name(), keep: true });
  try {
    const { profile } = await link.request("calibration/finish");
    savedAs = profile;
    notify(`Saved as ${profile}, and in use.`);
  } catch (error) {
    link.send("request/calibration/cancel {}");
    throw error;
  }
}

function showGrid() {
  if ($("result").hidden) drawChart($("errors"), chosenGrid(), "Where the targets will be");
}

const start = () => run(chosenGrid(), false);

$("start").onclick = reporting(start);
$("redo").onclick = reporting(() => run(badTargets, true));
$("save").onsubmit = reporting(() => ($("result").hidden ? start() : save()));
$("name").oninput = showName;
$("grid").onchange = showGrid;
link.on("state", showName);
showName();
showGrid();
