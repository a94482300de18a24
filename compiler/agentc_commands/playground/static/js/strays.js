// Runs and evals that go on although their agent has left the disk, and with it the list of files.

import { byId, html } from "./dom.js";

let shown;

/** A stray is an agent's `path`, and the `tab` in which it is busy. */
export function showStrays(strays, look) {
  if (shown === (shown = JSON.stringify(strays))) return;
  const notice = (stray) =>
    html("p", { class: "notice" },
      `${stray.path} was removed or renamed, but its ${stray.tab === "evals" ? "eval" : "run"} has not ended.`,
      html("button", { onclick: () => look(stray) }, "Show it"));
  byId("strays").replaceChildren(...strays.map(notice));
}
