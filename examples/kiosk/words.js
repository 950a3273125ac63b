// All that the kiosk says to a visitor.

const ASK = "Please ask a member of staff.";

export const WORDS = {
  welcome: "Step up to begin",
  ready: "Follow the dot with your eyes",
  dot: "", // Words would draw the eyes away from it.
  again: "Let's try that again. Face the screen, and follow the dot.",
  choose: "Hold your gaze on your choice",
  chosen: (choice) => `You chose ${choice}`,
  thanks: (choice) => `${choice} is on its way. Thank you.`,
  notSetUp: `This kiosk is not set up yet. ${ASK}`,
  loginRefused: `This kiosk cannot sign in: its password is wrong. ${ASK}`,
  noLink: "One moment, the kiosk is connecting…",
  paused: `Eye control is switched off. ${ASK}`,
  noCamera: `The camera is not working. ${ASK}`,
  covered: "Something is covering the camera",
};

// By `state.blocked`, while the choices are shown.
export const HINTS = {
  too_dark: "It is too dark to see you",
  no_face: "Stand in front of the screen",
  stranger: "One at a time, please",
  still_face: "Blink once to begin",
  eyes_hidden: "Your eyes are hidden",
  turned_away: "Please face the screen",
  resting: "Close your eyes for a second, then wait",
  look_away: "To choose this one, look away and back",
  out_of_place: "Please move back to where you were",
};
