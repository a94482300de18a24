// A stored run, told to the timeline that the playground fills from a live one.

import { counted, html } from "../shared/js/dom.js";
import { Timeline } from "../shared/js/timeline.js";
import { shown } from "./data.js";
import { plain, titled } from "./words.js";

export const OUTCOMES = { ran: "ran", failed: "failed", unknown: "outcome unknown", not_started: "never started", under_way: "under way" };
const DECIDED = { approved: "Approved", edited: "Approved with changes", denied: "Denied", answered: "Answered" };

export const decidedBy = ({ kind, by }) => `${DECIDED[kind]}${by ? ` by ${plain(by)}` : ""}`;

/** With the `run`, its decisions and its end are shown too. */
export function timelineOf(entries, run) {
  const timeline = new Timeline(() => "Agent");
  const block = (value) => html("div", {}, shown(value));
  const decisionsOn = (id) => run?.decisions.filter((each) => each.id === id || each.id.startsWith(`${id}/`)) ?? [];
  const noteDecisions = (ids) => ids.flatMap(decisionsOn).forEach((each) => timeline.entry("decision", `${titled(each.name)}: ${decidedBy(each)}`));
  entries.forEach((entry, step) => {
    switch (entry.kind) {
      case "user":
        return timeline.entry("user", "Message to the agent", block(entry.value));
      case "note":
        return timeline.entry("note", entry.title, html("p", { class: "said muted" }, plain(entry.text)));
      case "step": {
        const path = plain(entry.path);
        timeline.add({ kind: "step-start", path, text: entry.does });
        timeline.add({ kind: "step-end", path, outcome: OUTCOMES[entry.state] ?? entry.state, text: plain(entry.message ?? "") });
        return noteDecisions([entry.path]);
      }
      case "reply":
        if (entry.value) {
          timeline.add({ kind: "part-start", step, index: 0, name: null, part: "text" });
          timeline.add({ kind: "part-delta", step, index: 0, text: shown(entry.value) });
        }
        for (const { id, name, args, state, result } of entry.calls) {
          timeline.add({ kind: "tool-call", step, id, name: titled(name), text: shown(args) });
          timeline.add({ kind: "tool-result", step, id, outcome: OUTCOMES[state] ?? state, text: result && shown(result) });
        }
        if (entry.tokens) timeline.element.lastChild.querySelector("header > .muted").textContent = counted(entry.tokens, "token");
        return noteDecisions(entry.calls.map(({ id }) => id));
    }
  });
  if (run?.status === "completed") timeline.entry("output", "Result", html("div", { class: "card padded" }, shown(run.output)));
  if (run?.status === "failed") timeline.entry("failed", "Failed", html("p", { class: "error" }, plain(run.error ?? "")));
  if (run?.status === "cancelled") timeline.entry("stopped", "Cancelled");
  return timeline.element;
}
