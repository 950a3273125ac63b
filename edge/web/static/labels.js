// The words on the profile's board. They are saved as they are typed.

import { $ } from "./dom.js";
import { following } from "./fields.js";
import { link } from "./link.js";
import { reporting } from "./notice.js";

const SAVE_AFTER_MS = 600;
const [MOST_LABELS, LONGEST_LABEL] = [500, 200];
// These serve a profile until it has its own. The browser may hold a list from release 0.1.
const FIRST_LABELS = (localStorage.getItem("pupild.labels") ?? "Yes\nNo\nThank you\nSomething to drink")
  .split("\n")
  .map((line) => [...line.trim()].slice(0, LONGEST_LABEL).join(""))
  .filter(Boolean);

export const labelsIn = (state) => state.labels ?? FIRST_LABELS;

const form = $("labels-form");
const fields = following(form, (state) => ({
  labels: labelsIn(state),
  board_buttons: state.preferences.board_buttons,
}));
let timer;

function send(edits) {
  const { labels = [] } = edits;
  if (labels.length > MOST_LABELS) throw new Error(`The board takes up to ${MOST_LABELS} lines`);
  if (labels.some((label) => [...label].length > LONGEST_LABEL))
    throw new Error(`A button takes up to ${LONGEST_LABEL} letters`);
  if ("board_buttons" in edits && !$("board-buttons").validity.valid)
    throw new Error(`Most buttons on a page: ${$("board-buttons").validationMessage}`);
  return link.request("profile/set", { profile: link.state.profile, ...edits });
}

export async function saveLabels() {
  clearTimeout(timer);
  if (fields.isEdited()) await fields.save(send);
}

const saveQuietly = () => saveLabels().catch(() => {}); // They stay marked if it fails.

for (const field of form.elements) {
  field.oninput = () => {
    clearTimeout(timer);
    timer = setTimeout(reporting(saveLabels), SAVE_AFTER_MS);
  };
}
form.onsubmit = reporting(saveLabels);
link.on("open", saveQuietly); // Those typed while the link was down.
window.addEventListener("beforeunload", saveQuietly);
document.addEventListener("visibilitychange", saveQuietly);
