// The device's words, as a carer would say them.

export const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1) + (/[.!?]$/.test(text) ? "" : ".");
export const percent = (share) => `${(100 * share).toFixed(1)}%`;
export const count = (number, thing) => `${number} ${thing}${number === 1 ? "" : "s"}`;

// From words.json, which the desktop's overlay reads too.
export const [BLOCKED, CALL, CAMERA, WAITING, LINK] = [{}, {}, {}, {}, {}];

export async function loadWords() {
  const words = await (await fetch(new URL("words.json", import.meta.url))).json();
  const tables = { blocked: BLOCKED, call: CALL, camera: CAMERA, waiting: WAITING, link: LINK };
  for (const [name, table] of Object.entries(tables)) Object.assign(table, words[name]);
}

export const HOW_TO_SELECT = {
  dwell: "To select a button, they hold their gaze on it.",
  blink: "To select a button, they look at it and close their eyes for about a second.",
  both: "To select a button, they hold their gaze on it, or close their eyes for about a second.",
  scan: "The buttons light up in turn. To take the lit one, they close their eyes for about a second.",
};

export const callByBlinks = (times) => `Close your eyes ${times} times in a row, for about a second each`;
// A hold must outlast this person's longest blink.
export const callByHolds = (longestMs) =>
  `Close your eyes 3 times in a row, for a slow count of ${Math.max(4, Math.round(longestMs / 1000 + 1.5))} each`;

const unseen = (side) =>
  `The ${side} eye is shut or hidden. Clear hair and glare, or follow the other eye: see More, in Profile.`;

export const ADVICE = {
  no_face: "No face found. Point the camera at the eyes, from about an arm's length.",
  cut_off: "Part of the face is out of the picture.",
  too_dark: "Too dark. Put more light on the face, and less behind it.",
  too_bright: "Too bright. Move the lamp away from the face.",
  too_far: "Too far. Bring the camera closer.",
  too_close: "Too close. Move the camera back, to leave room for the head to move.",
  upside_down: "The picture is upside down. Turn the camera over.",
  on_its_side: "The face is on its side. Turn the camera and screen to match it.",
  left_unseen: unseen("left"),
  right_unseen: unseen("right"),
  eyes_unseen: "The eyes cannot be made out. Take off dark glasses, and move any lamp that glares.",
  eyes_shut: "Both eyes are shut. If they only look shut, mount the camera lower.",
  turned_away: "The face is turned away. Put the camera straight in front of it.",
  aim_up: "Off centre. Tilt the camera up.",
  aim_down: "Off centre. Tilt the camera down.",
  aim_left: "Off centre. Turn the camera toward the person's left.",
  aim_right: "Off centre. Turn the camera toward the person's right.",
};
