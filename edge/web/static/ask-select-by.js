// Someone who had both ways of selecting before there was a choice is asked, once, which they want.

import { $, setText } from "./dom.js";
import { link } from "./link.js";
import { notify, reporting } from "./notice.js";
import { HOW_TO_SELECT } from "./words.js";

link.on("state", ({ ask_select_by: asked, profile }) => {
  $("ask-select-by").hidden = !asked;
  setText(
    $("ask-select-by-text"),
    `How should ${profile ?? "people"} select? A held look and a long blink both do now. ` +
      "A laugh or a yawn can pass for a long blink, so keep it only if they use it.",
  );
});

for (const button of $("ask-select-by").querySelectorAll("button")) {
  button.onclick = reporting(async () => {
    const { profile } = await link.request("profile/set", { profile: link.state.profile, select_by: button.value });
    notify(`${profile ? `Saved for ${profile}. ` : ""}${HOW_TO_SELECT[button.value]}`);
  });
}
