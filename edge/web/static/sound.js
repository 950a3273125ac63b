// Tones and speech. Browsers allow neither until both have been started from a tap or a key.

const audio = new AudioContext();
const speech = window.speechSynthesis;

export const sound = new EventTarget(); // Says "change" when what can be heard does.
export const isMuted = () => audio.state !== "running";

// Only a voice on this device, as others send the words to a server, and only in the reader's language.
export function voice() {
  const tag = (name) => name.toLowerCase().replace("_", "-");
  const voices = speech?.getVoices().filter(({ localService }) => localService) ?? [];
  for (const wanted of navigator.languages.map(tag)) {
    const found =
      voices.find(({ lang }) => tag(lang) === wanted) ??
      voices.find(({ lang }) => tag(lang).split("-")[0] === wanted.split("-")[0]);
    if (found) return found;
  }
}

// Plays each pitch in turn.
export function beep(pitchesHz, { eachS = 0.08, gain = 0.15 } = {}) {
  if (isMuted()) return; // Or it would sound later, when it means nothing.
  pitchesHz.forEach((frequency, index) => {
    const tone = new OscillatorNode(audio, { frequency });
    tone.connect(new GainNode(audio, { gain })).connect(audio.destination);
    tone.start(audio.currentTime + index * eachS);
    tone.stop(audio.currentTime + (index + 1) * eachS);
  });
}

export function speak(text) {
  const chosen = voice();
  if (!chosen) return beep([523, 784]);
  speech.cancel();
  speech.speak(Object.assign(new SpeechSynthesisUtterance(text), { voice: chosen, lang: chosen.lang }));
}

let spoken = false;

function unlock() {
  audio.resume();
  if (!spoken) speech?.speak(new SpeechSynthesisUtterance(""));
  spoken = true;
}

const changed = () => sound.dispatchEvent(new Event("change"));
audio.onstatechange = changed;
speech?.addEventListener?.("voiceschanged", changed);
for (const gesture of ["click", "keyup"]) window.addEventListener(gesture, unlock, { capture: true });
