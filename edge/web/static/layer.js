// The board's zones, as a leased layer over an app's. If the page goes, the lease runs out and they are back.

import { link } from "./link.js";

const PREFIX = "board-";
const NAME_KEY = "pupild.layer";
const LEASE_S = 6;
const RENEW_MS = 1500;

// Kept through a reload, so that the layer carries on, and a rest with it.
const name = sessionStorage.getItem(NAME_KEY) ?? PREFIX + Math.random().toString(36).slice(2, 10);
sessionStorage.setItem(NAME_KEY, name);

let zones = [];
let revision = null; // Of those zones; null until the device has them.
const beneath = new Set(); // The apps' layers that the board was opened over.

const send = (some) => link.request("zones/set", { layer: name, lease_s: LEASE_S, zones: some });

async function renew() {
  const sent = zones;
  const answer = await send(sent).catch(() => null);
  if (answer && sent === zones) revision = answer.revision;
}

export const isCovered = () => ![null, name].includes(link.state.layer) && revision !== null;
export const isAboutOurZones = (event) => event.layer === name && event.zones_revision === revision;

// No zones gives the layer up.
export function lay(wanted) {
  const below = link.state?.layer;
  if (revision === null && below && !below.startsWith(PREFIX)) beneath.add(below);
  if (JSON.stringify(wanted) === JSON.stringify(zones)) return;
  [zones, revision] = [wanted, null];
  renew();
}

export function comeToFront() {
  revision = null;
  send([]).then(renew, () => {});
}

// A board that nobody can see lets its lease go. After an outage an app may lay its layer again, over ours.
setInterval(() => {
  if (!zones.length || document.hidden) return;
  if (isCovered() && beneath.has(link.state.layer)) comeToFront();
  else renew();
}, RENEW_MS);
link.on("lost", () => (revision = null));

// A rest ends with its layer. When ours lapses in an outage and is laid again, the person is still resting.
let restedIn = null; // The revision; or LAPSED.
const LAPSED = -1;
link.on("state", () => {
  const { layer, mode, zones_revision: now } = link.state ?? {};
  if (!zones.length || mode === "paused") restedIn = null;
  else if (layer !== name) restedIn &&= LAPSED;
  else if (mode === "resting") restedIn = now;
  else {
    if (restedIn && restedIn !== now) link.request("mode/set", { mode: "resting" }).catch(() => {});
    restedIn = null;
  }
});
