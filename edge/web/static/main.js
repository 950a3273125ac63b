// The frame round the views: moving between them, the status, the standing notices and the pause button.

import "./taps.js";
import { askForPicture } from "./aim.js";
import { setBoardOpen } from "./board.js";
import "./call.js";
import { $, offer, setText } from "./dom.js";
import { link } from "./link.js";
import { reporting } from "./notice.js";
import "./profiles.js";
import "./result.js";
import { showStatus } from "./status.js";
import "./trace.js";
import { loadWords, sentence } from "./words.js";

const NOTICE_LEVELS = { recentred: "good", failed: "bad", not_recentred: "bad" };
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
  document.title = `${onBoard ? "Board" : current.textContent} · pupild`;
  setBoardOpen(onBoard);
  askForPicture();
  link.emit("change");
}

function show() {
  showStatus($("status"));
  setText($("pause"), isPaused() ? "Resume" : "Pause");
  $("pause").classList.toggle("primary", isPaused());
  const { problem, saved, notice } = link.state ?? {};
  $("problem").hidden = !problem && saved !== false;
  setText(
    $("problem-text"),
    saved
      ? "Something stored on the device needs attention."
      : "The last change is in use, but not saved: a restart would lose it. The device's storage may be full.",
  );
  offer($("problem-detail"), problem);
  const aboutRecentre = notice?.code.endsWith("recentred");
  for (const [node, shown] of [
    [$("run-notice"), !aboutRecentre],
    [$("recentre-notice"), aboutRecentre],
  ]) {
    setText(node, notice && shown ? sentence(notice.text) : "");
    node.dataset.level = NOTICE_LEVELS[notice?.code] ?? "warn";
  }
}

$("pause").onclick = reporting(() => link.request("mode/set", { mode: isPaused() ? "active" : "paused" }));
window.addEventListener("hashchange", showView);
link.on("change", show);
showView();
loadWords().then(() => link.start());
