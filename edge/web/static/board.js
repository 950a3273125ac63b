// The board of dwell buttons, and the live gaze dot.

import { $, element, notify, percent, reporting, setText } from "./dom.js";
import { MORE, REST, layout } from "./layout.js";
import { link } from "./link.js";
import { onStage, place, unlessLeft } from "./stage.js";
import { showStatus, status } from "./status.js";
import { recentre } from "./targets.js";
import { borrow, giveBack } from "./zones.js";

const LABELS_KEY = "pupild.labels";
const LONGEST_LABEL = 100;
const WAKE = { name: "board/wake", label: "Wake", role: "wake" };
const GAZE_STALE_MS = 500;

let page = 0;
let buttons = new Map(); // By zone name.
let sizedTo; // The error that the board was laid out for.
let revision = null; // Of our zones; null while they are being set.
let setting = Promise.resolve();
let staleTimer;
let audio;

function plan() {
  const lines = $("labels").value.split("\n").map((line) => [...line.trim()].slice(0, LONGEST_LABEL).join(""));
  const labels = [...new Set(lines)].filter((line) => line && ![REST, MORE, WAKE].some(({ name }) => name === line));
  const { width, height } = $("board").open ? $("board").getBoundingClientRect() : screen;
  return layout(labels, link.state?.calibration_error, width, height);
}

// Rest keeps the last cell, and More the one before it, however few labels a page has.
function fill(container, { columns, rows }, cells, tag) {
  container.style.gridTemplate = `repeat(${rows}, minmax(0, 1fr)) / repeat(${columns}, minmax(0, 1fr))`;
  const made = cells.map((cell) => {
    const node = element(tag, { className: `cell ${cell.role ?? ""}` }, element("span", {}, cell.label));
    node.style.setProperty("--letters", cell.label.length);
    const index = columns * rows - (cell.role ? 1 : 2);
    if (cell.role || cell === MORE) node.style.gridArea = `${Math.floor(index / columns) + 1} / ${(index % columns) + 1}`;
    return node;
  });
  container.replaceChildren(...made);
  return made;
}

function showPreview() {
  const planned = plan();
  const error = link.state?.calibration_error;
  fill($("preview"), planned, planned.pages[0], "div");
  $("preview").style.setProperty("--aspect", screen.width / screen.height);
  const pages = planned.pages.length > 1 ? `, on ${planned.pages.length} pages` : "";
  const size = `${planned.columns} × ${planned.rows} buttons${pages}`;
  const measured = planned.roomy ? `${size}, sized to` : `Even ${size} are too small for`;
  setText(
    $("sizing"),
    error == null ? `${size}. Calibrate first: until then a dwell selects nothing.` : `${measured} the measured error of ${percent(error)}.`,
  );
}

function zoneOf(cell, node) {
  const [box, stage] = [node.getBoundingClientRect(), $("board").getBoundingClientRect()];
  const [x, y] = [box.left / stage.width, box.top / stage.height];
  return { name: cell.name, role: cell.role, x, y, width: box.width / stage.width, height: box.height / stage.height };
}

function showPage() {
  const planned = plan();
  sizedTo = link.state?.calibration_error;
  page %= planned.pages.length;
  const cells = [...planned.pages[page], WAKE];
  const focused = [...buttons.values()].find(({ node }) => node === document.activeElement)?.cell;
  const nodes = fill($("cells"), planned, cells, "button");
  buttons = new Map(cells.map((cell, index) => [cell.name, { cell, node: nodes[index] }]));
  for (const { cell, node } of buttons.values()) node.onclick = reporting(() => press(cell));
  showState();
  buttons.get(focused?.name)?.node.focus();
  const zones = cells.map((cell, index) => zoneOf(cell, nodes[index]));
  revision = null;
  const mine = setting.then(() => borrow(zones)).then(
    (set) => {
      if (setting === mine) revision = set;
      showState();
    },
    (error) => setText($("said"), error.message),
  );
  setting = mine;
}

function press(cell) {
  if (cell.role) return link.request("mode/set", { mode: cell === REST ? "resting" : "active" });
  if (cell !== MORE) return say(cell);
  page++;
  showPage();
}

function say({ name, label }) {
  $("said").replaceChildren(element("span", {}, label));
  buttons.get(name).node.animate({ background: ["#5eead4", "#17212c"] }, 900);
  // Only a voice on this device: others send the words to a server.
  const voices = window.speechSynthesis?.getVoices().filter((voice) => voice.localService) ?? [];
  const voice = voices.find(({ lang }) => lang === navigator.language) ?? voices[0];
  if (voice && $("speak").checked) speechSynthesis.speak(Object.assign(new SpeechSynthesisUtterance(label), { voice }));
}

// With the eyes shut, only a sound can say that opening them now will select.
function beep() {
  if (!$("speak").checked) return;
  audio ??= new AudioContext();
  const tone = new OscillatorNode(audio, { frequency: 660 });
  tone.connect(new GainNode(audio, { gain: 0.15 })).connect(audio.destination);
  tone.start();
  tone.stop(audio.currentTime + 0.08);
}

function showProgress(name, progress) {
  for (const { cell, node } of buttons.values()) node.style.setProperty("--progress", cell.name === name ? progress : 0);
}

function onEvent({ event_type: type, zone, zones_revision: about, progress }) {
  if (type === "switch_armed") beep();
  const cell = about === revision && buttons.get(zone)?.cell;
  if (!cell) return;
  if (type === "dwell_progress") showProgress(zone, progress);
  if (type === "zone_leave" || type === "dwell") showProgress(null);
  // The daemon itself acts on zones with a role.
  if ((type === "dwell" || type === "long_blink") && !cell.role) press(cell);
}

function showGaze(gaze) {
  $("dot").hidden = gaze?.x == null;
  clearTimeout(staleTimer);
  if ($("dot").hidden) return;
  place($("dot"), gaze);
  staleTimer = setTimeout(showGaze, GAZE_STALE_MS);
}

function showState() {
  const { state } = link;
  let shown = status();
  if (shown[0] === "good" && state.calibration === "none") shown = ["warn", "Not calibrated: dwell is off"];
  if (revision !== null && state?.zones_revision > revision) shown = ["bad", "Another app has taken the zones"];
  showStatus($("board-status"), shown);
  $("board").dataset.level = shown[0];
  const resting = state?.mode === "resting";
  for (const { cell, node } of buttons.values()) node.disabled = resting !== (cell === WAKE);
  if (shown[0] !== "good") showProgress(null);
}

const repay = () => giveBack(Math.max(revision, link.state?.zones_revision)).catch(() => {});

async function play(signal) {
  page = 0;
  setText($("said"), "");
  link.on("event", onEvent, signal);
  link.on("gaze", showGaze, signal);
  link.on("state", (state) => (state.calibration_error === sizedTo ? showState() : showPage()), signal);
  link.on("health", showState, signal);
  link.on("lost", () => (sizedTo = undefined), signal); // The next state then sets the zones again.
  window.addEventListener("resize", showPage, { signal });
  signal.addEventListener("abort", () => (revision === null ? setting.then(repay) : repay()));
  showPage();
  await unlessLeft(new Promise(() => {}), signal);
}

$("labels").value = localStorage.getItem(LABELS_KEY) ?? $("labels").value;
$("labels").oninput = () => {
  localStorage.setItem(LABELS_KEY, $("labels").value);
  showPreview();
};
$("open-board").onclick = reporting(() => onStage($("board"), play));
$("recentre").onclick = reporting(() => recentre().then(() => notify("Recentred.")));
link.on("state", showPreview);
link.on("health", () => link.health === "up" && !$("board").open && giveBack(link.state?.zones_revision).catch(() => {}));
window.speechSynthesis?.getVoices(); // The first call only starts loading them.
showPreview();
