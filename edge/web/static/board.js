// The board of buttons. It is open while the address ends in #board, so a reload or a boot brings it back.

import { drawCells } from "./cells.js";
import { $, element, onChange } from "./dom.js";
import "./dot.js";
import { labelsIn, saveLabels } from "./labels.js";
import { comeToFront, isAboutOurZones, isCovered, lay } from "./layer.js";
import { CALL, MORE, UNDO, WAKE, isTool, layout } from "./layout.js";
import { link } from "./link.js";
import { notify, reporting } from "./notice.js";
import { Scan } from "./scan.js";
import { fillScreen, keepAwake, leaveFullScreen, toScreen, windowShare } from "./screen.js";
import { beep, speak } from "./sound.js";
import { isSoundWanted } from "./sound-switch.js";
import { showStatus, status } from "./status.js";
import { sentence } from "./words.js";

const REOPENED_MS = 120; // A long blink is told this long after the eyes have opened.
// A scanned board has nothing to look at, but its layer must still keep an app's zones from selecting.
const OUT_OF_SIGHT = [{ name: "board/scan", x: -10, y: -10, width: 1, height: 1 }];
const board = $("board");
const scan = new Scan();

let page = 0;
let buttons = [];

function isEnabled(cell, { mode, undo }) {
  if (mode === "resting") return cell === WAKE || cell === CALL;
  return mode === "active" && cell !== WAKE && (cell !== UNDO || undo.includes("recentre"));
}

const draw = onChange((plan, number) => {
  if (!plan) return;
  const focused = buttons.find(({ node }) => node === document.activeElement)?.cell.name;
  buttons = drawCells(board, plan, plan.pages[number], "button", $("bar"));
  // Wake lies on Rest, and only one of them shows.
  const wake = { cell: WAKE, node: buttons.at(-1).node.cloneNode(true) };
  wake.node.firstChild.textContent = WAKE.label;
  wake.node.classList.replace("role-rest", "role-wake");
  board.append(wake.node);
  buttons.push(wake);
  for (const { cell, node } of buttons) node.onclick = () => press(cell);
  buttons.find(({ cell }) => cell.name === focused)?.node.focus();
});

function zoneOf({ cell, node }) {
  const box = node.getBoundingClientRect();
  const [from, to] = [toScreen(box.left, box.top), toScreen(box.right, box.bottom)];
  return { name: cell.name, role: cell.role, ...from, width: to.x - from.x, height: to.y - from.y };
}

const showScan = onChange((stepMs) =>
  scan.start(
    buttons.filter(({ node }) => !node.disabled),
    stepMs,
  ),
);
const showNotice = onChange((notice) => {
  if (board.open && notice) notify(sentence(notice.text), () => link.state.notice?.text === notice.text, "warn");
});

function show() {
  const { state } = link;
  showNotice(state?.notice);
  if (!board.open) return;
  const standing =
    state && link.health === "up" && isCovered() ? ["bad", "Another screen or app has the buttons"] : status();
  showStatus($("board-status"), standing);
  board.dataset.level = standing[0];
  if (!state) return;
  const size = { width: innerWidth, height: innerHeight };
  const plan = layout(labelsIn(state), state, size, windowShare());
  page %= plan.pages.length;
  draw(plan, page, size);
  for (const { cell, node } of buttons) node.disabled = !isEnabled(cell, state);
  board.dataset.mode = state.mode;
  const stepMs = state.preferences.scan_ms;
  lay(stepMs ? OUT_OF_SIGHT : buttons.map(zoneOf));
  showScan(state.mode === "active" && stepMs, plan, page, size);
  if (link.health !== "up") showProgress(null);
}

const press = (cell) => reporting(() => act(cell))();

function act(cell) {
  if (!isEnabled(cell, link.state)) return;
  for (const each of buttons) each.node.classList.toggle("chosen", each.cell.name === cell.name && !isTool(cell));
  if (cell.request) return link.request(...cell.request);
  if (cell === MORE) {
    page++;
    return show();
  }
  $("said").replaceChildren(element("span", { dir: "auto" }, cell.label));
  if (isSoundWanted()) speak(cell.label);
}

function showProgress(name, progress) {
  for (const { cell, node } of buttons) node.style.setProperty("--progress", cell.name === name ? progress : 0);
}

function onEvent(event) {
  const { event_type: type, zone } = event;
  if (!board.open || document.hidden) return;
  // With the eyes shut, only a sound can say that opening them now will select.
  if (type === "switch_armed" && isSoundWanted() && !isCovered()) beep([660]);
  if (!isAboutOurZones(event)) return;
  if (link.state.preferences.scan_ms) {
    const lit = type === "long_blink" && scan.litAt(link.timeOf(event) - event.duration_ms - REOPENED_MS);
    return lit && press(lit.cell);
  }
  showProgress(zone, type === "dwell_progress" ? event.progress : 0);
  const cell = buttons.find((button) => button.cell.name === zone)?.cell;
  if ((type === "dwell" || type === "long_blink") && cell && !cell.role && !event.guessed) press(cell);
}

export function setBoardOpen(open) {
  if (!open) return board.close();
  page = 0;
  $("said").replaceChildren();
  board.showModal();
  board.focus();
  keepAwake();
}

// Escape closes it too.
board.addEventListener("close", () => {
  if (board.open) return;
  lay([]);
  draw(null);
  showScan(null);
  leaveFullScreen();
  keepAwake();
  if (location.hash === "#board") location.replace("#try");
});
$("open-board").onclick = reporting(async () => {
  await saveLabels();
  await fillScreen();
  location.hash = "board";
});
$("close-board").onclick = () => board.close();
board.onclick = () => {
  if (!board.open) return;
  fillScreen();
  if (link.state && isCovered()) comeToFront();
};
link.on("event", onEvent);
link.on("change", show);
window.addEventListener("resize", show);
