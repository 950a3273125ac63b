// `state.candidate`: how good it is, and the choice of what to do with it.

import { hasCalibration, personNamed, storedName } from "./calibrate.js";
import { drawChart } from "./chart.js";
import { $, offer, onChange, setText, typedName } from "./dom.js";
import { link } from "./link.js";
import { notify, reporting } from "./notice.js";
import { undoCalibration } from "./profiles.js";
import { startRun } from "./run.js";
import { count, percent } from "./words.js";

const QUALITY = { good: ["good", "Good"], usable: ["warn", "Usable"], poor: ["bad", "Poor"] };

const candidate = () => link.state.candidate;
const name = () => candidate().profile ?? storedName(typedName($("save-as")));

const showReport = onChange((id, report, checks, redo) => {
  const { quality, grid, error, accuracy_deg: degrees } = report;
  $("result").dataset.level = QUALITY[quality][0];
  const buttons =
    grid.columns * grid.rows > 1 ? `up to ${grid.columns} × ${grid.rows} buttons` : "no choice of buttons";
  setText($("supports"), `It supports ${buttons}.`);
  offer($("improve"), report.advice_text && `To improve it: ${report.advice_text}`);
  const about = degrees === null ? "" : `, or about ${degrees.toFixed(1)}°`;
  setText($("legend"), `Each line ends where a look fell. The usual miss is ${percent(error)} of the screen${about}.`);
  const marks = [...report.targets, ...checks];
  const isBad = (mark) => redo.some(([x, y]) => x === mark.x && y === mark.y);
  drawChart(
    $("errors"),
    marks.map((mark) => ({ ...mark, bad: isBad(mark) })),
    grid,
  );
  $("save-as").value = "";
});

function standing({ candidate: { profile, accepted }, saved }) {
  if (!accepted) return "Not in use yet.";
  if (!profile) return "In use until the person leaves. Give it a name to keep it.";
  return saved ? `Saved as ${profile}, and in use.` : `In use for ${profile}, but not saved yet.`;
}

function show() {
  const { state } = link;
  $("result").hidden = !state?.candidate;
  $("how-to").hidden = !$("result").hidden;
  $("start").classList.toggle("primary", $("result").hidden);
  if (!state?.candidate) return;
  const { id, report, checks, redo, profile, accepted } = candidate();
  showReport(id, report, checks, redo);
  setText($("result-title"), (profile ? `${profile}: ` : "") + QUALITY[report.quality][1]);
  setText($("standing"), standing(state));
  const open = !(accepted && profile);
  const taken = open && hasCalibration(personNamed(name()));
  $("naming").hidden = !open || profile !== null;
  offer($("save"), open && !taken && (name() ? `Save as ${name()}` : !accepted && "Use without saving"));
  offer($("taken"), taken && `${name()} has a calibration already. Adding suits a new place or seat.`);
  offer($("add-sitting"), taken && `Add to ${name()}`);
  offer($("replace"), taken && `Replace ${name()}'s`);
  offer($("redo"), redo.length > 0 && `Redo ${count(redo.length, "target")}`);
  $("discard").hidden = accepted;
  $("try-next").hidden = !accepted;
  offer($("undo-result"), accepted && personNamed(profile)?.undo === "undo" && `Undo ${profile}'s calibration`);
}

const isUncalibrated = (person) => person?.calibration === "none";
const accept = (how) =>
  reporting(async () => {
    await link.request("calibration/accept", { candidate: candidate().id, profile: name(), how: how() });
    $("result-title").focus();
  });

$("save-form").onsubmit = accept(() => (isUncalibrated(personNamed(name())) ? "add" : "new")); // Enter replaces nothing.
$("add-sitting").onclick = accept(() => "add");
$("replace").onclick = accept(() => "replace");
$("redo").onclick = reporting(() => startRun("calibration/run", { profile: candidate().profile, redo: true }));
$("discard").onclick = reporting(() => link.request("calibration/discard", { candidate: candidate().id }));
$("undo-result").onclick = reporting(() => undoCalibration(candidate().profile));
$("save-as").oninput = show;
link.on("change", show);
link.on("restarted", ({ candidate: waiting }) => {
  if (!waiting || waiting.accepted) return;
  const whose = waiting.profile ? `${waiting.profile}'s` : "the";
  notify(`The device restarted before ${whose} result was saved. Please calibrate again.`, "warn");
});
