// `state.candidate`: how good it is, and the choice of what to do with it.

import { calibrate, typedName } from "./calibrate.js";
import { drawChart } from "./chart.js";
import { $, offer, onChange, setText } from "./dom.js";
import { link } from "./link.js";
import { reporting } from "./notice.js";
import { count, percent } from "./words.js";

const QUALITY = { good: ["good", "Good"], usable: ["warn", "Usable"], poor: ["bad", "Poor"] };

const candidate = () => link.state.candidate;
const name = () => candidate().profile ?? typedName($("save-as"));

const showReport = onChange((id, report, checks, checkError, redo) => {
  const { quality, grid, error, accuracy_deg: degrees } = report;
  const [level, word] = QUALITY[quality];
  $("result").dataset.level = level;
  setText($("result-title"), word);
  const buttons =
    grid.columns * grid.rows > 1 ? `up to ${grid.columns} × ${grid.rows} buttons` : "no choice of buttons";
  setText($("supports"), `It supports ${buttons}.`);
  offer($("improve"), report.advice_text);
  const about = degrees === null ? "" : `, or about ${degrees.toFixed(1)}°`;
  const fresh = checkError === null ? "" : ` On fresh targets, drawn as squares, it was ${percent(checkError)}.`;
  setText(
    $("legend"),
    `Each line ends where a look fell. The usual miss is ${percent(error)} of the screen${about}.${fresh}`,
  );
  const marks = [...report.targets, ...checks.map((check) => ({ ...check, fresh: true }))];
  const isBad = (mark) => redo.some(([x, y]) => x === mark.x && y === mark.y);
  drawChart(
    $("errors"),
    marks.map((mark) => ({ ...mark, bad: isBad(mark) })),
    grid,
  );
  $("save-as").value = "";
});

function standing({ profile, saved }) {
  if (!candidate().accepted) return "Not in use yet.";
  if (!profile) return "In use until the person leaves. Give it a name to keep it.";
  return saved ? `Saved as ${profile}, and in use.` : `In use for ${profile}, but not saved yet.`;
}

function show() {
  const { state } = link;
  $("result").hidden = $("result-chart").hidden = !state?.candidate;
  $("how-to").hidden = !$("result").hidden;
  if (!state?.candidate) return;
  const { id, report, checks, check_error: checkError, redo, profile, accepted } = candidate();
  showReport(id, report, checks, checkError, redo);
  setText($("standing"), standing(state));
  const open = !(accepted && state.profile);
  const taken = open && state.profiles.includes(name());
  $("naming").hidden = !open || profile !== null;
  offer($("save"), open && !taken && (name() ? `Save as ${name()}` : !accepted && "Use without saving"));
  offer($("taken"), taken && `${name()} has a profile already. Adding suits a new place or seat.`);
  offer($("add-sitting"), taken && `Add to ${name()}`);
  offer($("replace"), taken && `Replace ${name()}`);
  offer($("redo"), redo.length > 0 && `Redo ${count(redo.length, "bad point")}`);
  $("discard").hidden = accepted;
  $("try-next").hidden = !accepted;
  $("undo-result").hidden = !(accepted && state.undo.includes("profile"));
}

const accept = (how) =>
  reporting(async () => {
    await link.request("calibration/accept", { candidate: candidate().id, profile: name(), how });
    $("result-title").focus();
  });

$("save-form").onsubmit = accept("new"); // So Enter never replaces anything.
$("add-sitting").onclick = accept("add");
$("replace").onclick = accept("replace");
$("redo").onclick = reporting(() => calibrate({ profile: candidate().profile, redo: true }));
$("discard").onclick = reporting(() => link.request("calibration/discard", { candidate: candidate().id }));
$("undo-result").onclick = reporting(() => link.request("profile/undo"));
$("save-as").oninput = show;
link.on("change", show);
