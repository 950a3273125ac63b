// The board's zones, as a leased layer over an app's. If the page goes, the lease runs out and they are back.

import { link } from "./link.js";

const PREFIX = "board-";
const LEASE_S = 6;
const RENEW_MS = 1500;

const name = PREFIX + Math.random().toString(36).slice(2, 10);

let wanted = { zones: [], select_by: null };
let revision = null; // Of those zones; null until the device has them.
const beneath = new Set(); // The apps' layers that the board was opened over.

const send = (some) => link.request("zones/set", { layer: name, lease_s: LEASE_S, ...some });
const giveUp = () => send({ zones: [] });

async function renew() {
  const sent = wanted;
  const answer = await send(sent).catch(() => null);
  if (answer && sent === wanted) revision = answer.revision;
}

export const isCovered = () => ![null, name].includes(link.state.layer) && revision !== null;
export const isAboutOurZones = (event) => event.layer === name && event.zones_revision === revision;

// No zones gives the layer up. `selectBy` adds a way of selecting to the person's own.
export function lay(zones, selectBy = null) {
  const layer = { zones, select_by: selectBy };
  const below = link.state?.layer;
  if (revision === null && below && !below.startsWith(PREFIX)) beneath.add(below);
  if (JSON.stringify(layer) === JSON.stringify(wanted)) return;
  [wanted, revision] = [layer, null];
  renew();
}

export function comeToFront() {
  revision = null;
  giveUp().then(renew, () => {});
}

// A board that nobody can see lets its lease go. After an outage an app may lay its layer again, over ours.
setInterval(() => {
  if (!wanted.zones.length || document.hidden) return;
  if (isCovered() && beneath.has(link.state.layer)) comeToFront();
  else renew();
}, RENEW_MS);
link.on("lost", () => (revision = null));
window.addEventListener("pagehide", () => wanted.zones.length && giveUp().catch(() => {}));
