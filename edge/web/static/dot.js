// The gaze point, on the board.

import { $ } from "./dom.js";
import { link } from "./link.js";
import { place } from "./screen.js";

const STALE_MS = 500;

let timer;

function show(gaze) {
  $("dot").hidden = !$("board").open || gaze?.x == null || Boolean(link.state?.preferences.scan_ms);
  clearTimeout(timer);
  if ($("dot").hidden) return;
  place($("dot"), gaze);
  timer = setTimeout(show, STALE_MS);
}

link.on("gaze", show);
