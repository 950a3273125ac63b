// The saved profiles, and the settings in force.

import { $, element, notify, percent, reporting, setText } from "./dom.js";
import { link } from "./link.js";

const TIMES = ["dwell_ms", "long_blink_min_ms", "long_blink_max_ms"];
const fields = $("settings").elements;

let listed = null;

function action(label, profile, act) {
  return element("button", { ariaLabel: `${label} ${profile}`, onclick: reporting(act) }, label);
}

async function select(profile) {
  await link.request("profile/select", { profile });
  notify(profile === null ? "No profile is in use." : `Now using ${profile}.`);
  $("profiles-title").focus();
}

async function add() {
  const { profile } = await link.request("profile/set", { profile: $("new-name").value, create: true });
  $("add").reset();
  await select(profile);
}

async function remove(profile) {
  if (!confirm(`Delete ${profile}? Its calibration and settings will be lost.`)) return;
  await link.request("profile/delete", { profile });
  notify(`Deleted ${profile}.`);
  $("profiles-title").focus();
}

function row({ name, error, usable }, active) {
  const accuracy = error === null ? "Not calibrated" : `Error ${percent(error)}`;
  const detail = element("small", {}, usable || error === null ? accuracy : "Made with other camera settings");
  return element(
    "li",
    {},
    element("div", {}, element("strong", {}, name), detail),
    name === active ? element("span", { className: "badge" }, "In use") : action("Use", name, () => select(name)),
    action("Delete", name, () => remove(name)),
  );
}

async function refresh() {
  const { active, profiles, preferences } = await link.request("profile/list");
  $("profiles").replaceChildren(...profiles.map((profile) => row(profile, active)));
  $("no-profiles").hidden = profiles.length > 0;
  $("no-profile").hidden = active === null;
  setText($("settings-title"), active === null ? "Settings, until a profile is chosen" : `Settings for ${active}`);
  fields.eye.value = preferences.eye;
  fields.closure_threshold.value = preferences.closure_threshold ?? "";
  for (const time of TIMES) fields[time].value = preferences[time] / 1000;
}

async function saveSettings() {
  const { profile } = await link.request("profile/set", {
    eye: fields.eye.value,
    closure_threshold: fields.closure_threshold.value ? fields.closure_threshold.valueAsNumber : null,
    ...Object.fromEntries(TIMES.map((time) => [time, Math.round(1000 * fields[time].valueAsNumber)])),
  });
  notify(profile ? `Settings saved for ${profile}.` : "Settings applied. Only a profile keeps them through a restart.");
}

$("settings").onsubmit = reporting(saveSettings);
$("add").onsubmit = reporting(add);
$("no-profile").onclick = reporting(() => select(null));
link.on("lost", () => (listed = null));
// Someone coming or going changes the state too, and must not wipe a half-filled form.
link.on("state", ({ profile, profiles, calibration_error: error }) => {
  const now = JSON.stringify([profile, profiles, error]);
  if (now !== listed) reporting(refresh)();
  listed = now;
});
