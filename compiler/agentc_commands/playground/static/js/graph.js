// Draws a workflow from top to bottom, with branches side by side, and lights up the steps of a run.

import { byId, html } from "./dom.js";
import { showZoomable } from "./zoom.js";

const ENDS = ["return", "fail"];

export function showGraph(name, steps) {
  showZoomable(name, steps, html("div", { class: "graph", role: "group", "aria-label": `The steps of ${name}` }, list(steps)));
}

/** `states` has a word for each step that has begun, by its name. */
export function lightUp(states) {
  for (const node of byId("picture").querySelectorAll(".node")) {
    const state = states?.get(node.dataset.name) ?? "";
    if (node.dataset.state !== state) node.dataset.state = node.querySelector(".badge").textContent = state;
  }
}

const list = (steps) => html("ol", { class: "steps" }, steps.map(drawn));

const stops = (steps) => steps.some(({ kind, notes }) => ENDS.includes(kind) && !notes.some((note) => note.startsWith("when ")));

const lane = ({ label, steps }) =>
  html("div", { class: stops(steps) ? "lane stops" : "lane" }, label && html("span", { class: "label" }, label), list(steps));

function drawn({ name, kind, detail, notes, lanes, on_error }) {
  const node = html("div", { class: "node", "data-name": name, "data-kind": kind },
    html("header", {}, html("code", {}, name), name !== kind && html("span", { class: "muted" }, kind), html("span", { class: "badge" })),
    detail && detail !== name && html("p", { class: "detail", title: detail }, detail),
    notes.length > 0 && html("p", { class: "notes" }, notes.join(" · ")));
  const isLoop = kind === "repeat" || kind === "for_each";
  return html("li", {},
    node,
    isLoop && html("div", { class: "loop" }, html("span", { class: "again" }, kind === "repeat" ? "↻ each round" : "↻ each item"), list(lanes[0].steps)),
    !isLoop && lanes.length > 0 && html("div", { class: "lanes" }, lanes.map(lane)),
    on_error.length > 0 && html("div", { class: "loop handler" }, html("span", { class: "again" }, `if ${name} fails`), list(on_error)));
}
