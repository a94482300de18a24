// Filters are kept in the address, so that a reload and a link show the same.

import { html } from "../shared/js/dom.js";
import { titled } from "./words.js";

export function filters(page, query) {
  function labelled(label, name, element) {
    element.value = query.get(name) ?? "";
    element.ariaLabel = label;
    element.addEventListener("change", () => {
      query.set(name, element.value);
      location.hash = `#/${page}?${new URLSearchParams([...query].filter(([, value]) => value))}`;
    });
    return html("label", { class: "stack" }, html("span", { class: "muted" }, label), element);
  }
  const select = (label, name, options) =>
    labelled(label, name, html("select", {}, options.map(([value, text]) => html("option", { value }, text))));
  return {
    select,
    agent: (agents) => select("Agent", "agent", [["", "All"], ...agents.map((name) => [name, titled(name)])]),
    day: () => labelled("Day (UTC)", "day", html("input", { type: "date" })),
  };
}

/** The day in UTC that comes so many days after a time. */
export const dayAfter = (time, days) => new Date(+new Date(time) + days * 86_400_000).toJSON()?.slice(0, 10) ?? "";
