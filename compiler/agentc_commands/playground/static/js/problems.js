// The diagnostics, listed under the editor.

import { byId, html } from "./dom.js";

let shown;

/** Diagnostics that are not `fresh` are of an earlier text. `failure` says why there are none to be had. */
export function showProblems({ diagnostics, fresh, failure }, current, { goTo, fix }) {
  byId("problems").setAttribute("aria-busy", !fresh && !failure);
  const summary = failure ? `Not checked. ${failure}` : diagnostics.length ? null : fresh ? "No problems" : "Checking…";
  if (shown === (shown = JSON.stringify([diagnostics, summary, current]))) return;
  if (summary) return byId("problems").replaceChildren(html("p", { class: fresh ? "clean" : "unchecked" }, summary));

  const row = (found) =>
    html("div", {},
      html("button", { class: `problem is-${found.severity}`, onclick: () => goTo(found) },
        html("span", { class: "severity" }, found.severity),
        html("span", {}, found.message, html("span", { class: "help" }, found.help)),
        html("span", { class: "place" }, found.file === current ? `line ${found.line}` : `${found.file}:${found.line}`,
          html("span", { class: "help" }, found.code))),
      found.fixes.map((each) => html("button", { class: "fix", onclick: () => fix(each) }, each.title)));
  byId("problems").replaceChildren(...diagnostics.toSorted((a, b) => (b.file === current) - (a.file === current)).map(row));
}
