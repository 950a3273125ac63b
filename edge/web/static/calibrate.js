// Starting a calibration, and what to say while there is no result.

import { $, offer, onChange, setText } from "./dom.js";
import { link } from "./link.js";
import { reporting } from "./notice.js";
import { startRun } from "./run.js";

export const typedName = (input) => input.value.trim().normalize() || null;

export function calibrate(body) {
  return startRun("calibration/run", body, { lively: $("lively").checked, stepped: $("stepped").checked });
}

function nameHint() {
  const name = typedName($("name"));
  if (!name) return "Give a new name, and the result is saved with no hands.";
  if (!link.state?.profiles.includes(name))
    return "A new profile. Unless the result is poor, it is saved with no hands.";
  return "This person has a profile. It stays as it is until you have seen the result.";
}

const listNames = onChange((names) => $("names").replaceChildren(...names.map((name) => new Option(name))));

function show() {
  setText($("name-hint"), nameHint());
  listNames(link.state?.profiles ?? []);
  const { run, calibration } = link.state ?? {};
  const busy = calibration === "calibrating";
  offer($("stop-other"), busy && "Stop it");
  offer($("other"), busy && `A calibration is under way${run ? `: step ${run.step + 1} of ${run.steps}` : ""}.`);
  $("start").hidden = busy;
}

$("start-form").onsubmit = reporting(() =>
  calibrate({ profile: typedName($("name")), targets: Number($("count").value), head_step: $("head-step").checked }),
);
$("stop-other").onclick = reporting(() => link.request("calibration/cancel"));
$("name").oninput = show;
link.on("change", show);
