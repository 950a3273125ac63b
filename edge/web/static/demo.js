// In the demo, the face looks at the calibration's targets and, on the board, at the pointer.

import { $ } from "./dom.js";
import { link } from "./link.js";
import { toScreen } from "./screen.js";

export function cue(point) {
  if (!$("demo").hidden) link.send(`look ${JSON.stringify(point ? [point.x, point.y] : null)}`);
}

link.on("demo", () => ($("demo").hidden = false));
$("board").onpointermove = ({ x, y }) => cue(toScreen(x, y));
$("board").onclose = () => cue(null);
