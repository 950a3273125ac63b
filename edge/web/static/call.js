// The call for help: a banner on the page and on each stage, and an alarm until someone clears it.

import { setText } from "./dom.js";
import { link } from "./link.js";
import { reporting } from "./notice.js";
import { beep } from "./sound.js";
import { CALL } from "./words.js";

const ALARM_EVERY_MS = 2000;
const banners = document.querySelectorAll(".call");

let call = { active: false };
let alarm = null;

const ring = () => beep([880, 660, 880, 660], { eachS: 0.2, gain: 0.5 });

function show() {
  for (const banner of banners) {
    banner.hidden = !call.active;
    if (call.active) setText(banner.querySelector("p"), CALL[call.reason]);
  }
  if (call.active === (alarm !== null)) return;
  clearInterval(alarm);
  alarm = call.active ? setInterval(ring, ALARM_EVERY_MS) : null;
  if (call.active) ring();
}

for (const banner of banners) {
  banner.querySelector("button").onclick = reporting(() => link.request("call/clear", { id: call.id }));
}
link.on("call", (latest) => {
  call = latest;
  show();
});
