// The settings of the profile in use.

import { $, setText } from "./dom.js";
import { following } from "./fields.js";
import { link } from "./link.js";
import { notify, reporting } from "./notice.js";

export const settings = following($("settings"), (state) => state.preferences);

async function save() {
  const { profile, preferences } = await settings.save();
  const holds = ({ state }) =>
    state.profile === profile && JSON.stringify(state.preferences) === JSON.stringify(preferences);
  const text = profile
    ? `Settings saved for ${profile}.`
    : "Settings applied. Only a profile keeps them through a restart.";
  notify(text, () => holds(link) && link.state.saved);
}

$("settings").onsubmit = reporting(save);
link.on("state", ({ profile }) => {
  setText($("settings-title"), profile === null ? "Settings, until a profile is chosen" : `Settings for ${profile}`);
});
