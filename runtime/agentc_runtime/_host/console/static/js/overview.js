// Runs, failures and cost, per day and agent.

import { counted, empty, html, svg } from "../shared/js/dom.js";
import { get, poll } from "./api.js";
import { dayAfter, filters } from "./filters.js";
import { dollars, titled } from "./words.js";

const PERIODS = [["", "14 days"], ["7", "7 days"], ["30", "30 days"]];
const [WIDTH, HEIGHT, TOP, BASE, COLOURS] = [340, 130, 28, 112, 6];

const sum = (rows, name) => rows.reduce((total, row) => total + Number(row[name]), 0);
const whole = (count) => count.toLocaleString("en");

function costIn(rows) {
  const unpriced = sum(rows, "unpriced");
  if (!unpriced) return dollars(sum(rows, "cost"));
  return unpriced === sum(rows, "runs") ? "unknown" : `${dollars(sum(rows, "cost"))}, and unknown for ${counted(unpriced, "run")}`;
}

const MEASURES = [
  { name: "runs", title: "Runs", write: whole, total: (rows) => whole(sum(rows, "runs")) },
  { name: "failures", title: "Failures", write: whole, total: (rows) => whole(sum(rows, "failures")) },
  { name: "cost", title: "Cost", write: dollars, total: costIn },
];

export function showOverview(page, query) {
  const filter = filters("overview", query);
  const length = Number(PERIODS.find(([value]) => value === query.get("days"))?.[0] || 14);
  const charts = html("div", { class: "sections" });
  page.element.append(
    html("h1", {}, "Overview"),
    html("div", { class: "filters" }, filter.agent(page.me.agents), filter.select("The last", "days", PERIODS)),
    charts);
  poll(page, 15_000, async () => {
    const days = Array.from({ length }, (_, index) => dayAfter(Date.now(), index + 1 - length));
    const { totals } = await get("runs/totals", { agent: query.get("agent") ?? "", since: days[0] });
    const agents = [...new Set(totals.map(({ agent }) => agent))].sort();
    if (!totals.length) return charts.replaceChildren(empty("There were no runs in this time."));
    charts.replaceChildren(table(totals, agents), ...MEASURES.map((measure) => chart(measure, totals, days, agents)));
  });
}

const colour = (agents, agent) => `series-${agents.indexOf(agent) % COLOURS}`;

/** It is also the charts' legend. */
function table(totals, agents) {
  const row = (agent) =>
    html("tr", {},
      html("th", { scope: "row" }, html("span", { class: `swatch ${colour(agents, agent)}` }), titled(agent)),
      MEASURES.map(({ total }) => html("td", {}, total(totals.filter((each) => each.agent === agent)))));
  const head = html("tr", {}, ["Agent", ...MEASURES.map(({ title }) => title)].map((text) => html("th", { scope: "col" }, text)));
  return html("div", { class: "card padded" }, html("table", {}, html("thead", {}, head), html("tbody", {}, agents.map(row))));
}

function chart({ name, title, write, total }, totals, days, agents) {
  const byDay = days.map((day) => totals.filter((row) => row.day === day));
  const highest = Math.max(...byDay.map((rows) => sum(rows, name)));
  const slot = WIDTH / days.length;
  const isUnknown = (rows) => name === "cost" && sum(rows, "unpriced") > 0;
  function column(rows, index) {
    let y = BASE;
    const bars = rows.filter((row) => row[name] > 0).map((row) => {
      const height = (row[name] / highest) * (BASE - TOP);
      return svg("rect", { class: colour(agents, row.agent), x: (index + 0.15) * slot, y: (y -= height), width: 0.7 * slot, height });
    });
    return svg("g", {},
      svg("title", {}, [days[index], ...rows.map((row) => `${titled(row.agent)}: ${total([row])}`)].join("\n")),
      bars,
      isUnknown(rows) && svg("text", { class: "unknown", x: (index + 0.5) * slot, y: y - 3, "text-anchor": "middle" }, "?"));
  }
  const line = (y) => svg("line", { x1: 0, x2: WIDTH, y1: y, y2: y });
  const date = (day) => new Date(day).toLocaleDateString(undefined, { month: "short", day: "numeric", timeZone: "UTC" });
  const told = days.flatMap((day, index) => (byDay[index].length ? `${date(day)}: ${total(byDay[index])}` : []));
  return html("section", { class: "card padded" },
    html("h2", {}, `${title}: ${total(totals)}`),
    svg("svg", { class: "chart", viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": `${title} per day. ${told.join(". ")}` },
      highest > 0 && [line(TOP), svg("text", { x: 0, y: TOP - 4 }, write(highest))],
      line(BASE),
      byDay.map(column),
      svg("text", { x: 0, y: HEIGHT - 3 }, date(days[0])),
      svg("text", { x: WIDTH, y: HEIGHT - 3, "text-anchor": "end" }, `${date(days.at(-1))} (UTC)`)),
    isUnknown(totals) && html("p", { class: "description" }, "A ? marks a day with runs whose cost is unknown. Its bar leaves them out."));
}
