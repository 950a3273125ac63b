// The frame round the views: moving between them, the status and the pause button.

import { askForPicture } from "./aim.js";
import "./board.js";
import "./calibrate.js";
import { $, notify, reporting, setText } from "./dom.js";
import { link } from "./link.js";
import "./profiles.js";
import { showStatus } from "./status.js";

const tabs = [...document.querySelectorAll("nav a")];
const isPaused = () => link.state?.mode === "paused";

function showView() {
  const current = tabs.find(({ hash }) => hash === location.hash) ?? tabs[0];
  const left = document.activeElement.closest("section");
  for (const tab of tabs) {
    tab.ariaCurrent = tab === current ? "page" : null;
    $(`${tab.hash.slice(1)}-view`).hidden = tab !== current;
  }
  if (left?.hidden) current.focus();
  document.title = `${current.textContent} · pupild`;
  notify("");
  askForPicture();
}

function showState() {
  showStatus($("status"));
  setText($("pause"), isPaused() ? "Resume" : "Pause");
  $("pause").classList.toggle("primary", isPaused());
  setText($("problem"), link.state?.problem ?? "");
}

$("pause").onclick = reporting(() => link.request("mode/set", { mode: isPaused() ? "active" : "paused" }));
window.addEventListener("hashchange", showView);
link.on("state", showState);
link.on("health", showState);
showView();
link.start();
