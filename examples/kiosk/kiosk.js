// A walk-up kiosk: each visitor follows a dot to three places, or none if the device has `column_dwell`, and chooses.
// Open index.html#broker=ws://HOST:9001&device=ID&user=tablet&password=PASSWORD

import { Device } from "./device.js";
import { HINTS, WORDS } from "./words.js";

const READ_MS = 1500; // Reading the words is a look too, so they come before the dot or the zones.
const CANCEL_MS = 8000;
const THANKS_MS = 5000;
const RENEW_MS = 300; // Each answer also shows that the link is quick.
const LAYER = { layer: "kiosk", lease_s: 6 };

const given = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
const [menu, cancel, dot, caption] = ["main", "#Cancel", "#dot", "p"].map((name) => document.querySelector(name));
const choices = [...menu.children].filter((button) => button !== cancel);

let screen = "welcome";
let shownAt = 0;
let choice = null;
let ordered = false;
let revision = null; // Of the zones on the screen; null while there are none.
let checkAsked = false;
let step = null;

const device = given.broker && given.device ? new Device(given, onEvent) : null;
const hasShownFor = (ms) => performance.now() - shownAt > ms;

function order() {
  if (choice && !ordered) console.info("ordered", choice); // An app acts on `choice` here.
  ordered = true;
}

function endTurn() {
  order();
  [choice, ordered] = [null, false];
}

function onEvent({ event_type: type, zones_revision: zonesRevision, zone, progress }, timely) {
  if (type === "departed") endTurn();
  if (!timely || zonesRevision !== revision) return;
  for (const button of menu.children) button.style.setProperty("--progress", (button.id === zone && progress) || 0);
  if (type === "dwell") [choice, revision] = [zone === cancel.id ? null : zone, null];
}

// Why nobody can use the kiosk, if that is so.
function trouble() {
  if (!device) return WORDS.notSetUp;
  if (!device.linked) return device.loginRefused ? WORDS.loginRefused : WORDS.noLink;
  const { mode, camera } = device.state;
  if (mode === "paused") return WORDS.paused;
  if (camera === "ok") return null;
  return { starting: WORDS.noLink, covered: WORDS.covered }[camera] ?? WORDS.noCamera;
}

// The device knows whether this visitor has done the check, so a break in the link costs them nothing.
function screenNow() {
  if (trouble()) return "trouble";
  const { present, run, calibration, offer_check: offered, preferences } = device.state;
  if (!present) return "welcome";
  if (run?.kind === "recentre" && run.phase !== "pending") return "dot";
  if (choice) return ordered ? "thanks" : "chosen";
  const canPoint = calibration === "calibrated" || preferences.column_dwell || preferences.pointer === "head";
  if (canPoint && !offered) return "choose";
  return screen === "dot" || screen === "again" ? "again" : "ready";
}

function zoneOf(button) {
  const { x, width } = button.getBoundingClientRect();
  const zone = { name: button.id, x: x / innerWidth, y: 0, width: width / innerWidth, height: 1 };
  return button === cancel ? { ...zone, dwell_ms: 2000 } : zone;
}

// The zones lie in a layer, so that they end with the page and leave other apps' zones alone.
async function renewZones() {
  if (menu.hidden) return;
  const since = shownAt;
  const zones = [...menu.children].filter(({ hidden }) => !hidden).map(zoneOf);
  const answer = await device.request("zones/set", { zones, ...LAYER });
  if (answer && since === shownAt) ({ revision } = answer);
}

function enter(next) {
  if (!menu.hidden) device.request("zones/set", { zones: [], ...LAYER });
  [screen, shownAt, revision, checkAsked, step] = [next, performance.now(), null, false, null];
  for (const button of menu.children) {
    button.hidden = (button === cancel) !== (screen === "chosen");
    button.style.removeProperty("--progress");
  }
  cancel.classList.toggle("right", choice !== choices.at(-1).id); // Away from where the eyes are.
}

function showDot(run) {
  if (step === run.step) return;
  ({ step } = run);
  Object.assign(dot.style, { left: `${100 * run.x}%`, top: `${100 * run.y}%` });
  device.request("calibration/shown", { step });
}

async function askForCheck() {
  checkAsked = true;
  if (!(await device.request("recentre/run"))) enter(screen);
}

function update() {
  const next = screenNow();
  if (next !== screen) enter(next);
  if (screen === "dot") showDot(device.state.run);
  if (["ready", "again"].includes(screen) && hasShownFor(READ_MS) && !checkAsked) askForCheck();
  if (screen === "chosen" && hasShownFor(CANCEL_MS)) order();
  else if (screen === "welcome" || (screen === "thanks" && hasShownFor(THANKS_MS))) endTurn();

  menu.hidden = !(["choose", "chosen"].includes(screen) && hasShownFor(READ_MS));
  dot.hidden = screen !== "dot";
  const hint = screen === "choose" && !menu.hidden && HINTS[device.state.blocked];
  const words = trouble() || hint || WORDS[screen];
  const text = words instanceof Function ? words(choice) : words;
  if (caption.textContent !== text) caption.textContent = text;
}

setInterval(update, 50);
setInterval(renewZones, RENEW_MS);
