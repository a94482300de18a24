// The list of runs, by agent, status and day.

import { empty, html } from "../shared/js/dom.js";
import { get, poll, runPath } from "./api.js";
import { dayAfter, filters } from "./filters.js";
import { STATUSES, costOf, headed, origin, titled } from "./words.js";

export function showRuns(page, query) {
  const filter = filters("runs", query);
  const [agent, status, day] = ["agent", "status", "day"].map((name) => query.get(name) ?? "");
  const wanted = { agent, status, since: day, until: day && dayAfter(day, 1) };
  const list = html("div", { class: "stack" });
  let cursor = "";
  const more = html("button", { hidden: true, onclick: load }, "Show older ones");
  function load() {
    more.disabled = true;
    poll(page, 2000, async () => {
      const { runs, next } = await get("runs", { ...wanted, cursor });
      list.append(...runs.map(row));
      if (!list.children.length) list.append(empty("There are no such runs."));
      [cursor, more.hidden, more.disabled] = [next, !next, false];
      return true;
    });
  }
  const statuses = [["", "All"], ...Object.entries(STATUSES).map(([value, text]) => [value, titled(text)])];
  page.element.append(
    html("h1", {}, "Runs"),
    html("div", { class: "filters" }, filter.agent(page.me.agents), filter.select("Status", "status", statuses), filter.day()),
    list,
    more);
  load();
}

const row = (run) =>
  html("a", { class: "card padded tight", href: `#/${runPath(run.agent, run.id)}` },
    headed(html("strong", {}, titled(run.agent)), STATUSES[run.status]),
    html("span", { class: "muted" }, `${origin(run)} · ${costOf(run.usage)}`));
