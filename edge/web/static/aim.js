// The live picture with the pupils drawn on it, the close-ups, and the advice.

import { $, element, offer, setText } from "./dom.js";
import { link } from "./link.js";
import { status } from "./status.js";
import { ADVICE } from "./words.js";

const OPEN = "#5eead4";
const CLOSED = "#fbbf24";
const ADVICE_HOLD_MS = 700;
const STALE_MS = 2000;

let proposed = { text: null, since: 0 };
let advised = null;
let staleTimer;

export function askForPicture() {
  if (!$("aim-view").hidden && !document.hidden) link.send("picture");
}

async function decode(jpeg) {
  const image = new Image();
  image.src = `data:image/jpeg;base64,${jpeg}`;
  await image.decode();
  return image;
}

// Draws the image, and returns a way to stroke shapes whose points are shares of it.
function paint(canvas, image, zoom) {
  const [width, height] = [image.width * zoom, image.height * zoom];
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const pen = canvas.getContext("2d");
  pen.drawImage(image, 0, 0, width, height);
  Object.assign(pen, {
    lineWidth: Math.max(3, (1.5 * width) / (canvas.clientWidth || width)),
    lineCap: "round",
    lineJoin: "round",
  });
  return (colour, points, path) => {
    pen.strokeStyle = colour;
    pen.stroke(new Path2D(path(...points.map(([x, y]) => [x * width, y * height]))));
  };
}

const ring =
  (radius) =>
  ([x, y]) =>
    `M${x - radius} ${y}a${radius} ${radius} 0 1 0 0 -0.01z`;
const cross =
  (arm) =>
  ([x, y]) =>
    `M${x - arm} ${y}h${2 * arm}M${x} ${y - arm}v${2 * arm}`;
const corners = ([left, top], [right, bottom]) =>
  `M${left} ${top + 36}v-36h36M${right - 36} ${top}h36v36M${right} ${bottom - 36}v36h-36M${left + 36} ${bottom}h-36v-36`;

function lids(outer, upper, inner, lower) {
  const through = (middle) => middle.map((value, axis) => 2 * value - (outer[axis] + inner[axis]) / 2);
  return `M${outer}Q${through(upper)} ${inner}Q${through(lower)} ${outer}`;
}

function showEye(side, eye, image, strokeOnPicture) {
  const canvas = $(`${side}-eye`);
  const openness = eye?.openness?.toFixed(2);
  setText($(`${side}-state`), eye ? [eye.state ?? "seen", openness].filter(Boolean).join(" · ") : "not seen");
  if (!eye) return canvas.getContext("2d").clearRect(0, 0, canvas.width, canvas.height);
  const colour = eye.state === "closed" ? CLOSED : OPEN;
  const stroke = paint(canvas, image, 3);
  if (eye.outline.length) stroke("#ffffff70", eye.outline, lids);
  stroke(colour, [eye.pupil], cross(16));
  strokeOnPicture(colour, [eye.place], ring(13));
  strokeOnPicture(colour, [eye.place], ring(1));
}

// Advice must hold for a moment before it shows, or it would flicker and flood a screen reader.
function showAdvice(words, fewPixels) {
  const unused = { left: "right_unseen", right: "left_unseen" }[link.state?.preferences.eye];
  const advice = words.filter((word) => word !== unused).map((word) => ADVICE[word]);
  const text = [...advice, fewPixels].join();
  if (text !== proposed.text) proposed = { text, since: performance.now() };
  if (text === advised || (advised !== null && performance.now() - proposed.since < ADVICE_HOLD_MS)) return;
  advised = text;
  const lines = advice.map((line) => element("li", { className: "warn" }, line));
  if (!lines.length) lines.push(element("li", { className: "good" }, "Well aimed."));
  $("advice").replaceChildren(...lines);
  offer($("closer"), fewPixels && "With the camera closer, they could use smaller buttons.");
}

// An old picture would pass for a live one.
function showNoPicture() {
  const [level, text] = status();
  setText($("no-picture"), level !== "bad" && link.state?.mode !== "paused" ? "Waiting for the camera" : text);
  $("no-picture").hidden = false;
  $("advice").replaceChildren();
  $("closer").hidden = true;
  advised = null;
  showEye("left", null);
  showEye("right", null);
}

async function showPicture({ jpeg, left, right, advice, few_pixels, margin }) {
  const [image, ...closeUps] = await Promise.all([
    decode(jpeg),
    left && decode(left.jpeg),
    right && decode(right.jpeg),
  ]);
  const stroke = paint($("picture"), image, 2);
  stroke(
    "#ffffffa0",
    [
      [margin, margin],
      [1 - margin, 1 - margin],
    ],
    corners,
  );
  showEye("left", left, closeUps[0], stroke);
  showEye("right", right, closeUps[1], stroke);
  showAdvice(advice, few_pixels);
  $("no-picture").hidden = true;
  clearTimeout(staleTimer);
  staleTimer = setTimeout(showNoPicture, STALE_MS);
}

function showStats(stats) {
  setText($("fps"), stats?.fps.toFixed(0) ?? "–");
  setText($("latency"), stats?.latency_ms ? `${stats.latency_ms.p50.toFixed(0)} ms` : "–");
}

link.on("picture", (picture) => showPicture(picture).finally(askForPicture));
link.on("open", askForPicture);
link.on("stats", showStats);
link.on("lost", showStats);
link.on("change", () => ($("no-picture").hidden && link.state?.mode !== "paused") || showNoPicture());
document.addEventListener("visibilitychange", askForPicture);
