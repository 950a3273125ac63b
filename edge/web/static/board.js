// The board of buttons. It is open while the address ends in #board, so a reload or a boot brings it back.

import { drawCells } from "./cells.js";
import { $, element, offer, onChange } from "./dom.js";
import { labelsIn, saveLabels } from "./labels.js";
import { comeToFront, isAboutOurZones, isCovered, lay } from "./layer.js";
import { CALL, MORE, REST, UNDO, WAKE, isTool, layout } from "./layout.js";
import { link } from "./link.js";
import { reporting } from "./notice.js";
import { Scan } from "./scan.js";
import { fillScreen, keepAwake, leaveFullScreen, place, toScreen, windowShare } from "./screen.js";
import { beep, isMuted, sound, speak, voice } from "./sound.js";
import { showStatus, status } from "./status.js";
import { sentence } from "./words.js";

const SILENT_KEY = "pupild.silent";
const GAZE_STALE_MS = 500;
const REOPENED_MS = 120; // A long blink is told this long after the eyes have opened.
// A scanned board has nothing to look at, but its layer must still keep an app's zones from selecting.
const OUT_OF_SIGHT = [{ name: "board/scan", x: -10, y: -10, width: 1, height: 1 }];
const board = $("board");
const scan = new Scan();

let page = 0;
let buttons = [];
let staleTimer;

const isEnabled = (cell, { mode, undo }) =>
  mode === "resting" ? cell === WAKE || cell === CALL : mode === "active" && cell !== WAKE && (cell !== UNDO || undo.includes("recentre"));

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

const showScan = onChange((stepMs) => scan.start(buttons.filter(({ node }) => !node.disabled), stepMs));
const showNotice = onChange((notice) => board.open && notice && tell(sentence(notice.text)));

function show() {
  const { state } = link;
  showNotice(state?.notice);
  if (!board.open) return;
  const standing = state && link.health === "up" && isCovered() ? ["bad", "Another screen or app has the buttons"] : status();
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

function showSound() {
  const wanted = $("speak").checked;
  offer($("muted"), wanted && isMuted() && "Tap once for sound");
  offer($("no-voice"), wanted && !voice() && "This browser has no offline voice in your language, so the buttons only beep.");
}

const tell = (text) => $("said").replaceChildren(element("span", { dir: "auto" }, text));

function press(cell) {
  if (!isEnabled(cell, link.state)) return;
  for (const each of buttons) each.node.classList.toggle("chosen", each.cell.name === cell.name && !isTool(cell));
  if (cell.request) return link.request(...cell.request).then(() => tell(""), (error) => tell(sentence(error.message)));
  if (cell === MORE) {
    page++;
    return show();
  }
  tell(cell.label);
  if ($("speak").checked) speak(cell.label);
}

function showProgress(name, progress) {
  for (const { cell, node } of buttons) node.style.setProperty("--progress", cell.name === name ? progress : 0);
}

function onEvent(event) {
  const { event_type: type, zone } = event;
  if (!board.open || document.hidden) return;
  // With the eyes shut, only a sound can say that opening them now will select.
  if (type === "switch_armed" && $("speak").checked && !isCovered()) beep([660]);
  if (!isAboutOurZones(event)) return;
  if (link.state.preferences.scan_ms) {
    const lit = type === "long_blink" && scan.litAt(link.timeOf(event) - event.duration_ms - REOPENED_MS);
    return lit && press(lit.cell);
  }
  showProgress(zone, type === "dwell_progress" ? event.progress : 0);
  const cell = buttons.find((button) => button.cell.name === zone)?.cell;
  if ((type === "dwell" || type === "long_blink") && cell && !cell.role && !event.guessed) press(cell);
}

function showGaze(gaze) {
  $("dot").hidden = !board.open || gaze?.x == null || Boolean(link.state?.preferences.scan_ms);
  clearTimeout(staleTimer);
  if ($("dot").hidden) return;
  place($("dot"), gaze);
  staleTimer = setTimeout(showGaze, GAZE_STALE_MS);
}

export function setBoardOpen(open) {
  if (open === board.open) return;
  if (open) {
    page = 0;
    tell("");
    board.showModal();
    board.focus();
  } else {
    board.close();
    lay([]);
    draw(null);
    showScan(null);
    leaveFullScreen();
  }
  keepAwake();
  show();
}

$("open-board").onclick = reporting(async () => {
  await Promise.all([fillScreen(), saveLabels()]);
  location.hash = "board";
});
$("close-board").onclick = board.oncancel = (event) => {
  event.preventDefault();
  event.stopPropagation();
  location.replace("#try");
};
board.onclick = () => {
  fillScreen();
  if (link.state && isCovered()) comeToFront();
};
$("speak").checked = !localStorage.getItem(SILENT_KEY);
$("speak").onchange = () => {
  localStorage.setItem(SILENT_KEY, $("speak").checked ? "" : "1");
  showSound();
};
link.on("event", onEvent);
link.on("gaze", showGaze);
link.on("change", show);
window.addEventListener("resize", show);
sound.addEventListener("change", showSound);
showSound();
