// What the compiler adds to the editor of a spec or a template: suggestions, and a description of what is under the pointer.

import * as cm from "../vendor/codemirror.js";
import { call } from "./api.js";
import { completion } from "./completion.js";
import { html } from "./dom.js";

/** `drafts` gives the unsaved texts of all files. */
export function assistance(path, drafts) {
  // The list of problems says why the compiler gives no answers.
  const asking = (route) => (state, offset) =>
    call("POST", route, { path, offset, text: state.doc.toString(), drafts: drafts() }).catch(() => null);
  return [completion(asking("completions")), hover(asking("hover"))];
}

function hover(ask) {
  async function source({ state }, offset) {
    const found = await ask(state, offset);
    if (!found) return null;
    const dom = html("div", { class: "hover" }, html("code", {}, found.title), found.description && html("p", {}, found.description));
    return { pos: found.from, end: found.to, above: true, create: () => ({ dom }) };
  }
  return cm.hoverTooltip(source, { hideOnChange: true });
}
