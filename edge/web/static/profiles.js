// The saved profiles.

import { typedName } from "./calibrate.js";
import { $, element, onChange } from "./dom.js";
import { link } from "./link.js";
import { reporting } from "./notice.js";
import { settings } from "./settings.js";

async function change(name, body) {
  await link.request(name, body);
  $("profiles-title").focus(); // The button that was pressed has gone.
}

const select = (profile) => change("profile/select", { profile });
const remove = (profile) =>
  confirm(`Delete ${profile}? Its calibration, settings and labels will be lost.`) &&
  change("profile/delete", { profile });

// The new person gets what was filled in for them, but nothing of the person in use.
async function add() {
  if (!$("settings").reportValidity()) return;
  const filledIn = link.state?.profile ? settings.edits() : { ...settings.values(), labels: link.state?.labels };
  const { profile } = await link.request("profile/set", {
    profile: typedName($("new-name")),
    create: "new",
    ...filledIn,
  });
  $("add").reset();
  await select(profile);
}

function row({ name, error, usable }, active) {
  const action = (label, act) =>
    element("button", { ariaLabel: `${label} ${name}`, onclick: reporting(() => act(name)) }, label);
  const detail = error === null ? "Not calibrated" : usable ? "Calibrated" : "Calibrated with other camera settings";
  const use = name === active ? element("span", { className: "badge" }, "In use") : action("Use", select);
  return element(
    "li",
    {},
    element("div", {}, element("strong", { dir: "auto" }, name), element("small", {}, detail)),
    element("div", { className: "row" }, use, action("Delete", remove)),
  );
}

const showRows = onChange((profiles, active) =>
  $("profiles").replaceChildren(...profiles.map((each) => row(each, active))),
);

// `state` has the names alone. A list that fails is asked for again when the link is back.
const list = onChange(() =>
  link.request("profile/list").then(
    ({ profiles, active }) => showRows(profiles, active),
    () => {},
  ),
);

link.on("change", () => {
  if (!link.state) return;
  const { profile, profiles, calibration_error: error, undo } = link.state;
  list(profile, profiles, error, link.health);
  $("no-profiles").hidden = profiles.length > 0;
  $("no-profile").hidden = profile === null;
  $("undo-profile").hidden = !undo.includes("profile");
});
$("add").onsubmit = reporting(add);
$("no-profile").onclick = reporting(() => select(null));
$("undo-profile").onclick = reporting(() => change("profile/undo"));
