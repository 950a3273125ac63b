// One phrase for how things stand, with the gravest fault first.

import { setText } from "./dom.js";
import { link } from "./link.js";

export function status() {
  const { health, state } = link;
  if (health === "revoked") return ["bad", "This link was revoked"];
  if (health === "down") return ["bad", "Link down: reconnecting"];
  if (!state) return ["warn", "Connecting"];
  if (state.camera !== "ok") return ["bad", `Camera ${state.camera}`];
  if (state.mode === "paused") return ["warn", "Paused"];
  if (health === "connecting") return ["warn", "Connecting"];
  if (!state.present) return ["bad", "No face in view"];
  if (state.mode === "resting") return ["warn", "Resting"];
  if (state.calibration === "calibrating") return ["warn", "Calibrating"];
  if (state.calibration === "other_camera") return ["warn", "Camera changed: calibrate again"];
  if (state.calibration === "none") return ["good", "Not calibrated yet"];
  if (state.in_place === false) return ["warn", "Too far from the calibrated place"];
  return ["good", state.profile ? `Tracking ${state.profile}` : "Tracking, not saved"];
}

export function showStatus(node, [level, text] = status()) {
  node.dataset.level = level;
  setText(node, text);
}
