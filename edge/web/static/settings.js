// One form for one person: the profile in use, or a new one. What it shows is what is saved, under the name shown.

import { $, setText, typedName } from "./dom.js";
import { following } from "./fields.js";
import { link } from "./link.js";
import { notify, reporting } from "./notice.js";

const FIRST_SCAN_MS = 1500;
const form = $("settings");

let defaults = null; // A new profile's settings, while one is being added beside the profile in use.

const isNew = () => defaults !== null || link.state.profile === null;
const newName = () => (isNew() ? typedName($("new-name")) : null);
const isUnsaved = () => fields.isEdited() || newName() !== null;

// To a carer scanning is a fourth way to select. To the device it is a setting of the board.
function fieldsOf(preferences) {
  const { scan_ms: scanMs, select_by: selectBy } = preferences;
  return { ...preferences, way: scanMs ? "scan" : selectBy, scan_ms: scanMs ?? FIRST_SCAN_MS };
}

function preferencesOf({ way, scan_ms: scanMs, ...others }) {
  if (way && way !== "scan") return { ...others, select_by: way, scan_ms: null };
  const shown = fields.values();
  return shown.way === "scan" && (way || scanMs) ? { ...others, scan_ms: shown.scan_ms } : others;
}

const fields = following(
  form,
  (state) => fieldsOf(defaults ?? state.preferences),
  (state) => (defaults ? "the new person" : state.profile),
);

function needsCalibration() {
  const { way, pointer } = fields.values();
  const calibrated = !defaults && !newName() && link.state.calibration === "calibrated";
  return way !== "scan" && pointer !== "head" && !calibrated;
}

function show() {
  if (!link.state) return;
  const { way } = fields.values();
  setText($("settings-title"), isNew() ? "Who is it for?" : `Settings for ${link.state.profile}`);
  $("new-person").hidden = !isNew();
  $("new-name").required = defaults !== null;
  for (const part of form.querySelectorAll("[data-ways]")) {
    part.hidden = !part.dataset.ways.split(" ").includes(way) && !part.querySelector(":invalid");
  }
  $("save-settings").disabled = !isUnsaved();
  $("cancel-settings").hidden = !fields.isEdited() && !defaults;
  setText($("settings-next"), needsCalibration() ? "Next: calibrate" : "Next: try it");
}

export function stopAdding() {
  defaults = null;
  $("new-name").value = "";
  link.emit("change");
}

export async function addPerson() {
  ({ defaults } = await link.request("profile/list"));
  link.emit("change");
  $("new-name").focus();
}

async function create(name) {
  const labels = link.state.profile ? null : link.state.labels;
  const { profile } = await link.request("profile/set", {
    profile: name,
    create: "new",
    labels,
    ...preferencesOf(fields.values()),
  });
  fields.forget();
  await link.request("profile/select", { profile });
  stopAdding();
  notify(`${profile} is added, and in use.`, "good", () => link.state.saved);
}

async function save() {
  const { profile } = link.state;
  const { preferences } = await fields.save((edits) =>
    link.request("profile/set", { profile, ...preferencesOf(edits) }),
  );
  const holds = ({ state } = link) =>
    state.saved && state.profile === profile && JSON.stringify(state.preferences) === JSON.stringify(preferences);
  notify(
    profile ? `Settings saved for ${profile}.` : "In use until a restart. Give a name to keep them.",
    "good",
    holds,
  );
  link.emit("change");
}

form.onsubmit = reporting(async ({ submitter }) => {
  const next = needsCalibration() ? "calibrate" : "try";
  if (newName()) await create(newName());
  else if (fields.isEdited()) await save();
  if (submitter === $("settings-next")) location.hash = next;
});
$("cancel-settings").onclick = () => {
  fields.forget();
  stopAdding();
};
$("new-name").oninput = show;
window.addEventListener("hashchange", () => {
  if (link.state && isUnsaved()) notify("The changes in Profile are not saved yet.", "warn", isUnsaved);
});
link.on("change", show);
