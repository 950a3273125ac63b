// The device's words, as a carer would say them.

export const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1) + (/[.!?]$/.test(text) ? "" : ".");
export const percent = (share) => `${(100 * share).toFixed(1)}%`;
export const count = (number, thing) => `${number} ${thing}${number === 1 ? "" : "s"}`;

export const CAMERA = {
  starting: "The camera is starting",
  missing: "No camera: check its cable",
  busy: "Another program has the camera",
  hung: "The camera has stopped",
  frozen: "The picture has frozen",
  covered: "The lens is covered",
};

// By `state.blocked`. The desktop's overlay reads the same file.
export const BLOCKED = {};

export async function loadWords() {
  Object.assign(BLOCKED, await (await fetch(new URL("blocked.json", import.meta.url))).json());
}

export const WAITING = {
  no_frames: "Waiting for the camera",
  no_face: "Waiting for the face to come back",
  too_dark: "Waiting for more light",
  too_far: "Waiting for the face to come closer",
  stranger: "Waiting: someone else is in view",
  eyes_hidden: "Waiting to see the eyes",
  moving: "Hold the look on the dot",
};

export const CALL = {
  zone: "Call for help",
  request: "Call for help",
  closures: "Call for help, by blinks",
  user_gone: "Call: the person has not been seen for a while",
  camera_lost: "Call: the camera has been lost",
};

const unseen = (side) =>
  `The ${side} eye is shut or hidden. Clear hair and glare, or follow the other eye, in Profiles.`;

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
