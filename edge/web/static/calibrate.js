// Starting a calibration.

import { $, offer, onChange, setText, typedName } from "./dom.js";
import { link } from "./link.js";
import { reporting } from "./notice.js";
import { startRun } from "./run.js";

// Capitals do not make another person: "anna" is "Anna".
export const personNamed = (name) => link.state.people.find((it) => it.name.toLowerCase() === name?.toLowerCase());
export const storedName = (name) => personNamed(name)?.name ?? name;
export const hasCalibration = (person) => Boolean(person) && person.calibration !== "none";

function nameHint() {
  const name = typedName($("name"));
  if (!name) return "Give a name, and the result is saved by itself.";
  const person = personNamed(name);
  if (hasCalibration(person)) return `${person.name}'s calibration stays as it is until you have seen the result.`;
  return `Unless the result is poor, it is saved for ${person?.name ?? `${name}, who is new`}.`;
}

const listNames = onChange((names) => $("names").replaceChildren(...names.map((name) => new Option(name))));
const suggestName = onChange((name) => ($("name").value = name ?? ""));

function show() {
  $("start-form").inert = !link.state;
  if (!link.state) return;
  const { run, calibration, profile, profiles } = link.state;
  suggestName(profile);
  listNames(profiles);
  setText($("name-hint"), nameHint());
  const busy = calibration === "calibrating";
  const detail = run ? `${run.profile ? ` for ${run.profile}` : ""}: step ${run.step + 1} of ${run.steps}` : "";
  offer($("stop-other"), busy && "Stop it");
  offer($("other"), busy && `A calibration is under way${detail}.`);
  $("start").hidden = busy;
}

$("start-form").onsubmit = reporting(() =>
  startRun("calibration/run", {
    profile: storedName(typedName($("name"))),
    targets: Number($("count").value),
    head_step: $("head-step").checked,
    lively: $("lively").checked,
    stepped: $("stepped").checked,
  }),
);
$("stop-other").onclick = reporting(() => link.request("calibration/cancel"));
$("name").oninput = show;
link.on("change", show);
