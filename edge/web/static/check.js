// The board starts a check when the device asks for one, and shows any check, however it was started.

import { $, onChange } from "./dom.js";
import { isCovered } from "./layer.js";
import { link } from "./link.js";
import { showRun } from "./run.js";

const startIfDue = onChange((due) => due && link.request("recentre/run").catch(() => {}));
const showCheck = onChange((id) => id && showRun(id));

link.on("change", () => {
  if (!link.state) return;
  const { offer_check: offered, run, preferences } = link.state;
  const inUse = $("board").open && !document.hidden && link.health === "up" && !isCovered();
  startIfDue(inUse && offered && !preferences.scan_ms);
  showCheck(inUse && run?.kind === "recentre" && run.phase !== "pending" && run.id);
});
