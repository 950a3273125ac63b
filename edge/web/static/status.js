// One phrase for how things stand, with the gravest fault first.

import { setText } from "./dom.js";
import { link } from "./link.js";
import { BLOCKED, CAMERA, LINK } from "./words.js";

const GRAVE = ["no_frames", "frozen", "slow_camera", "too_dark", "no_face"];
const ABOUT_A_BUTTON = ["look_away", "unsure"];

// `hasButtons` says that the person is choosing by gaze on this screen.
export function status(hasButtons = false) {
  const { health, state } = link;
  if (health === "down") return ["bad", LINK.down];
  if (!state) return ["warn", LINK.connecting];
  if (state.mode === "paused") return ["warn", BLOCKED.paused];
  if (state.camera !== "ok") return ["bad", CAMERA[state.camera]];
  if (health === "connecting") return ["warn", LINK.connecting];
  if (state.blocked && (hasButtons || !ABOUT_A_BUTTON.includes(state.blocked)))
    return [GRAVE.includes(state.blocked) ? "bad" : "warn", BLOCKED[state.blocked]];
  if (state.preferences.pointer !== "head" && !state.preferences.scan_ms) {
    if (state.calibration === "other_camera") return ["warn", "Camera changed: calibrate again"];
    if (state.calibration === "none") return ["warn", BLOCKED.uncalibrated];
    if (state.in_place === false) return ["warn", BLOCKED.out_of_place];
  }
  return ["good", state.profile ? `Tracking ${state.profile}` : "Tracking, with no profile"];
}

export function showStatus(node, [level, text] = status()) {
  node.dataset.level = level;
  setText(node, text);
}
