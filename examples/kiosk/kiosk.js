// A walk-up kiosk: each visitor looks at one dot, or at none if the device has `column_dwell`, and chooses.
// Open index.html#broker=ws://HOST:9001&device=ID&user=tablet&password=PASSWORD

import { Device, sleep } from "./device.js";
import { HINTS, WORDS } from "./words.js";

const READ_MS = 1500; // Reading the words is a look too, so they come before the zones.
const FIND_DOT_MS = 600;
const CHOICE_STAYS_MS = 10000;
const LAYER = { layer: "kiosk", lease_s: 6 };
const RENEW_MS = 2000;

const given = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
const [menu, dot, caption] = ["main", "#dot", "p"].map((selector) => document.querySelector(selector));
const choices = [...menu.children];
const width = 1 / choices.length;
const zones = choices.map(({ id }, index) => ({ name: id, x: index * width, y: 0, width, height: 1 }));

let screen = "welcome";
let departures = 0;
let revision = null;
let choice = null;

const device = given.broker && given.device ? new Device(given, onEvent) : null;

function onEvent({ event_type: type, zones_revision, zone, progress }, timely) {
  if (type === "departed") departures++;
  if (!timely || zones_revision !== revision || choice) return;
  for (const button of choices) button.style.setProperty("--progress", (button.id === zone && progress) || 0);
  if (type === "dwell") choice = zone;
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

function draw() {
  const why = trouble();
  const hint = screen === "choose" && revision !== null && HINTS[device.state?.blocked];
  const text = why || hint || (screen === "chosen" ? WORDS.chosen(choice) : WORDS[screen]);
  if (caption.textContent !== text) caption.textContent = text;
  menu.hidden = Boolean(why) || screen !== "choose" || revision === null;
  dot.hidden = Boolean(why) || screen !== "dot";
}

async function waitWhile(condition, ms = Infinity) {
  const end = performance.now() + ms;
  while (condition() && performance.now() < end) await sleep(50);
}

// With no profile named, the calibration ends when the visitor leaves.
async function calibrate() {
  screen = "dot";
  const done =
    (await device.request("calibration/start")) &&
    (await sleep(FIND_DOT_MS).then(() => device.request("calibration/collect", { x: 0.5, y: 0.5 }))) &&
    (await device.request("calibration/finish"));
  if (!done) device.request("calibration/cancel");
  return done;
}

// The zones lie in a layer, so that they end with the page and leave other apps' zones alone.
async function offer(isHere) {
  screen = "choose";
  await waitWhile(isHere, READ_MS);
  for (const button of choices) button.style.removeProperty("--progress");
  while (isHere() && !choice) {
    device.request("zones/set", { zones, ...LAYER }).then((answer) => {
      if (answer && screen === "choose") ({ revision } = answer);
    });
    await waitWhile(() => isHere() && !choice, RENEW_MS);
  }
  revision = null;
  device.request("zones/set", { zones: [], ...LAYER });
}

async function serve() {
  const visitor = departures;
  const isHere = () => !trouble() && device.state.present && departures === visitor;
  while (isHere() && !device.state.preferences.column_dwell && !(await calibrate())) {
    screen = "again";
    await waitWhile(isHere, READ_MS);
  }
  while (isHere()) {
    await offer(isHere);
    if (!choice) return;
    screen = "chosen"; // An app acts on `choice` here.
    await sleep(READ_MS);
    await waitWhile(isHere, CHOICE_STAYS_MS);
    [screen, choice] = ["welcome", null];
  }
}

setInterval(draw, 50);
for (;;) {
  screen = "welcome";
  await waitWhile(() => trouble() || !device.state.present);
  await serve();
  await sleep(50);
}
