// The frame round the views: moving between them, the status, the standing notices and the pause button.

import "./taps.js";
import { askForPicture } from "./aim.js";
import "./ask-select-by.js";
import { setBoardOpen } from "./board.js";
import "./call.js";
import "./check.js";
import { $, offer, setText } from "./dom.js";
import { link } from "./link.js";
import { reporting } from "./notice.js";
import "./profiles.js";
import "./result.js";
import { showStatus } from "./status.js";
import "./trace.js";
import "./try.js";
import { loadWords } from "./words.js";

const tabs = [...document.querySelectorAll("nav a")];
const isPaused = () => link.state?.mode === "paused";

function showView() {
  const onBoard = location.hash === "#board";
  const current = tabs.find(({ hash }) => hash === (onBoard ? "#try" : location.hash)) ?? tabs[0];
  const left = document.activeElement.closest("section");
  for (const tab of tabs) {
    tab.ariaCurrent = tab === current ? "page" : null;
    $(`${tab.hash.slice(1)}-view`).hidden = tab !== current;
  }
  if (left?.hidden) current.focus();
  scrollTo(0, 0);
  document.title = `${onBoard ? "Board" : current.textContent} · pupild`;
  setBoardOpen(onBoard);
  askForPicture();
  link.emit("change");
}

function show() {
  showStatus($("status"));
  setText($("pause"), isPaused() ? "Resume" : "Pause");
  $("pause").classList.toggle("primary", isPaused());
  const { problem, saved, mode } = link.state ?? {};
  $("problem").hidden = !problem && saved !== false;
  setText(
    $("problem-text"),
    saved
      ? "Something stored on the device needs attention."
      : "The last change is in use, but not saved: a restart would lose it. The device's storage may be full.",
  );
  offer($("problem-detail"), problem);
  $("wake").hidden = mode !== "resting";
}

$("pause").onclick = reporting(() => link.request("mode/set", { mode: isPaused() ? "active" : "paused" }));
$("wake").onclick = reporting(() => link.request("mode/set", { mode: "active" }));
history.scrollRestoration = "manual";
window.addEventListener("hashchange", showView);
link.on("change", show);
await loadWords();
showView();
link.start();
