// In the demo, the face looks at the calibration's targets and, on the board, at the pointer.

import { $ } from "./dom.js";
import { link } from "./link.js";

export function cue(point) {
  if (!$("demo").hidden) link.send(`look ${JSON.stringify(point ? [point.x, point.y] : null)}`);
}

link.on("demo", () => ($("demo").hidden = false));
$("board").onpointermove = ({ x, y }) => cue({ x: x / innerWidth, y: y / innerHeight });
$("board").onclose = $("targets").onclose = () => cue(null);
