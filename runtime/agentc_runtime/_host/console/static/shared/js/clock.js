// How long something has been going on.

import { html } from "./dom.js";

export function duration(milliseconds) {
  const seconds = Math.max(0, Math.floor(milliseconds / 1000));
  return seconds < 60 ? `${seconds} s` : `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
}

const tick = (element) => (element.textContent = duration(Date.now() - element.dataset.since));
let ticking;

/** It counts for as long as it is in the page. */
export function clock(since) {
  ticking ??= setInterval(() => document.querySelectorAll(".clock").forEach(tick), 250);
  const element = html("span", { class: "clock muted", role: "timer", "data-since": since });
  tick(element);
  return element;
}
