// Starting a calibration, showing its result, redoing the bad points and saving it.

import { drawChart } from "./chart.js";
import { $, notify, percent, reporting, setText } from "./dom.js";
import { link } from "./link.js";
import { calibrate, grid, median } from "./targets.js";

const BAD_ERROR = 0.1; // Beyond this, a look can miss a button a fifth of the screen wide.

let round = 0;
let badTargets = [];

const name = () => $("name").value.trim();
const isTaken = () => link.state?.profiles.includes(name().normalize());
const chosenGrid = () => grid(Number($("grid").value));

function showName() {
  setText($("save-button"), isTaken() ? "Replace" : "Save");
  const unattended = "Give a new name now, and a good result is saved with no hands.";
  const hint = isTaken() ? "A profile has this name already." : $("result").hidden ? unattended : "";
  setText($("name-hint"), hint);
}

function showResult({ fit, missed, checks }) {
  const marks = [...fit.targets, ...missed, ...checks.map((check) => ({ ...check, fresh: true }))];
  for (const mark of marks) mark.bad = !mark.point || mark.used === false || mark.error > BAD_ERROR;
  badTargets = marks.filter(({ bad }) => bad).map(({ x, y }) => ({ x, y }));
  const errors = checks.filter(({ point }) => point).map(({ error }) => error);
  const count = `${badTargets.length} bad ${badTargets.length === 1 ? "point" : "points"}`;
  const verdict = badTargets.length ? `${count} of ${marks.length}.` : "Every point is good.";
  drawChart($("errors"), marks, `The error at each target. ${verdict}`);
  setText($("legend"), "Circles are calibration targets and squares fresh ones. Each line ends where the gaze fell.");
  setText($("check-error"), errors.length ? percent(median(errors)) : "not seen");
  setText($("fit-error"), percent(fit.error));
  setText($("verdict"), `Median errors, as a share of the screen. ${verdict}`);
  setText($("redo"), `Redo ${count}`);
  setText($("start"), "Start again");
  $("start").classList.remove("primary");
  $("redo").hidden = !badTargets.length;
  $("result").hidden = $("save-button").hidden = false;
  $("instructions").hidden = true;
  showName();
  $("result-title").focus();
}

async function run(targets, keep) {
  notify("");
  showResult(await calibrate(targets, { keep, round: round++ }));
  if (name() && !isTaken() && !badTargets.length) await save();
}

async function save() {
  await link.request("calibration/start", { profile: name(), keep: true });
  try {
    const { profile } = await link.request("calibration/finish");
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
