// Saves the device's last few minutes as a file that `pupild replay` explains.

import { $, element } from "./dom.js";
import { link } from "./link.js";
import { reporting } from "./notice.js";

async function save() {
  const parts = [];
  let [id, offset, size] = [null, 0, Infinity];
  while (offset < size) {
    const part = await link.request("trace/get", { id, offset });
    parts.push(Uint8Array.from(atob(part.data), (letter) => letter.charCodeAt(0)));
    [id, offset, size] = [part.id, offset + parts.at(-1).length, part.size];
  }
  URL.revokeObjectURL(download.href);
  download.href = URL.createObjectURL(new Blob(parts));
  download.click();
}

const download = element("a", { download: "pupild.trace" });
$("save-trace").onclick = reporting(save);
