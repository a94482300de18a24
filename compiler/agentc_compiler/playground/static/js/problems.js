// The diagnostics, listed under the editor.

import { byId, html } from "./dom.js";

let shown;

export function showProblems(diagnostics, current, goTo) {
  if (shown === (shown = JSON.stringify([diagnostics, current]))) return;
  const ordered = diagnostics.toSorted((a, b) => (b.file === current) - (a.file === current));
  const rows = ordered.map((found) =>
    html("button", { class: `problem is-${found.severity}`, onclick: () => goTo(found) },
      html("span", { class: "severity" }, found.severity),
      html("span", {}, found.message, html("span", { class: "help" }, found.help)),
      html("span", { class: "place" }, found.file === current ? `line ${found.line}` : `${found.file}:${found.line}`,
        html("span", { class: "help" }, found.code))));
  byId("problems").replaceChildren(...(rows.length ? rows : [html("p", { class: "clean" }, "No problems")]));
}
