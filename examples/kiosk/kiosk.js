// A walk-up kiosk over MQTT websockets: it calibrates each visitor, then offers three choices.
// Open index.html#broker=ws://HOST:9001&device=ID&user=tablet&password=PASSWORD

import { Heartbeat } from "./heartbeat.js";

const TARGETS = [[0.5, 0.5], [0.1, 0.1], [0.9, 0.1], [0.9, 0.9], [0.1, 0.9], [0.5, 0.1]];
const given = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
const root = `pupild/${given.device}`;
const [menu, dot, caption] = ["main", "#dot", "p"].map((selector) => document.querySelector(selector));
const choices = [...menu.children];
const sleep = (ms) => new Promise((done) => setTimeout(done, ms));
const heartbeat = new Heartbeat();
const waiting = new Map();
let state, revision, text;

const client = mqtt.connect(given.broker, { username: given.user, password: given.password, keepalive: 5, queueQoSZero: false });
client.subscribe(["state", "event", "response/#"].map((name) => `${root}/${name}`));
client.on("message", (topic, payload) => {
  const body = JSON.parse(payload);
  if (topic === `${root}/state`) state = body;
  else if (topic !== `${root}/event`) waiting.get(body.transaction)?.(body);
  else if (heartbeat.isTimely(body) && revision && body.zones_revision === revision) {
    for (const choice of choices) choice.style.setProperty("--progress", (choice.id === body.zone && body.progress) || 0);
    if (body.event_type === "dwell") text = `You chose ${body.zone}`;
  }
});

async function request(name, body) {
  const transaction = Math.random().toString(36);
  client.publish(`${root}/request/${name}`, JSON.stringify({ ...body, transaction }), () => {});
  const answer = await Promise.race([new Promise((done) => waiting.set(transaction, done)), sleep(15000)]);
  waiting.delete(transaction);
  if (answer?.status !== "ok") throw new Error(answer?.error ?? "No answer");
  return answer.data;
}

// With no profile named, the calibration ends when the visitor leaves.
async function welcome() {
  text = "Look at the dot";
  await request("calibration/start");
  for (const [x, y] of TARGETS) {
    Object.assign(dot.style, { left: `${100 * x}%`, top: `${100 * y}%` });
    dot.hidden = false;
    await sleep(700);
    await request("calibration/collect", { x, y });
  }
  await request("calibration/finish");
  const width = 1 / choices.length;
  const zones = choices.map(({ id }, index) => ({ name: id, x: index * width, y: 0, width, height: 1 }));
  ({ revision } = await request("zones/set", { zones }));
  text = "Hold your gaze on your choice";
}

setInterval(() => (caption.textContent = heartbeat.isAlive() ? text : "Link down"), 200);
for (;;) {
  text = "Step up to begin";
  while (!(heartbeat.isAlive() && state?.present)) await sleep(200);
  try {
    await welcome();
    [dot.hidden, menu.hidden] = [true, false];
    await sleep(1000); // The state may follow the answer.
    while (state.present && state.calibration === "calibrated") await sleep(200);
  } catch (error) {
    text = error.message;
    await Promise.allSettled([request("calibration/cancel"), sleep(2000)]);
  }
  [dot.hidden, menu.hidden, revision] = [true, true, null];
}
