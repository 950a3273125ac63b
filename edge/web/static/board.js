// The board of buttons. It is open while the address ends in #board, so a reload or a boot brings it back.

import { drawCells, fillWithText } from "./cells.js";
import { $, element, onChange } from "./dom.js";
import "./dot.js";
import { labelsIn, saveLabels } from "./labels.js";
import { comeToFront, isAboutOurZones, isCovered, lay } from "./layer.js";
import { CALL, CHECK, MORE, REST, WAKE, isTool, layout } from "./layout.js";
import { link } from "./link.js";
import { reporting } from "./notice.js";
import { Scan } from "./scan.js";
import { fillScreen, keepAwake, leaveFullScreen, toScreen, windowShare } from "./screen.js";
import { beep, speak } from "./sound.js";
import { isSoundWanted } from "./sound-switch.js";
import { showStatus, status } from "./status.js";

const REOPENED_MS = 120; // A long blink is told this long after the eyes have opened.
// A scanned board has nothing to look at, but its layer must still keep an app's zones from selecting.
const OUT_OF_SIGHT = [{ name: "board/scan", x: -10, y: -10, width: 1, height: 1 }];
const CHECK_AT_REST = { name: "board/check-at-rest", role: "wake" };
const board = $("board");
const scan = new Scan();

let page = 0;
let buttons = [];

function isEnabled(cell, { mode }) {
  return mode === "resting" ? [WAKE, CALL, CHECK].includes(cell) : mode === "active" && cell !== WAKE;
}

const draw = onChange((plan, number) => {
  if (!plan) return;
  const focused = buttons.find(({ node }) => node === document.activeElement)?.cell.name;
  buttons = drawCells(board, plan, plan.pages[number], "button", $("bar"));
  // Wake lies on Rest or, on a page without it, on the first button. Only one of the two shows.
  const under = (buttons.find(({ cell }) => cell === REST) ?? buttons[0]).node;
  const wake = { cell: WAKE, node: under.cloneNode(true) };
  wake.node.firstChild.textContent = WAKE.label;
  wake.node.className = "cell tool role-wake";
  under.classList.add("under-wake");
  board.append(wake.node);
  fillWithText(wake);
  buttons.unshift(wake);
  for (const { cell, node } of buttons) node.onclick = () => press(cell);
  buttons.find(({ cell }) => cell.name === focused)?.node.focus();
});

function zoneOf({ cell, node }) {
  const box = node.getBoundingClientRect();
  const [from, to] = [toScreen(box.left, box.top), toScreen(box.right, box.bottom)];
  return { name: cell.name, role: cell.role, ...from, width: to.x - from.x, height: to.y - from.y };
}

// At rest the device watches only `wake` and `call` zones, so Check is a `wake` zone as well.
const zones = () =>
  buttons.map(zoneOf).flatMap((zone) => (zone.name === CHECK.name ? [zone, { ...zone, ...CHECK_AT_REST }] : zone));

const showScan = onChange((stepMs) =>
  scan.start(
    buttons.filter(({ node }) => !node.disabled),
    stepMs,
  ),
);
const forgetChoice = onChange(() => {
  page = 0;
  $("said").replaceChildren();
  for (const { node } of buttons) node.classList.remove("chosen");
});

function show() {
  const { state } = link;
  forgetChoice(state?.profile, board.open);
  if (!board.open) return;
  const stepMs = state?.preferences.scan_ms;
  const hasButtons = link.health === "up" && state && !isCovered();
  const standing =
    link.health === "up" && !hasButtons ? ["bad", "Another screen or app has the buttons"] : status(!stepMs);
  showStatus($("board-status"), standing);
  board.dataset.level = standing[0];
  if (!state) return;
  const size = { width: innerWidth, height: innerHeight };
  const plan = layout(labelsIn(state), state, size, windowShare());
  page %= plan.pages.length;
  draw(plan, page, size);
  for (const { cell, node } of buttons) node.disabled = !isEnabled(cell, state);
  board.dataset.mode = state.mode;
  if (stepMs) lay(OUT_OF_SIGHT, "blink");
  else lay(zones());
  showScan(hasButtons && !state.run && stepMs, state.mode, plan, page, size);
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

function onScanEvent(event) {
  const closedMsAgo = { long_blink: event.duration_ms + REOPENED_MS, woke: event.closed_ms }[event.event_type];
  const lit = closedMsAgo && scan.litAt(link.timeOf(event) - closedMsAgo);
  if (lit) press(lit.cell);
}

function onGazeEvent({ event_type: type, zone, progress, guessed }) {
  showProgress(zone, type === "dwell_progress" ? progress : 0);
  const cell = zone === CHECK_AT_REST.name ? CHECK : buttons.find((button) => button.cell.name === zone)?.cell;
  if (["dwell", "long_blink", "woke"].includes(type) && cell && !cell.role && !guessed) press(cell);
}

function onEvent(event) {
  if (!board.open || document.hidden || isCovered()) return;
  // With the eyes shut, only a sound can say that opening them now will select.
  if (event.event_type === "switch_armed" && isSoundWanted()) beep([660]);
  if (event.event_type !== "woke" && !isAboutOurZones(event)) return;
  if (link.state.preferences.scan_ms) onScanEvent(event);
  else onGazeEvent(event);
}

export function setBoardOpen(open) {
  if (!open) return board.close();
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
  $("open-board").focus();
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
