// The dark screen with one moving target: collecting, checking and recentring.

import { cue } from "./demo.js";
import { $ } from "./dom.js";
import { link } from "./link.js";
import { onStage, place, sleep, unlessLeft } from "./stage.js";

const EDGE = 0.08;
const READY_MS = 2000;
const SETTLE_MS = 800; // The target's move, and the eyes' catching up.
const CHECK_MS = 800;
const CHECK_TARGETS = 5;
const CHECK_SAMPLES = 3;
const MISSES_IN_A_ROW = 3;
const MIDDLE = { x: 0.5, y: 0.5 };

// Row by row and back again, so that each move is short.
export function grid(side) {
  const at = (index) => Number((EDGE + ((1 - 2 * EDGE) * index) / (side - 1)).toFixed(3));
  return Array.from({ length: side * side }, (_, index) => {
    const [row, column] = [Math.floor(index / side), index % side];
    return { x: at(row % 2 ? side - 1 - column : column), y: at(row) };
  });
}

// A ring that turns each round, so that a check never meets a target that was calibrated on.
function freshTargets(round) {
  return Array.from({ length: CHECK_TARGETS }, (_, index) => {
    const angle = 2 * Math.PI * (index / CHECK_TARGETS + 0.076 * round + 0.025);
    const at = (wave) => Number((0.5 + 0.31 * wave).toFixed(3));
    return { x: at(Math.cos(angle)), y: at(Math.sin(angle)) };
  });
}

export function median(values) {
  const sorted = [...values].sort((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

async function announce(text, signal) {
  $("prompt").textContent = text;
  await visit(MIDDLE, signal, () => sleep(READY_MS - SETTLE_MS, signal));
  $("prompt").textContent = "";
}

async function visit(target, signal, measure) {
  $("target").classList.remove("measuring");
  place($("target"), target);
  cue(target);
  await sleep(SETTLE_MS, signal);
  $("target").classList.add("measuring");
  return measure();
}

// Returns the targets that gave no steady look. Each gets a second chance at the end.
async function collect(targets, signal) {
  const queue = [...targets];
  const missed = [];
  let inARow = 0;
  for (const [index, target] of queue.entries()) {
    try {
      await visit(target, signal, () => unlessLeft(link.request("calibration/collect", target), signal));
      inARow = 0;
    } catch (error) {
      if (signal.aborted || !link.state || ++inARow === MISSES_IN_A_ROW) throw error;
      (index < targets.length ? queue : missed).push(target);
    }
  }
  return missed;
}

async function check(target, signal) {
  const points = [];
  const listening = new AbortController();
  link.on("gaze", (gaze) => gaze.calibrated && gaze.x !== null && points.push(gaze), listening.signal);
  await sleep(CHECK_MS, signal).finally(() => listening.abort());
  if (points.length < CHECK_SAMPLES) return { ...target, point: null, error: null };
  const point = [median(points.map(({ x }) => x)), median(points.map(({ y }) => y))];
  return { ...target, point, error: Math.hypot(point[0] - target.x, point[1] - target.y) };
}

// Nothing selects during a calibration, so one that is left open must be cancelled, even after an outage.
let abandoned = false;

function cancel() {
  abandoned = !link.send("request/calibration/cancel {}");
}

link.on("open", () => abandoned && cancel());

// With `keep`, the targets replace or join those of the calibration in use.
export function calibrate(targets, { keep, round }) {
  return onStage($("targets"), async (signal) => {
    await link.request("calibration/start", { keep });
    signal.addEventListener("abort", cancel);
    if (signal.aborted) cancel();
    await announce("Follow the dot with your eyes", signal);
    const missed = await collect(targets, signal);
    const fit = await link.request("calibration/finish");
    // The check runs inside a new calibration, or its long looks would select an app's zones.
    await link.request("calibration/start", { keep: true });
    await announce("Now a short check", signal);
    const checks = [];
    for (const target of freshTargets(round)) checks.push(await visit(target, signal, () => check(target, signal)));
    return { fit, missed, checks };
  });
}

export function recentre() {
  return onStage($("targets"), async (signal) => {
    $("prompt").textContent = "Look at the dot";
    await visit(MIDDLE, signal, () => unlessLeft(link.request("recentre", MIDDLE), signal));
  });
}
