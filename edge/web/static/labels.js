// The Try view: the profile's labels, a preview of the board, and recentring.

import { drawCells } from "./cells.js";
import { $, offer, onChange, setText } from "./dom.js";
import { following } from "./fields.js";
import { layout } from "./layout.js";
import { link } from "./link.js";
import { reporting } from "./notice.js";
import { startRun } from "./run.js";
import { screenSize } from "./screen.js";
import { count } from "./words.js";

const SAVE_AFTER_MS = 600;
const [MOST_LABELS, LONGEST_LABEL] = [500, 200];
// These serve a profile until it has its own. The browser may hold a list from release 0.1.
const FIRST_LABELS = (localStorage.getItem("pupild.labels") ?? "Yes\nNo\nThank you\nSomething to drink")
  .split("\n")
  .map((line) => [...line.trim()].slice(0, LONGEST_LABEL).join(""))
  .filter(Boolean);

export const labelsIn = (state) => state.labels ?? FIRST_LABELS;

const form = following($("labels-form"), (state) => ({ labels: labelsIn(state) }));
let timer;

export async function saveLabels() {
  clearTimeout(timer);
  const { labels } = form.edits();
  if (!labels) return;
  if (labels.length > MOST_LABELS) throw new Error(`The board takes up to ${MOST_LABELS} labels`);
  if (labels.some((label) => [...label].length > LONGEST_LABEL))
    throw new Error(`A label takes up to ${LONGEST_LABEL} letters`);
  await form.save();
}

const showPreview = onChange((plan, { width, height }) => {
  $("preview").style.setProperty("--aspect", width / height);
  drawCells($("preview"), plan, plan.pages[0], "div");
});

function sizing({ columns, rows, pages, cramped }, { grid, preferences }) {
  const size = `${columns} × ${rows} buttons, on ${count(pages.length, "page")}`;
  if (preferences.scan_ms) return `${size}. They light up in turn, and a long blink takes the lit one.`;
  if (!grid) return `${size}. Calibrate first, or in Profiles choose head pointing or scanning.`;
  return cramped ? `${size}. Even these are too small: calibrate again.` : `${size}, sized to this person's accuracy.`;
}

function show() {
  const { state } = link;
  if (!state || $("try-view").hidden) return;
  const plan = layout(labelsIn(state), state, screenSize());
  showPreview(plan, screenSize(), innerWidth, innerHeight);
  setText($("sizing"), sizing(plan, state));
  setText(
    $("labels-hint"),
    state.profile ? `They belong to ${state.profile}.` : "Only a profile keeps them through a restart.",
  );
  offer($("undo-recentre"), state.undo.includes("recentre") && "Undo recentre");
}

$("labels").oninput = () => {
  clearTimeout(timer);
  timer = setTimeout(reporting(saveLabels), SAVE_AFTER_MS);
};
$("recentre").onclick = reporting(() => startRun("recentre/run"));
$("undo-recentre").onclick = reporting(() => link.request("recentre/undo"));
link.on("open", () => saveLabels().catch(() => {})); // Those typed while the link was down.
link.on("change", show);
window.addEventListener("resize", show);
