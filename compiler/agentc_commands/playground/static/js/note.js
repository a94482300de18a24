// The line above the editor that says what has just happened.

import { byId, html, say } from "./dom.js";

/** `action` is a button's `label`, and what it does: `run`. No text hides the line. */
export function note(text, action) {
  say(byId("note"), text);
  if (action) byId("note").append(html("button", { onclick: () => (note(null), action.run()) }, action.label));
}
