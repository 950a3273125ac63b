// The list of profiles. Each button names the person whom it changes.

import { $, element, onChange } from "./dom.js";
import { link } from "./link.js";
import { notify, reporting } from "./notice.js";
import { addPerson, stopAdding } from "./settings.js";

const CALIBRATION = {
  none: "Not calibrated",
  calibrating: "Calibrating",
  calibrated: "Calibrated",
  other_camera: "The camera has changed: calibrate again",
};

async function change(request, body) {
  await link.request(request, body);
  $("profiles-title").focus(); // The button that was pressed has gone.
}

async function select(profile) {
  await change("profile/select", { profile });
  stopAdding();
}

const bringBack = (profile) => change("profile/undo", { profile });
const remove = (profile) =>
  confirm(`Delete ${profile}, with their calibration, settings and words?`) && change("profile/delete", { profile });

export async function undoCalibration(profile, redo = false) {
  await change("profile/undo", { profile, redo });
  const undone = `${profile}'s last calibration is undone. To redo it, open Profile.`;
  notify(redo ? `${profile}'s last calibration is back.` : undone);
}

const action = (label, act, ariaLabel = null) => element("button", { ariaLabel, onclick: reporting(act) }, label);
const heading = (name, detail) =>
  element("div", {}, element("strong", { dir: "auto" }, name), element("small", {}, detail));

function row({ name, calibration, undo }, inUse) {
  const use =
    name === inUse
      ? element("span", { className: "badge" }, "In use")
      : action("Use", () => select(name), `Use ${name}`);
  const buttons = element(
    "div",
    { className: "row" },
    use,
    action("Delete", () => remove(name), `Delete ${name}`),
  );
  const redo = undo === "redo";
  const undoing = action(`${redo ? "Redo" : "Undo"} ${name}'s last calibration`, () => undoCalibration(name, redo));
  return element("li", {}, heading(name, CALIBRATION[calibration]), buttons, undo ? undoing : "");
}

const deletedRow = (name) =>
  element(
    "li",
    {},
    heading(name, "Deleted. A restart makes that final."),
    action(`Bring ${name} back`, () => bringBack(name)),
  );

const show = onChange((people, deleted, inUse) => {
  $("profiles").replaceChildren(...people.map((person) => row(person, inUse)), ...deleted.map(deletedRow));
  $("people").hidden = !$("profiles").firstChild;
  $("add").hidden = $("no-profile").hidden = inUse === null;
});

link.on("state", ({ people, deleted, profile }) => show(people, deleted, profile));
$("add").onclick = reporting(addPerson);
$("no-profile").onclick = reporting(() => select(null));
