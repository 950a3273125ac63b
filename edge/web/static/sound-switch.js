// The board's "Speech and sounds" switch, and what to say when nothing can be heard.

import { $, offer } from "./dom.js";
import { isMuted, sound, voice } from "./sound.js";

const SILENT_KEY = "pupild.silent";
const NO_VOICE = "This browser has no offline voice in your language, so the buttons only beep.";

export const isSoundWanted = () => $("speak").checked;

function show() {
  offer($("muted"), isMuted() && "Tap once for sound");
  $("silent").hidden = !isMuted();
  offer($("no-voice"), isSoundWanted() && !voice() && NO_VOICE);
}

$("speak").checked = !localStorage.getItem(SILENT_KEY);
$("speak").onchange = () => {
  localStorage.setItem(SILENT_KEY, isSoundWanted() ? "" : "1");
  show();
};
sound.addEventListener("change", show);
show();
